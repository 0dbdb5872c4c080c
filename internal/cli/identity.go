package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

func (a *app) identityCommand() *cobra.Command {
	return group("identity", "Say which person is behind an account in CI or in a portal",
		a.identityLinkCommand(), a.identityListCommand(), a.identityUnlinkCommand())
}

func (a *app) identityLinkCommand() *cobra.Command {
	var params api.NewIdentity
	cmd := &cobra.Command{
		Use:     "link",
		Short:   "Link an account to a person, who then cannot approve what it asks for; for admins",
		Example: "  fitout identity link --principal orders-lead@example.com --issuer https://token.actions.githubusercontent.com --subject 4711",
		Args:    cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showAnswer(a, func(p *printer, link api.Identity) {
				p.line(0, plain, "%s: the account %s of %s is linked to %s.", link.ID, link.Subject, link.Issuer, link.Principal.Name)
			})(read[api.Identity](client.LinkIdentity(ctx, params)))
		}),
	}
	cmd.Flags().StringVar(&params.Principal, "principal", "", "the person's name in Fitout")
	cmd.Flags().StringVar(&params.Issuer, "issuer", "", "a pipeline's issuer, or portal: and a portal's name")
	cmd.Flags().StringVar(&params.Subject, "subject", "", "GitHub's actor_id, GitLab's user_id, or what the portal calls the person")
	require(cmd, "principal", "issuer", "subject")
	return cmd
}

func (a *app) identityListCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the linked accounts, newest first",
		Args:  cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showList(a, limit, func(size *int, token *string) (*http.Response, error) {
				return client.ListIdentities(ctx, &api.ListIdentitiesParams{PageSize: size, PageToken: token})
			}, "ID PRINCIPAL ISSUER SUBJECT LINKED", func(link api.Identity) []string {
				return []string{link.ID, link.Principal.Name, link.Issuer, link.Subject, formatTime(link.CreatedAt)}
			})
		}),
	}
	limitFlag(cmd, &limit, 0)
	return cmd
}

func (a *app) identityUnlinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unlink ID",
		Short: "Unlink an account from its person; for admins",
		Args:  oneArgument("the link's id"),
		RunE: a.remote(func(ctx context.Context, client *api.Client, args []string) error {
			return showAnswer(a, func(p *printer, link api.Identity) {
				p.line(0, plain, "The account %s of %s is no longer linked to %s.", link.Subject, link.Issuer, link.Principal.Name)
			})(read[api.Identity](client.UnlinkIdentity(ctx, args[0])))
		}),
	}
}
