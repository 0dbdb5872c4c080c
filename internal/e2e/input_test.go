package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitout-eks/fitout/api"
)

func TestMalformedCallsAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	post := func(body string) answer { return w.requester.post("/v1/requests", body) }
	for _, c := range []struct {
		got           answer
		status        int
		problem, says string
	}{
		{post(`{"reason": "` + strings.Repeat("a", 1<<20) + `"}`), 413, "too-large", "1 MiB"},
		{post(`{"cluster": "orders", "cluster": "other"}`), 400, "malformed", "/cluster is given twice"},
		{post(``), 422, "invalid", "/cluster: is required"},
		{post(`{"cluster": "'; DROP TABLE clusters; --", "kind": "karpenter"}`), 404, "not-found", "no cluster"},
		{w.requester.send("POST", "/v1/requests", w.body(`{}`), "Idempotency-Key", strings.Repeat("k", 256)), 400, "malformed", "255"},
		{w.requester.send("POST", "/v1/requests", w.body(`{}`), "Idempotency-Key", "\xff"), 400, "malformed", "text"},
		{w.requester.get("/v1/requests/%00"), 404, "not-found", "id"},
		{w.requester.get("/v1/requests/%2500"), 404, "not-found", "id"},
		{w.requester.get("/v1/requests?cluster=%00"), 400, "malformed", "NUL"},
		{w.requester.get("/v1/requests?stat=failed"), 400, "malformed", `did you mean "state"?`},
		{w.requester.get("/v1/requests?state=done"), 400, "malformed", "succeeded"},
		{w.requester.get("/v1/requests?page_size=many"), 400, "malformed", "page_size"},
		{w.requester.get("/v1/requests?page_size=-1"), 400, "malformed", "negative"},
		{w.requester.get("/v1/requests?page_token=nonsense"), 400, "malformed", "page_token"},
		{w.requester.get("/v1/audit?since=yesterday"), 400, "malformed", "since"},
		{w.requester.get("/v1/nothing"), 404, "not-found", "route"},
		{w.requester.send("DELETE", "/v1/requests", nil), 405, "method-not-allowed", "GET and POST"},
	} {
		contains(t, c.got.refused(c.status, c.problem).Detail, c.says)
	}
	equal(t, "the bad fields", post(`{"clustr": "orders", "kind": "karpenter"}`).refused(422, "invalid").Errors, []api.FieldError{
		{Pointer: "/cluster", Detail: "is required"}, {Pointer: "/clustr", Detail: `unknown field; did you mean "cluster"?`},
	})
	equal(t, "stored requests", decode[api.RequestPage](w.requester.get("/v1/requests")).Items, nil)
}

// Whatever a spec holds, it is refused, blocked or planned.
func TestNoSpecGivesAnInternalError(t *testing.T) {
	t.Parallel()
	check(t, flag.Set("rapid.seed", "1"))
	w := newWorld(t)
	type schema struct{ Properties map[string]json.RawMessage }
	document := decode[struct {
		Components struct{ Schemas map[string]schema }
	}](w.requester.get("/openapi.json"))
	fields := slices.Sorted(maps.Keys(document.Components.Schemas["KarpenterSpec"].Properties))
	values := []string{
		`true`, `false`, `null`, `0`, `3600`, `1e30`, `-1.5`, `""`, `"a"`, `"/a/"`, `"1.0"`, `"0.1"`, `"999.999"`, `"é\n"`, `[]`, `{}`, `[null]`, `[{}]`, `["a:b"]`,
		`{"a": "b"}`, `{"a": null}`, `{"": ""}`, `["subnet-1"]`, `"arn:aws:iam::123456789012:role/a"`, `"arn:aws:kms:::key/"`, `"alias/none"`,
	}

	var accepted int
	rapid.Check(t, func(r *rapid.T) {
		spec := map[string]json.RawMessage{}
		for range rapid.IntRange(1, 2).Draw(r, "size") {
			spec[rapid.SampledFrom(fields).Draw(r, "field")] = json.RawMessage(rapid.SampledFrom(values).Draw(r, "value"))
		}
		got := w.requester.post("/v1/requests", w.body(asJSON(spec)))
		if got.status != http.StatusAccepted {
			got.refused(422, "invalid")
			return
		}
		accepted++
		request := decode[api.Request](got)
		w.until(&request, "is planned", func() bool { return request.State != "planning" })
		lacks(t, asJSON(request.Plan.Findings), "did not expect")
	})
	if accepted == 0 {
		t.Error("no spec was accepted, so none was planned")
	}
	lacks(t, w.server.log.String(), "level=ERROR")
}

func TestAnIdempotencyKeyGivesOneRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	send := func(u user, key, spec string) answer {
		return u.send("POST", "/v1/requests", w.body(spec), "Idempotency-Key", key)
	}
	ids := make([]string, 10)
	var all sync.WaitGroup
	for i := range ids {
		all.Go(func() { ids[i] = send(w.requester, "task-1", `{"enable_irsa": true}`).header.Get("Location") })
	}
	all.Wait()
	first := decode[api.Request](send(w.requester, `"task-1"`, `{ "enable_irsa":true, "tags": null }`))
	equal(t, "the requests made", slices.Compact(ids), []string{"/v1/requests/" + first.ID})

	send(w.requester, "task-1", `{}`).refused(422, "idempotency-key-reused")
	if decode[api.Request](send(w.approver, "task-1", `{"enable_irsa": true}`)).ID == first.ID {
		t.Error("another caller's key gave this caller's request")
	}
}

func TestListsAreFilteredAndPagedByKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var want []string
	for i := range 5 {
		want = slices.Insert(want, 0, w.await(w.named(fmt.Sprint("n", i)).submit(removal), "succeeded").ID)
	}
	elsewhere := w.withCluster(setting{name: "payments"}).plan(`{}`)

	var got []string
	var pages int
	for token := ""; pages == 0 || token != ""; pages++ {
		page := decode[api.RequestPage](w.requester.get("/v1/requests?cluster=orders&page_size=2&page_token=" + token))
		for _, request := range page.Items {
			got = append(got, request.ID)
		}
		if token = page.NextPageToken; token != "" {
			w.requester.get("/v1/requests?page_token="+token).refused(400, "malformed")
		}
		w.submit(removal) // A newer item must not shift the pages.
	}
	equal(t, "the pages", []any{got, pages}, []any{want, 3})

	for _, query := range []string{"cluster=payments", "state=awaiting_approval&kind=karpenter", "enablement=" + elsewhere.EnablementID + "&requester=Orders-Developer"} {
		items := decode[api.RequestPage](w.requester.get("/v1/requests?" + query)).Items
		equal(t, query, []any{len(items), items[0].ID}, []any{1, elsewhere.ID})
	}
}

func TestAnAmbiguousClusterNameIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	twin := newWorldWith(t, setting{server: w.server})
	contains(t, w.requester.post("/v1/requests", api.NewRequest{Cluster: "orders", Kind: "karpenter"}).refused(422, "invalid").Detail, w.cluster.ARN, twin.cluster.ARN)
	equal(t, "the cluster of an ARN", decode[api.Request](w.requester.post("/v1/requests", api.NewRequest{Cluster: twin.cluster.ARN, Kind: "karpenter"})).ClusterID, twin.cluster.ID)
}
