package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
)

// enablementDetails is an enablement as its page shows it.
type enablementDetails struct {
	fleet.Enablement
	// specYAML is empty until a request has succeeded.
	specYAML string
	// values are the outputs of one line, and documents the others.
	values, documents []namedOutput
	requests          []request.View
}

type namedOutput struct{ name, text string }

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
	if err := details.readSpecAndOutputs(); err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, enablementTitle(view.Kind, view.Name)+" on "+view.ClusterName, enablementPage(details))
}

func (d *enablementDetails) readSpecAndOutputs() error {
	var spec, outputs map[string]any
	if d.Spec != nil {
		if err := json.Unmarshal(d.Spec, &spec); err != nil {
			return fmt.Errorf("reading the stored spec: %w", err)
		}
		d.specYAML = input.AsYAML(spec)
	}
	if d.Outputs != nil {
		if err := json.Unmarshal(d.Outputs, &outputs); err != nil {
			return fmt.Errorf("reading the stored outputs: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		switch text, isText := outputs[name].(string); {
		case !isText:
			d.documents = append(d.documents, namedOutput{name, input.AsYAML(outputs[name])})
		case strings.Contains(text, "\n"):
			d.documents = append(d.documents, namedOutput{name, text})
		default:
			d.values = append(d.values, namedOutput{name, text})
		}
	}
	return nil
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
