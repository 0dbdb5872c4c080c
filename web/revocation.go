package web

import (
	"net/http"

	"github.com/fitout-eks/fitout/internal/service/identity"
)

// revocation is what a page says before and after one.
type revocation struct {
	// token is the one whose row led here. With whole, all of its holder's go too.
	token       identity.Token
	whole, done bool
	tokens      []identity.Token
	// address is the page's own, and listAddress that of the list.
	address, listAddress string
}

func (s *server) readRevocation(r *http.Request, listAddress string, done bool) (page revocation, err error) {
	ctx := r.Context()
	page = revocation{whole: r.Form.Has("holder"), done: done, address: r.URL.Path, listAddress: listAddress}
	if page.token, err = s.services.Identity.GetToken(ctx, callerOf(ctx), r.PathValue("id")); err != nil {
		return page, err
	}
	params := identity.Revocation{TokenID: page.token.ID, Preview: !done}
	if page.whole {
		params.TokenID, params.Principal = "", page.token.PrincipalName
	}
	page.tokens, err = s.services.Identity.Revoke(ctx, callerOf(ctx), params)
	return page, err
}

func (s *server) previewRevocation(listAddress string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		page, err := s.readRevocation(r, listAddress, false)
		if err != nil {
			return err
		}
		return s.render(w, r, http.StatusOK, "Revoke", revocationPage(page))
	}
}

// revoke answers with what has ended, unless that is only what was named. To send the form again does no harm.
func (s *server) revoke(listAddress string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		page, err := s.readRevocation(r, listAddress, true)
		if err != nil {
			return err
		} else if len(page.tokens) <= 1 && !page.whole {
			return redirect(w, r, listAddress)
		}
		return s.render(w, r, http.StatusOK, "Revoked", revocationPage(page))
	}
}

// takeOverToken leads back to the preview that it was on.
func (s *server) takeOverToken(w http.ResponseWriter, r *http.Request) error {
	if _, err := s.services.Identity.TakeOverToken(r.Context(), callerOf(r.Context()), r.PathValue("id")); err != nil {
		return err
	}
	return redirect(w, r, localPath(r.PostForm.Get("next")))
}

func (page revocation) ownAddress() string {
	if page.whole {
		return page.address + "?holder=on"
	}
	return page.address
}

func (page revocation) subject() string {
	if page.whole {
		return "all of " + page.token.PrincipalName
	}
	return page.token.PrincipalName + "'s " + page.token.ID
}
