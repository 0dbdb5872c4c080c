package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth/pipeline"
)

// tokenSource gives the token for a call that is about to be made.
type tokenSource func(context.Context) (string, error)

func storedToken(getenv func(string) string) string { return strings.TrimSpace(getenv("FITOUT_TOKEN")) }

func inGitHub(getenv func(string) string) bool { return getenv("GITHUB_ACTIONS") == "true" }
func inGitLab(getenv func(string) string) bool { return getenv("GITLAB_CI") == "true" }

func inCI(getenv func(string) string) bool {
	return inGitHub(getenv) || inGitLab(getenv) || getenv("CI")+getenv("JENKINS_URL")+getenv("TF_BUILD") != ""
}

// findToken takes FITOUT_TOKEN, or else the OIDC tokens of a job in GitHub Actions.
func findToken(getenv func(string) string, client *http.Client, server string) (tokenSource, error) {
	token, issuer := storedToken(getenv), getenv("ACTIONS_ID_TOKEN_REQUEST_URL")
	switch {
	case token != "":
		return func(context.Context) (string, error) { return token, nil }, nil
	case issuer != "":
		return (&gitHubTokens{
			client: client, address: issuer, secret: getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
			audience: cmp.Or(getenv("FITOUT_AUDIENCE"), strings.TrimRight(server, "/")),
		}).current, nil
	case inGitHub(getenv):
		return nil, errors.New("FITOUT_TOKEN is not set, and the job cannot ask for an OIDC token; " +
			"give it the permission `id-token: write`, which a fork's pull request never has")
	case inGitLab(getenv):
		return nil, errors.New("FITOUT_TOKEN is not set; declare it under the job's `id_tokens`")
	}
	return nil, errors.New("FITOUT_TOKEN is not set; an admin makes a token with `fitout token create`")
}

// gitHubTokens last minutes, and a wait for approval may last hours.
type gitHubTokens struct {
	client                    *http.Client
	address, secret, audience string

	token   string
	renewAt time.Time
}

// tokenError is a failure to get a token, which says nothing about Fitout's server.
type tokenError struct {
	cause error
	final bool
}

func (e tokenError) Error() string {
	return "getting an OIDC token from GitHub Actions: " + e.cause.Error()
}

func (g *gitHubTokens) current(ctx context.Context) (string, error) {
	if time.Now().Before(g.renewAt) {
		return g.token, nil
	}
	asked := time.Now()
	token, err := g.fetch(ctx)
	if err != nil {
		return "", err
	}
	var times jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(token, &times); err != nil || times.IssuedAt == nil || times.ExpiresAt == nil {
		return "", tokenError{errors.New("the answer holds no token with a lifetime"), true}
	}
	// Going by the lifetime keeps the runner's clock out of it.
	g.token, g.renewAt = token, asked.Add(times.ExpiresAt.Sub(times.IssuedAt.Time)/2)
	return token, nil
}

func (g *gitHubTokens) fetch(ctx context.Context) (string, error) {
	call, err := http.NewRequestWithContext(ctx, http.MethodGet, g.address, nil)
	if err != nil {
		return "", tokenError{err, true}
	}
	query := call.URL.Query()
	query.Set("audience", g.audience)
	call.URL.RawQuery = query.Encode()
	call.Header.Set("Authorization", "Bearer "+g.secret)
	response, err := g.client.Do(call)
	if err != nil {
		return "", tokenError{err, false}
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", tokenError{fmt.Errorf("it answered %s", response.Status), !isTransientStatus(response.StatusCode)}
	}
	var answer struct{ Value string }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return "", tokenError{err, false}
	}
	return answer.Value, nil
}

// claimedSource is what CI's variables say of the run. It is nil outside CI, and with an OIDC token, which proves the same.
func claimedSource(getenv func(string) string) *api.ClaimedSource {
	switch token := storedToken(getenv); {
	case token == "" || pipeline.IsToken(token):
	case inGitHub(getenv) && getenv("GITHUB_SERVER_URL") != "" && getenv("GITHUB_REPOSITORY") != "":
		repository := getenv("GITHUB_SERVER_URL") + "/" + getenv("GITHUB_REPOSITORY")
		return &api.ClaimedSource{
			Repository: repository, Commit: lo.EmptyableToPtr(getenv("GITHUB_SHA")), Ref: lo.EmptyableToPtr(getenv("GITHUB_REF")),
			RunURL: new(repository + "/actions/runs/" + getenv("GITHUB_RUN_ID")), TriggeredBy: lo.EmptyableToPtr(getenv("GITHUB_ACTOR")),
		}
	case inGitLab(getenv) && getenv("CI_PROJECT_URL") != "":
		return &api.ClaimedSource{
			Repository: getenv("CI_PROJECT_URL"), Commit: lo.EmptyableToPtr(getenv("CI_COMMIT_SHA")), Ref: lo.EmptyableToPtr(getenv("CI_COMMIT_REF_NAME")),
			RunURL: lo.EmptyableToPtr(getenv("CI_PIPELINE_URL")), TriggeredBy: lo.EmptyableToPtr(getenv("GITLAB_USER_LOGIN")),
		}
	}
	return nil
}
