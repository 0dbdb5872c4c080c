package web

import "github.com/fitout-eks/fitout/internal/service/request"

func (s *server) requestRoutes() []Route {
	routes := []Route{
		get("/", s.showInbox),
		post("/inbox/dismiss", s.dismiss),
		get("/requests", s.showRequests),
		get("/requests/{id}", s.showRequest),
		get("/requests/{id}/evidence", s.downloadEvidence),
		streamed(get("/requests/{id}/events", s.streamRequest)),
		post("/requests/{id}/approve", s.requestForm(s.approve)),
		post("/requests/{id}/comment", s.requestForm(s.comment)),
		post("/requests/{id}/override", s.requestForm(s.overrideWindow)),
	}
	for _, action := range request.Actions {
		routes = append(routes, post("/requests/{id}/"+action.Verb(), s.requestForm(s.act(action))))
	}
	return routes
}
