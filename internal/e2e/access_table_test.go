package e2e

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/web"
)

var tableRoles = [5]string{"viewer", "requester", "approver", "auditor", "admin"}

// audience has the status that refuses each of tableRoles, in the object's own team and in another, or else in.
type audience struct {
	own, other [5]int
	// public lets in someone who has neither a token nor a session.
	public bool
}

const in = 0

var (
	everyone       = audience{public: true}
	anyRole        = audience{}
	teamViewers    = audience{own: [5]int{in, in, in, in, in}, other: [5]int{404, 404, 404, in, in}}
	teamMembers    = audience{own: [5]int{in, in, in, in, in}, other: [5]int{404, 404, 404, 403, in}}
	teamRequesters = audience{own: [5]int{403, in, in, 403, in}, other: [5]int{404, 404, 404, 403, in}}
	teamApprovers  = audience{own: [5]int{403, 403, in, 403, in}, other: [5]int{404, 404, 404, 403, in}}
	// These two are for an object that its team sees, and the next two for what is no team's.
	objectAuditors = audience{own: [5]int{403, 403, 403, in, in}, other: [5]int{404, 404, 404, in, in}}
	objectAdmins   = audience{own: [5]int{403, 403, 403, 403, in}, other: [5]int{404, 404, 404, 403, in}}
	auditors       = audience{own: [5]int{403, 403, 403, in, in}, other: [5]int{403, 403, 403, in, in}}
	admins         = audience{own: [5]int{403, 403, 403, 403, in}, other: [5]int{403, 403, 403, 403, in}}
	// Another team's selector matches nothing.
	selectingRequesters = audience{own: [5]int{403, in, in, 403, in}, other: [5]int{403, 422, 422, 403, in}}
	// A token is hidden from its holder's team too.
	tokenAdmins = audience{own: [5]int{404, 404, 404, 403, in}, other: [5]int{404, 404, 404, 403, in}}
)

type accessRow struct {
	who audience
	// status is the answer to those who are let in. The request has succeeded, so most actions then conflict.
	status int
	// body is JSON for the API, and a form or a query for a page.
	body string
}

const someDigest = "sha256:0000000000000000000000000000000000000000000000000000000000000000"

