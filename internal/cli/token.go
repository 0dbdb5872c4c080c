package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/httpapi"
	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/store"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := group("token", "Make, list, rotate and revoke tokens",
		a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRotateCommand(), a.tokenTakeOverCommand(), a.tokenRevokeCommand())
	cmd.Long = "Make, list, rotate and revoke tokens.\n\n" +
		"With --data-dir, or with " + databaseVariable + " and no FITOUT_TOKEN, these commands use the database itself.\n" +
		"That is how the first admin gets a token. Otherwise they call the API.\n" +
		"Only the API knows the config, and so what permissions the identity provider gives a token."
	cmd.PersistentFlags().String("data-dir", "", "data directory of a running server")
	return cmd
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var name, role, team, expiresIn string
	cmd := &cobra.Command{
		Use:     "create",
		Short:   "Make a token, and print its secret and nothing else",
		Example: "  export FITOUT_TOKEN=$(fitout token create --name platform-admin --role admin --team platform --data-dir data)",
		Args:    cobra.NoArgs,
		RunE: a.localOrRemote(func(ctx context.Context, client *api.Client, _ []string) error {
			params := api.NewToken{Name: name, Role: api.Role(role), Team: team, ExpiresIn: lo.EmptyableToPtr(expiresIn)}
			return showAnswer(a, printSecret)(read[api.IssuedToken](client.CreateToken(ctx, params)))
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "who the token is for; tokens of one name are one principal")
	cmd.Flags().StringVar(&role, "role", "", "viewer, requester, approver, admin or auditor")
	cmd.Flags().StringVar(&team, "team", "", "the team that the role holds in")
	cmd.Flags().StringVar(&expiresIn, "expires-in", "", "lifetime, such as 12h or 30d (default 90d)")
	require(cmd, "name", "role", "team")
	return cmd
}

func printSecret(p *printer, issued api.IssuedToken) { p.line(0, plain, "%s", issued.Secret) }

func (a *app) tokenListCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List tokens, newest first",
		Args:  cobra.NoArgs,
		RunE: a.localOrRemote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListTokens(ctx, &api.ListTokensParams{PageSize: size, PageToken: token})
			}, tokenColumns, tokenRow)
		}),
	}
	limitFlag(cmd, &limit, 0)
	return cmd
}

const tokenColumns = "ID KIND NAME ROLE TEAM STATE EXPIRES MADE-BY RIGHTS-NOW"

func tokenRow(token api.Token) []string {
	var roles []string
	for _, membership := range token.Rights {
		roles = append(roles, string(membership.Role)+" in "+membership.Team)
	}
	return []string{
		token.ID, string(token.Kind), token.Principal.Name, string(token.Role), token.Team, tokenState(token), formatTime(token.ExpiresAt),
		cmp.Or(lo.FromPtr(token.MadeBy).Name, auth.Operator.Name), cmp.Or(strings.Join(roles, ", "), "none"),
	}
}

func tokenState(token api.Token) string {
	switch {
	case token.RevokedAt != nil:
		return "revoked"
	case token.ExpiresAt.Before(time.Now()):
		return "expired"
	}
	return "valid"
}

func (a *app) tokenRotateCommand() *cobra.Command {
	var expiresIn string
	cmd := &cobra.Command{
		Use:   "rotate ID",
		Short: "Give an API token a new secret, and print that and nothing else",
		Long:  "Give an API token a new secret, and print that and nothing else. The old one stops working, and the tokens made with it stay valid.",
		Args:  oneArgument("the token's id"),
		RunE: a.localOrRemote(func(ctx context.Context, client *api.Client, args []string) error {
			params := api.TokenRotation{ExpiresIn: lo.EmptyableToPtr(expiresIn)}
			return showAnswer(a, printSecret)(read[api.IssuedToken](client.RotateToken(ctx, args[0], params)))
		}),
	}
	cmd.Flags().StringVar(&expiresIn, "expires-in", "", "a new lifetime, such as 30d, which only an admin can give")
	return cmd
}

func (a *app) tokenTakeOverCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "take-over ID",
		Short: "Take over an API token, so that it stays valid if its maker is revoked",
		Args:  oneArgument("the token's id"),
		RunE: a.localOrRemote(func(ctx context.Context, client *api.Client, args []string) error {
			return showAnswer(a, func(p *printer, token api.Token) {
				p.line(0, plain, "The token %s of %s now counts as made by you. If its maker has kept the secret: fitout token rotate %[1]s",
					token.ID, token.Principal.Name)
			})(read[api.Token](client.TakeOverToken(ctx, args[0])))
		}),
	}
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	var principal string
	var preview bool
	cmd := &cobra.Command{
		Use:     "revoke [ID]",
		Short:   "Revoke a token or a person, and every token and session that was made with them",
		Example: "  fitout token revoke --principal platform-admin --preview\n  fitout token revoke tok_4na5k2mzq7vw3hrtx6bd",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.localOrRemote(func(ctx context.Context, client *api.Client, args []string) error {
			id := strings.Join(args, "")
			if (id == "") == (principal == "") {
				return errors.New("fitout token revoke takes the token's id, or --principal")
			} else if id != "" && !preview {
				return showAnswer(a, printRevoked)(read[api.Token](client.RevokeToken(ctx, id)))
			}
			params := api.NewRevocation{Token: lo.EmptyableToPtr(id), Principal: lo.EmptyableToPtr(principal), Preview: &preview}
			return showAnswer(a, func(p *printer, ended api.Revocation) {
				printTokens(p, ended.Tokens)
				if preview {
					p.line(0, plain, "That would revoke %s. Another admin can keep one with `fitout token take-over ID`.",
						english.Count(len(ended.Tokens), "token"))
				} else {
					p.line(0, plain, "Revoked %s.", english.Count(len(ended.Tokens), "token"))
				}
			})(read[api.Revocation](client.Revoke(ctx, params)))
		}),
	}
	cmd.Flags().StringVar(&principal, "principal", "", "revoke all that this person or machine holds and has made")
	cmd.Flags().BoolVar(&preview, "preview", false, "only list what would be revoked")
	return cmd
}

func printRevoked(p *printer, token api.Token) {
	p.line(0, plain, "The token %s of %s is revoked.", token.ID, token.Principal.Name)
	if len(token.AlsoRevoked) > 0 {
		p.heading("These were made with it, and are revoked too")
		printTokens(p, token.AlsoRevoked)
	}
}

func printTokens(p *printer, tokens []api.Token) {
	rows := [][]string{strings.Fields(tokenColumns)}
	for _, token := range tokens {
		rows = append(rows, tokenRow(token))
	}
	if len(tokens) > 0 {
		p.table(0, rows)
	}
}

// localOrRemote runs work as the operator where the command was pointed at the database, and otherwise through the API.
func (a *app) localOrRemote(do clientFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, dataDir, url := cmd.Context(), cmd.Flag("data-dir").Value.String(), a.Getenv(databaseVariable)
		if dataDir == "" && (url == "" || a.Getenv("FITOUT_TOKEN") != "") {
			return a.remote(do)(cmd, args)
		}
		pool, err := a.openRunningDatabase(ctx, dataDir)
		if err != nil {
			return err
		}
		defer pool.Close()
		if err := store.RequireCurrentSchema(ctx, pool); err != nil {
			return err
		}
		services, err := service.New(ctx, pool, service.Options{Config: config.Default(), Log: a.logger()}) // Tokens need no AWS.
		if err != nil {
			return err
		}
		client, err := httpapi.NewOperatorClient(services, a.logger())
		if err != nil {
			return err
		}
		return do(ctx, client, args)
	}
}
