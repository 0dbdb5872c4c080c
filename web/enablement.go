package web

import (
	"net/http"

	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
)

// enablementDetails is an enablement as its page shows it.
type enablementDetails struct {
	fleet.Enablement
	// specYAML is empty until a request has succeeded.
	specYAML string
	outputs  outputs
	requests []request.View
}

func (s *server) showEnablement(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	view, err := s.services.Fleet.GetEnablement(ctx, callerOf(ctx), r.PathValue("id"))
	if err != nil {
		return err
	}
	requests, err := s.services.Requests.List(ctx, callerOf(ctx), request.Filter{Enablement: view.ID}, state.Paging{Size: recentRequests})
	if err != nil {
		return err
	}
	details := enablementDetails{Enablement: view, requests: requests.Items}
	if view.Spec != nil {
		details.specYAML = asYAML(view.Spec)
	}
	if details.outputs, err = readOutputs(view.Outputs); err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, enablementTitle(view.Kind, view.Name)+" on "+view.ClusterName, enablementPage(details))
}

func (s *server) checkEnablement(w http.ResponseWriter, r *http.Request) error {
	view, err := s.services.Fleet.CheckDrift(r.Context(), callerOf(r.Context()), r.PathValue("id"))
	if err != nil {
		return err
	}
	return redirect(w, r, "/enablements/"+view.ID)
}

func changeAddress(enablement fleet.Enablement) string {
	return "/requests/new?enablement=" + enablement.ID
}

func repairAddress(enablement fleet.Enablement) string {
	return changeAddress(enablement) + "&repair=on"
}