var accessTable = map[string]accessRow{
	"GET /healthz":      {everyone, 200, ""},
	"GET /readyz":       {everyone, 200, ""},
	"GET /openapi.json": {everyone, 200, ""},

	"GET /v1/clusters":                  {anyRole, 200, ""},
	"POST /v1/clusters":                 {admins, 422, `{"name": "missing", "region": "us-west-2", "environment": "dev", "team": "orders"}`},
	"GET /v1/clusters/{id}":             {teamViewers, 200, ""},
	"PATCH /v1/clusters/{id}":           {objectAdmins, 200, `{"environment": "dev"}`},
	"POST /v1/clusters/{id}/unregister": {objectAdmins, 409, ""},

	"GET /v1/clusters/{id}/node-groups":    {teamViewers, 200, ""},
	"GET /v1/clusters/{id}/addon-versions": {teamViewers, 200, ""},
	"GET /v1/kinds":                        {anyRole, 200, ""},
	"POST /v1/batches":                     {teamMembers, 202, `{"preview": true, "requests": [{"cluster": "orders", "kind": "karpenter", "action": "remove"}]}`},

	"GET /v1/identities":              {auditors, 200, ""},
	"POST /v1/identities":             {admins, 422, `{"principal": "leaver", "issuer": "portal:none", "subject": "1"}`},
	"POST /v1/identities/{id}/unlink": {admins, 404, ""},

	"GET /v1/webhooks":                   {auditors, 200, ""},
	"POST /v1/webhooks":                  {admins, 422, `{"name": "unlisted", "url": "http://127.0.0.1/"}`},
	"GET /v1/webhooks/{id}":              {auditors, 404, ""},
	"PATCH /v1/webhooks/{id}":            {admins, 404, `{"enabled": true}`},
	"POST /v1/webhooks/{id}/remove":      {admins, 404, ""},
	"POST /v1/webhooks/{id}/test":        {admins, 404, ""},
	"POST /v1/webhooks/{id}/rotate":      {admins, 404, ""},
	"GET /v1/deliveries":                 {auditors, 200, ""},
	"GET /v1/deliveries/{id}":            {auditors, 404, ""},
	"POST /v1/deliveries/{id}/redeliver": {admins, 404, ""},

	"GET /v1/requests":                {anyRole, 200, ""},
	"POST /v1/requests":               {teamRequesters, 202, `{"cluster": "orders", "kind": "karpenter", "action": "remove"}`},
	"GET /v1/requests/{id}":           {teamViewers, 200, ""},
	"GET /v1/requests/{id}/facts":     {objectAuditors, 200, ""},
	"POST /v1/requests/{id}/approve":  {teamApprovers, 409, `{"plan_digest": "` + someDigest + `"}`},
	"POST /v1/requests/{id}/reject":   {teamApprovers, 409, ""},
	"POST /v1/requests/{id}/cancel":   {teamRequesters, 409, ""},
	"POST /v1/requests/{id}/retry":    {teamRequesters, 409, ""},
	"POST /v1/requests/{id}/replan":   {teamRequesters, 409, ""},
	"POST /v1/requests/{id}/pause":    {teamRequesters, 409, ""},
	"POST /v1/requests/{id}/resume":   {teamRequesters, 409, ""},
	"POST /v1/requests/{id}/abort":    {teamRequesters, 409, ""},
	"POST /v1/requests/{id}/comment":  {teamRequesters, 200, `{"comment": "Why now?"}`},
	"POST /v1/requests/{id}/override": {objectAdmins, 409, `{"reason": "A security fix"}`},

	"GET /v1/runs":         {anyRole, 200, ""},
	"POST /v1/runs/pause":  {admins, 200, `{"reason": "An incident"}`},
	"POST /v1/runs/resume": {admins, 200, ""},

	"GET /v1/enablements":             {anyRole, 200, ""},
	"GET /v1/enablements/{id}":        {teamViewers, 200, ""},
	"POST /v1/enablements/{id}/check": {teamRequesters, 200, ""},

	"POST /v1/discoveries":             {admins, 422, `{"accounts": [{"external_id": "alone"}], "regions": ["us-west-2"], "team": "orders", "environment": "dev"}`},
	"GET /v1/assessments":              {anyRole, 200, ""},
	"GET /v1/clusters/{id}/assessment": {teamViewers, 200, ""},
	"POST /v1/clusters/{id}/assess":    {teamRequesters, 200, ""},
	"POST /v1/sweeps":                  {selectingRequesters, 202, `{"check": "drift", "selector": {"names": ["orders"]}}`},

	"GET /v1/rollouts":               {anyRole, 200, ""},
	"POST /v1/rollouts":              {selectingRequesters, 422, `{"kind": "adot", "selector": {"names": ["orders"]}, "patch": {}}`},
	"GET /v1/rollouts/{id}":          {teamViewers, 200, ""},
	"POST /v1/rollouts/{id}/approve": {teamApprovers, 422, `{"plans": {"req_none": "` + someDigest + `"}}`},
	"POST /v1/rollouts/{id}/reject":  {teamApprovers, 409, ""},
	"POST /v1/rollouts/{id}/pause":   {teamRequesters, 409, ""},
	"POST /v1/rollouts/{id}/resume":  {teamRequesters, 409, ""},
	"POST /v1/rollouts/{id}/retry":   {teamRequesters, 409, ""},
	"POST /v1/rollouts/{id}/cancel":  {teamRequesters, 409, ""},

	"GET /v1/upgrades":               {anyRole, 200, ""},
	"POST /v1/upgrades":              {teamRequesters, 422, `{"cluster": "orders", "to": "1.99"}`},
	"GET /v1/upgrades/{id}":          {teamViewers, 200, ""},
	"POST /v1/upgrades/{id}/approve": {teamApprovers, 409, `{"digest": "` + someDigest + `"}`},
	"POST /v1/upgrades/{id}/reject":  {teamApprovers, 409, ""},
	"POST /v1/upgrades/{id}/pause":   {teamRequesters, 409, ""},
	"POST /v1/upgrades/{id}/resume":  {teamRequesters, 409, ""},
	"POST /v1/upgrades/{id}/retry":   {teamRequesters, 409, ""},
	"POST /v1/upgrades/{id}/cancel":  {teamRequesters, 409, ""},
	"POST /v1/upgrades/{id}/abort":   {teamRequesters, 409, ""},

	"GET /v1/requests/{id}/evidence": {teamViewers, 200, ""},
	"GET /v1/audit/chains/{id}":      {anyRole, 200, ""},
	"GET /v1/audit/heads":            {anyRole, 200, ""},
	"GET /v1/audit":                  {anyRole, 200, ""},
	"GET /v1/tokens":                 {anyRole, 200, ""},
	"POST /v1/tokens":                {admins, 201, `{"name": "deploy-bot", "role": "viewer", "team": "orders"}`},
	"POST /v1/tokens/{id}/revoke":    {tokenAdmins, 200, ""},
	"POST /v1/tokens/{id}/rotate":    {tokenAdmins, 409, ""},
	"POST /v1/tokens/{id}/take-over": {tokenAdmins, 409, ""},
	"POST /v1/revocations":           {tokenAdmins, 200, `{"principal": "leaver", "preview": true}`},

	"GET /docs":                  {everyone, 200, ""},
	"GET /docs/routes/{route}":   {everyone, 200, ""},
	"GET /docs/schemas/{schema}": {everyone, 200, ""},

	"GET /static/{file}": {everyone, 200, ""},
	"GET /sign-in":       {everyone, 200, ""},
	"POST /sign-in":      {everyone, 401, "token=fitout_unknown"},
	"GET /auth/start":    {everyone, 404, ""},
	"GET /auth/callback": {everyone, 404, ""},
	"POST /sign-out":     {anyRole, 303, ""},

	"GET /":                        {anyRole, 200, ""},
	"POST /inbox/dismiss":          {anyRole, 303, "request=req_none"},
	"GET /requests":                {anyRole, 200, ""},
	"GET /requests/new":            {teamRequesters, 200, "cluster=orders&kind=karpenter"},
	"POST /requests/new":           {teamRequesters, 303, "cluster=orders&kind=karpenter"},
	"POST /requests/preview":       {teamRequesters, 200, "cluster=orders&kind=karpenter"},
	"GET /requests/{id}":           {teamViewers, 200, ""},
	"GET /requests/{id}/evidence":  {teamViewers, 200, ""},
	"GET /requests/{id}/events":    {teamViewers, 200, ""},
	"POST /requests/{id}/approve":  {teamApprovers, 409, "plan_digest=" + someDigest},
	"POST /requests/{id}/reject":   {teamApprovers, 409, ""},
	"POST /requests/{id}/cancel":   {teamRequesters, 409, ""},
	"POST /requests/{id}/retry":    {teamRequesters, 409, ""},
	"POST /requests/{id}/replan":   {teamRequesters, 409, ""},
	"POST /requests/{id}/pause":    {teamRequesters, 409, ""},
	"POST /requests/{id}/resume":   {teamRequesters, 409, ""},
	"POST /requests/{id}/abort":    {teamRequesters, 409, ""},
	"POST /requests/{id}/comment":  {teamRequesters, 303, "comment=Why"},
	"POST /requests/{id}/override": {objectAdmins, 409, "reason=Urgent"},

	"GET /rollouts":               {anyRole, 200, ""},
	"GET /rollouts/new":           {anyRole, 200, ""},
	"POST /rollouts/new":          {selectingRequesters, 422, "kind=adot&selector.names=orders&patch={}"},
	"GET /rollouts/{id}":          {teamViewers, 200, ""},
	"GET /rollouts/{id}/events":   {teamViewers, 200, ""},
	"POST /rollouts/{id}/approve": {teamApprovers, 422, "plan=req_none+" + someDigest},
	"POST /rollouts/{id}/reject":  {teamApprovers, 409, ""},
	"POST /rollouts/{id}/pause":   {teamRequesters, 409, ""},
	"POST /rollouts/{id}/resume":  {teamRequesters, 409, ""},
	"POST /rollouts/{id}/retry":   {teamRequesters, 409, ""},
	"POST /rollouts/{id}/cancel":  {teamRequesters, 409, ""},

	"GET /upgrades":               {anyRole, 200, ""},
	"GET /upgrades/new":           {teamRequesters, 200, "cluster=orders"},
	"POST /upgrades/new":          {teamRequesters, 422, "cluster=orders&to=1.99"},
	"GET /upgrades/{id}":          {teamViewers, 200, ""},
	"GET /upgrades/{id}/events":   {teamViewers, 200, ""},
	"POST /upgrades/{id}/approve": {teamApprovers, 409, "digest=" + someDigest},
	"POST /upgrades/{id}/reject":  {teamApprovers, 409, ""},
	"POST /upgrades/{id}/pause":   {teamRequesters, 409, ""},
	"POST /upgrades/{id}/resume":  {teamRequesters, 409, ""},
	"POST /upgrades/{id}/retry":   {teamRequesters, 409, ""},
	"POST /upgrades/{id}/cancel":  {teamRequesters, 409, ""},
	"POST /upgrades/{id}/abort":   {teamRequesters, 409, ""},

	"POST /v1/clusters/{id}/upgrade-check": {teamRequesters, 422, `{"to": "1.99"}`},

	"GET /v1/support":    {anyRole, 200, ""},
	"GET /fleet/support": {anyRole, 200, ""},

	"GET /fleet/findings":          {anyRole, 200, ""},
	"POST /fleet/findings":         {selectingRequesters, 303, ""},
	"GET /fleet/drift":             {anyRole, 200, ""},
	"POST /fleet/drift":            {selectingRequesters, 303, ""},
	"POST /clusters/{id}/assess":   {teamRequesters, 303, ""},
	"GET /fleet":                   {anyRole, 200, ""},
	"GET /clusters/{id}":           {teamViewers, 200, ""},
	"GET /enablements/{id}":        {teamViewers, 200, ""},
	"POST /enablements/{id}/check": {teamRequesters, 303, ""},

	"GET /audit":       {anyRole, 200, ""},
	"GET /audit.csv":   {anyRole, 200, ""},
	"GET /audit.jsonl": {anyRole, 200, ""},

	"GET /admin":                              {auditors, 200, ""},
	"POST /admin/runs/pause":                  {admins, 303, "reason=Incident"},
	"POST /admin/runs/resume":                 {admins, 303, ""},
	"GET /admin/discovery":                    {admins, 200, ""},
	"POST /admin/discovery":                   {admins, 422, "regions=us-west-2"},
	"GET /admin/clusters/new":                 {admins, 200, ""},
	"POST /admin/clusters/new":                {admins, 422, "name=missing&region=us-west-2&environment=dev&team=orders"},
	"GET /admin/clusters/{id}":                {admins, 200, ""},
	"POST /admin/clusters/{id}":               {admins, 422, "environment=no+such+thing"},
	"POST /admin/clusters/{id}/grants":        {admins, 303, "team=reports&kinds=adot"},
	"POST /admin/clusters/{id}/grants/remove": {admins, 303, "grant=reports:adot:"},
	"POST /admin/clusters/{id}/unregister":    {admins, 409, ""},
	"GET /admin/tokens":                       {auditors, 200, ""},
	"POST /admin/tokens":                      {admins, 200, "name=deploy-bot&role=viewer&team=orders"},
	"POST /admin/tokens/{id}/revoke":          {admins, 303, ""},
	"GET /admin/tokens/{id}/revoke":           {admins, 200, ""},
	"POST /admin/tokens/{id}/rotate":          {admins, 409, ""},
	"POST /admin/tokens/{id}/take-over":       {admins, 409, ""},

	"GET /me":                     {anyRole, 200, ""},
	"POST /me/tokens":             {anyRole, 200, "expires_in=1h"},
	"POST /me/tokens/{id}/revoke": {tokenAdmins, 303, ""},
	"GET /me/tokens/{id}/revoke":  {tokenAdmins, 200, ""},
}

