package web

import (
	"net/http"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/web/form"
)

// forAdmins refuses anyone else before their form is read. The services check each change again.
func (s *server) forAdmins(next handler) handler { return s.forRole(auth.Admin, next) }

// forAuditors lets admins in too.
func (s *server) forAuditors(next handler) handler { return s.forRole(auth.Auditor, next) }

func (s *server) forRole(needs auth.Role, next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := s.services.Identity.RequireRole(r.Context(), callerOf(r.Context()), r.URL.Path, needs); err != nil {
			return err
		}
		return next(w, r)
	}
}

func (s *server) showAdmin(w http.ResponseWriter, r *http.Request) error {
	return s.renderAdmin(w, r, http.StatusOK, form.Of("Reason"))
}

func (s *server) renderAdmin(w http.ResponseWriter, r *http.Request, status int, reason *form.Form) error {
	clusters, err := s.pageOfClusters(r.Context(), listingAt("/admin", r))
	if err != nil {
		return err
	}
	pause, err := s.services.Requests.GetPause(r.Context())
	if err != nil {
		return err
	}
	return s.render(w, r, status, "Admin", adminPage(clusters, pause, reason))
}

func (s *server) pauseRuns(w http.ResponseWriter, r *http.Request) error {
	var body api.Reason
	sent := form.Of("Reason").Fill(r.PostForm)
	err := sent.Decode(&body)
	if err == nil {
		_, err = s.services.Requests.SetPause(r.Context(), callerOf(r.Context()), true, body.Reason)
	}
	if err == nil {
		return redirect(w, r, "/admin")
	}
	status, err := s.showInForm(r, sent, err)
	if err != nil {
		return err
	}
	return s.renderAdmin(w, r, status, sent)
}

func (s *server) resumeRuns(w http.ResponseWriter, r *http.Request) error {
	if _, err := s.services.Requests.SetPause(r.Context(), callerOf(r.Context()), false, ""); err != nil {
		return err
	}
	return redirect(w, r, "/admin")
}
