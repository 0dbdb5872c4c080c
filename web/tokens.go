package web

import (
	"cmp"
	"net/http"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/identity"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/web/form"
)

// issuedToken is shown once, in the answer to the form that made it. A redirect would have to store its secret.
type issuedToken struct {
	identity.Token
	secret string
}

var tokenKindTitles = map[string]string{string(store.APIToken): "API token", string(store.PersonalToken): "Command-line token"}

func tokenKindTitle(kind string) string { return cmp.Or(tokenKindTitles[kind], label(kind)) }

func tokenForm() *form.Form {
	f := form.Of("NewToken")
	f.Field("name").Description = "Who or what it is for. All tokens of one name count as one person."
	f.Field("role").Description = "An admin acts in every team. An auditor reads in every team."
	return f
}

func (s *server) showTokens(w http.ResponseWriter, r *http.Request) error {
	return s.renderTokens(w, r, http.StatusOK, tokenForm(), issuedToken{})
}

func (s *server) renderTokens(w http.ResponseWriter, r *http.Request, status int, f *form.Form, issued issuedToken) error {
	ctx, list := r.Context(), listingAt("/admin/tokens", r)
	page, err := s.services.Identity.ListLiveTokens(ctx, callerOf(ctx), identity.TokenFilter{Holder: list.query.Get("holder"), Kind: list.query.Get("kind")}, list.paging())
	if err != nil {
		return err
	}
	list.next = page.NextToken
	return s.render(w, r, status, "Tokens and sessions", tokensPage(list, page.Items, f, issued))
}

func (s *server) createToken(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Name, Team string
		Role       auth.Role
		ExpiresIn  string `json:"expires_in"`
	}
	var token identity.Token
	var secret string
	sent := tokenForm().Fill(r.PostForm)
	err := sent.Decode(&body)
	if err == nil {
		token, secret, err = s.services.Identity.CreateToken(r.Context(), callerOf(r.Context()),
			identity.NewToken{Name: body.Name, Role: body.Role, Team: body.Team, ExpiresIn: body.ExpiresIn})
	}
	if err == nil {
		return s.renderTokens(w, r, http.StatusOK, tokenForm(), issuedToken{token, secret})
	}
	status, err := s.showInForm(r, sent, err)
	if err != nil {
		return err
	}
	return s.renderTokens(w, r, status, sent, issuedToken{})
}

func (s *server) rotateToken(w http.ResponseWriter, r *http.Request) error {
	token, secret, err := s.services.Identity.RotateToken(r.Context(), callerOf(r.Context()), r.PathValue("id"), "")
	if err != nil {
		return err
	}
	return s.renderTokens(w, r, http.StatusOK, tokenForm(), issuedToken{token, secret})
}

// makerName is for a list of tokens.
func makerName(token identity.Token) string {
	return cmp.Or(token.MakerName, "the operator")
}

func (s *server) showMe(w http.ResponseWriter, r *http.Request) error {
	return s.renderMe(w, r, issuedToken{})
}

func (s *server) renderMe(w http.ResponseWriter, r *http.Request, issued issuedToken) error {
	ctx, list := r.Context(), listingAt("/me", r)
	page, err := s.services.Identity.ListLiveTokens(ctx, callerOf(ctx), identity.TokenFilter{Own: true}, list.paging())
	if err != nil {
		return err
	}
	list.next = page.NextToken
	return s.render(w, r, http.StatusOK, "Your account", mePage(list, page.Items, issued, s.ownURL(r)))
}

// ownURL is where the command line finds this server.
func (s *server) ownURL(r *http.Request) string {
	return cmp.Or(s.signIn.PublicURL, r.Header.Get("Origin"), "http://"+r.Host)
}

func (s *server) createPersonalToken(w http.ResponseWriter, r *http.Request) error {
	caller := callerOf(r.Context())
	token, err := s.services.Identity.CreatePersonalToken(r.Context(), caller, r.PostForm.Get("expires_in"))
	if err != nil {
		return err
	}
	return s.renderMe(w, r, issuedToken{identity.Token{ID: token.ID, PrincipalName: caller.Name, ExpiresAt: token.ExpiresAt}, token.Secret})
}