func TestEveryRouteAndPageAgainstEveryRole(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	request := w.run(w.plan(identityIn("shop")))
	rollout := w.requester.awaitRollout(decode[api.Rollout](w.requester.post("/v1/rollouts",
		`{"kind": "workload-identity", "name": "app", "selector": {"names": ["orders"]}, "patch": {}}`)), "succeeded")
	// The assessment then has no control plane to start.
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-" + w.cluster.ID, Service: "kubernetes"})
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-checks", Service: "kubernetes"})
	decode[api.Assessment](w.requester.post("/v1/clusters/"+w.cluster.ID+"/assess", nil))
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-upg_", Service: "kubernetes"})
	upgrade := w.stagesIn(w.askForStages(`"preview": true, "to": "`+*w.eks.Version+`"`), "previewed")
	token := decode[api.IssuedToken](w.admin.post("/v1/tokens", api.NewToken{Name: "leaver", Role: "viewer", Team: "orders"})).Token
	fillIn := strings.NewReplacer(
		"clusters/{id}", "clusters/"+w.cluster.ID, "requests/{id}", "requests/"+request.ID, "enablements/{id}", "enablements/"+request.EnablementID,
		"tokens/{id}", "tokens/"+token.ID, "identities/{id}", "identities/idn_none", "{file}", "app.css", "{route}", "createRequest", "{schema}", "NewRequest",
		"chains/{id}", "chains/"+w.cluster.ID, "rollouts/{id}", "rollouts/"+rollout.ID, "upgrades/{id}", "upgrades/"+upgrade.ID,
		"webhooks/{id}", "webhooks/whk_none", "deliveries/{id}", "deliveries/dlv_none")

	isPage := everyRoute(w.admin)
	equal(t, "the table's rows", slices.Sorted(maps.Keys(accessTable)), slices.Sorted(maps.Keys(isPage)))
	try := func(caller user, refusal func(audience) int, isOutsider bool) {
		t, visitor := caller.t, newFormVisitor(caller)
		visitor.signIn()
		for _, route := range slices.Sorted(maps.Keys(accessTable)) {
			row, got := accessTable[route], answer{}
			method, path, _ := strings.Cut(fillIn.Replace(route), " ")
			if isPage[route] {
				got = visitor.send(method, path, row.body)
			} else {
				got = caller.send(method, path, row.body)
			}
			if want := cmp.Or(refusal(row.who), row.status); got.status != want {
				t.Errorf("%s answers %d, want %d: %.300s", route, got.status, want, got.body)
			}
			// A refusal may repeat the id that was asked for.
			if isOutsider && got.status < http.StatusBadRequest {
				lacks(t, string(got.body), w.cluster.ID, request.ID, request.EnablementID, rollout.ID, upgrade.ID, token.ID)
			}
		}
	}

	t.Run("nobody", func(t *testing.T) {
		try(user{t: t, server: w.server}, func(who audience) int { return lo.Ternary(who.public, in, http.StatusUnauthorized) }, true)
	})
	for i, role := range tableRoles {
		t.Run("the team's "+role, func(t *testing.T) {
			try(w.server.newUser(t, "own-"+role, role, "orders"), func(who audience) int { return who.own[i] }, false)
		})
		t.Run("another team's "+role, func(t *testing.T) {
			try(w.server.newUser(t, "other-"+role, role, "billing"), func(who audience) int { return who.other[i] }, teamViewers.other[i] != in)
		})
	}
}

