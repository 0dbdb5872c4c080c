package sandbox

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/charts"
)

// controlRoutes are the unsigned routes by which a script reads the call log and sets faults, and Helm gets charts.
func (s *Sandbox) controlRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /_sandbox/calls", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, http.StatusOK, s.Calls(r.URL.Query().Get("account")))
	})
	mux.HandleFunc("DELETE /_sandbox/calls", func(w http.ResponseWriter, r *http.Request) {
		s.ForgetCalls(r.URL.Query().Get("account"))
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("GET /_sandbox/faults", s.listFaults)
	mux.HandleFunc("POST /_sandbox/faults", s.postFault)
	mux.HandleFunc("DELETE /_sandbox/faults", s.deleteFaults)
	mux.HandleFunc("DELETE /_sandbox/faults/{id}", s.deleteFault)
	mux.HandleFunc("POST /_sandbox/iam-quotas", s.postIAMQuota)
	mux.HandleFunc("POST /_sandbox/age", s.postAge)
	mux.HandleFunc("GET "+chartsPath+"/{file}", charts.Serve)
	return mux
}

// faultBody is a Fault with its delay as text, such as "250ms".
type faultBody struct {
	Fault
	Delay string `json:"delay,omitempty"`
}

type activeFaultBody struct {
	ID int `json:"id"`
	faultBody
	Hits int `json:"hits"`
}

func (a *ActiveFault) body() activeFaultBody {
	body := activeFaultBody{ID: a.id, faultBody: faultBody{Fault: a.fault}, Hits: a.Hits()}
	if a.fault.Delay > 0 {
		body.Delay = a.fault.Delay.String()
	}
	return body
}

func (s *Sandbox) listFaults(w http.ResponseWriter, _ *http.Request) {
	bodies := []activeFaultBody{}
	for _, a := range s.faults.list() {
		bodies = append(bodies, a.body())
	}
	writeJSON(w, http.StatusOK, bodies)
}

func (s *Sandbox) postFault(w http.ResponseWriter, r *http.Request) {
	fault, err := readFault(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	active, err := s.AddFault(fault)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	writeJSON(w, http.StatusCreated, active.body())
}

func readFault(r *http.Request) (Fault, error) {
	var body faultBody
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&body)
	if err == nil && body.Delay != "" {
		body.Fault.Delay, err = time.ParseDuration(body.Delay)
	}
	if err != nil {
		return Fault{}, fmt.Errorf("read the fault: %w", err)
	}
	return body.Fault, nil
}

func (s *Sandbox) deleteFaults(w http.ResponseWriter, r *http.Request) {
	account := r.URL.Query().Get("account")
	for _, a := range s.faults.list() {
		if account == "" || a.fault.Account == account {
			a.Remove()
		}
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *Sandbox) deleteFault(w http.ResponseWriter, r *http.Request) {
	for _, a := range s.faults.list() {
		if strconv.Itoa(a.id) == r.PathValue("id") {
			a.Remove()
			w.WriteHeader(http.StatusNoContent)
			return
		}
	}
	http.Error(w, "no such fault", http.StatusNotFound)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A client that has gone needs no answer.
}
