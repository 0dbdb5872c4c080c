package drain

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

// apiServer records requests. It answers each read with one object, and each write with one status.
type apiServer struct {
	object      string
	writeStatus int
	requests    []string
}

func (s *apiServer) RoundTrip(request *http.Request) (*http.Response, error) {
	status, answer, body := http.StatusOK, s.object, []byte(nil)
	if request.Method != http.MethodGet {
		status, answer = cmp.Or(s.writeStatus, http.StatusOK), "{}"
		body, _ = io.ReadAll(request.Body)
	}
	s.requests = append(s.requests, fmt.Sprintf("%s %s %s", request.Method, request.URL.Path, body))
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

func TestWrites(t *testing.T) {
	const readyPod = `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`
	ready := workload.Pod{Namespace: "shop", Name: "web-0", UID: "u", ResourceVersion: "7", Ready: true}
	broken := workload.Pod{Namespace: "shop", Name: "web-0", UID: "u", ResourceVersion: "7"}
	survivor := &workload.Pod{Namespace: "shop", Name: "web-1"}
	deployment := &workload.Workload{Kind: workload.Deployment, Namespace: "shop", Name: "web", ResourceVersion: "7"}
	cordon := editOf(wt.Node("old-1", "a", ""))
	cordon.cordon()

	for name, c := range map[string]struct {
		op     op
		server apiServer
		// want is the start and a part of the last request.
		operation, want string
		wantRetry       bool
	}{
		"an eviction is of the pod that was seen": {
			op: endPod{pod: ready, survivor: survivor}, server: apiServer{object: readyPod},
			operation: "Evict", want: `POST /api/v1/namespaces/shop/pods/web-0/eviction ... "preconditions":{"uid":"u"}`,
		},
		"and is not sent once the other pod is unready": {
			op: endPod{pod: ready, survivor: survivor}, server: apiServer{object: "{}"}, operation: "Evict", want: "GET ... pods/web-1", wantRetry: true,
		},
		"a webhook's refusal is waited out": {
			op: endPod{pod: ready}, server: apiServer{writeStatus: http.StatusBadRequest}, operation: "Evict", want: "POST ... eviction", wantRetry: true,
		},
		"a pod that has gone is no error": {
			op: endPod{pod: ready}, server: apiServer{writeStatus: http.StatusNotFound}, operation: "Evict", want: "POST ... eviction",
		},
		"a broken pod is deleted only while it is unchanged": {
			op: endPod{pod: broken, deletes: true}, operation: "Delete", want: `DELETE ... "preconditions":{"uid":"u","resourceVersion":"7"}`,
		},
		"a scale is of the Deployment that was seen": {
			op: scale{deployment, 2}, operation: "Scale", want: `PATCH ... {"resourceVersion": "7"}, "spec": {"replicas": 2}`,
		},
		"other field managers stay": {
			op: dropFieldManager{deployment}, server: apiServer{object: `{"metadata": {"managedFields": [{"manager": "fitout-surge"}, {"manager": "helm"}]}}`},
			operation: "Patch", want: `PATCH ... "managedFields":[{"manager":"helm"}]`,
		},
		"a deletion cost": {op: lowerDeletionCost{&ready}, operation: "Patch", want: `PATCH ... pod-deletion-cost": "-2147483648"`},
		"a cordon": {
			op: cordon, operation: "Cordon", want: `PATCH /api/v1/nodes/old-1 ... {"fitout/cordoned":"true"}},"spec":{"unschedulable":true}`,
		},
		"a guard's budget": {
			op:        putBudget{budget: wt.Parse(policyv1.PodDisruptionBudget{}, "metadata: {namespace: shop, name: guard}, spec: {minAvailable: 3}")},
			operation: "Apply", want: `PATCH /apis/policy/v1/namespaces/shop/poddisruptionbudgets/guard ... "minAvailable":3`,
		},
		"and its deletion": {op: dropBudget{&workload.Budget{Namespace: "shop", Name: "guard"}}, operation: "Delete", want: "DELETE ... budgets/guard"},
	} {
		t.Run(name, func(t *testing.T) {
			config := &rest.Config{Host: "http://127.0.0.1", Transport: &c.server, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}
			write := c.op.write(clients{Clientset: kubernetes.NewForConfigOrDie(config)})
			_, err := write.Do(t.Context())
			if apierrors.IsTooManyRequests(err) != c.wantRetry || err != nil && !c.wantRetry {
				t.Fatalf("got the error %v", err)
			}
			if last := c.server.requests[len(c.server.requests)-1]; write.Operation != "kubernetes:"+c.operation || !matches(last, c.want) {
				t.Errorf("got  %s by %s\nwant %s by %s", write.Operation, last, c.operation, c.want)
			}
		})
	}
}