// everyRoute tells, for each "METHOD path" of the OpenAPI document and of the UI, whether it is the UI's.
func everyRoute(u user) map[string]bool {
	isPage := map[string]bool{}
	for _, route := range operations(u) {
		isPage[route[0]+" "+route[1]] = false
	}
	for _, route := range web.Routes() {
		isPage[route.Method+" "+route.Pattern] = true
	}
	return isPage
}

// formVisitor opens pages and sends forms without a browser.
type formVisitor struct {
	user
	client *http.Client
	// The sign-in form has a CSRF token of its own.
	signInCSRF, sessionCSRF string
}

func newFormVisitor(u user) *formVisitor {
	return &formVisitor{user: u, client: &http.Client{
		Jar: must(cookiejar.New(nil))(u.t), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// signIn uses the user's token, if there is one.
func (v *formVisitor) signIn() {
	v.signInCSRF = v.csrfOn("/sign-in")
	if v.token != "" {
		equal(v.t, "the answer to a sign-in", v.send("POST", "/sign-in", "token="+v.token).status, http.StatusSeeOther)
		v.sessionCSRF = v.csrfOn("/")
	}
}

var csrfField = regexp.MustCompile(`name="csrf" value="(\w+)"`)

func (v *formVisitor) csrfOn(path string) string {
	found := csrfField.FindSubmatch(v.send("GET", path, "").body)
	if found == nil {
		v.t.Fatalf("%s has no form", path)
	}
	return string(found[1])
}

// send gives 401 for a redirect to the sign-in page, and signs in again after signing out. It does not read a stream of events.
func (v *formVisitor) send(method, path, fields string) answer {
	v.t.Helper()
	address, form := v.server.url+path+"?"+fields, ""
	if method == http.MethodPost {
		csrf := v.sessionCSRF
		if path == "/sign-in" {
			csrf = v.signInCSRF
		}
		address, form = v.server.url+path, fields+"&"+url.Values{"csrf": {csrf}}.Encode()
	}
	request := must(http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(form)))(v.t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	check(v.t, err)
	defer func() { _ = response.Body.Close() }()
	got := answer{t: v.t, call: method + " " + path, status: response.StatusCode, header: response.Header}
	switch {
	case path == "/sign-out" && v.token != "":
		v.signIn()
	case strings.HasPrefix(got.header.Get("Location"), "/sign-in"):
		got.status = http.StatusUnauthorized
	case !strings.HasPrefix(got.header.Get("Content-Type"), "text/event-stream"):
		got.body = must(io.ReadAll(response.Body))(v.t)
	}
	return got
}
