package web

import "github.com/fitout-eks/fitout/internal/service/targets"

func (s *server) pageRoutes() []Route {
	return []Route{
		get("/requests/new", s.showNewRequest),
		post("/requests/new", s.submitNewRequest),
		post("/requests/preview", s.previewNewRequest),

		get("/fleet", s.showFleet),
		get("/fleet/findings", s.showFindings),
		get("/fleet/drift", s.showDrift),
		get(supportPath, s.showSupport),
		post("/fleet/findings", s.sweep(targets.AssessmentScan)),
		post("/fleet/drift", s.sweep(targets.DriftScan)),
		get("/clusters/{id}", s.showCluster),
		post("/clusters/{id}/assess", s.assessCluster),
		get("/enablements/{id}", s.showEnablement),
		post("/enablements/{id}/check", s.checkEnablement),

		get("/audit", s.showAudit),
		streamed(get("/audit.csv", s.exportAudit(csvExport))),
		streamed(get("/audit.jsonl", s.exportAudit(jsonLinesExport))),

		get("/admin", s.forAuditors(s.showAdmin)),
		post("/admin/runs/pause", s.forAdmins(s.pauseRuns)),
		post("/admin/runs/resume", s.forAdmins(s.resumeRuns)),
		get("/admin/clusters/new", s.forAdmins(s.showClusterRegistration)),
		post("/admin/clusters/new", s.forAdmins(s.registerCluster)),
		get("/admin/discovery", s.forAdmins(s.showDiscovery)),
		post("/admin/discovery", s.forAdmins(s.discover)),
		get("/admin/clusters/{id}", s.forAdmins(s.showClusterSettings)),
		post("/admin/clusters/{id}", s.forAdmins(s.updateCluster)),
		post("/admin/clusters/{id}/grants", s.forAdmins(s.addGrant)),
		post("/admin/clusters/{id}/grants/remove", s.forAdmins(s.removeGrant)),
		post("/admin/clusters/{id}/unregister", s.forAdmins(s.unregisterCluster)),
		get("/admin/tokens", s.forAuditors(s.showTokens)),
		post("/admin/tokens", s.forAdmins(s.createToken)),
		get("/admin/tokens/{id}/revoke", s.forAdmins(s.previewRevocation("/admin/tokens"))),
		post("/admin/tokens/{id}/revoke", s.forAdmins(s.revoke("/admin/tokens"))),
		post("/admin/tokens/{id}/take-over", s.forAdmins(s.takeOverToken)),
		post("/admin/tokens/{id}/rotate", s.forAdmins(s.rotateToken)),

		get("/me", s.showMe),
		post("/me/tokens", s.createPersonalToken),
		get("/me/tokens/{id}/revoke", s.previewRevocation("/me")),
		post("/me/tokens/{id}/revoke", s.revoke("/me")),
	}
}

func streamed(route Route) Route {
	route.streams = true
	return route
}
