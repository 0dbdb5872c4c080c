package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func testWhyNotReady(t *testing.T, env *kt.Env) {
	namespace, handle := env.Namespace(t), env.Connect(kt.Name())
	env.Account.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, Pod: "unpullable", Reason: "ImagePullBackOff"})
	env.Account.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, Pod: "crashing"})
	for _, c := range []struct{ kind, name, podSpec, want string }{
		{"Deployment", "healthy", "", ""},
		{"DaemonSet", "healthy", "", ""},
		{"Deployment", "homeless", "nodeSelector: {no-such: label},", "didn't match Pod's node affinity/selector"},
		{"Deployment", "unpullable", "", "ImagePullBackOff"},
		{"DaemonSet", "crashing", "", "CrashLoopBackOff"},
		{"Deployment", "accountless", "serviceAccountName: missing,", "FailedCreate"},
		{"DaemonSet", "accountless", "serviceAccountName: missing,", "FailedCreate"},
	} {
		t.Run(c.kind+" "+c.name, func(t *testing.T) {
			t.Parallel()
			object := kt.Parse(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {namespace: %s, name: %s}, spec: {selector: {matchLabels: {app: %[1]s-%[3]s}},
  template: {metadata: {labels: {app: %[1]s-%[3]s}}, spec: {%[4]s containers: [{name: main, image: app}]}}}}`, c.kind, namespace, c.name, c.podSpec))
			made := kt.Must(handle.Apply(t.Context(), object, kube.ApplyOptions{}))(t)
			if kt.Must(handle.WhyNotReady(t.Context(), made))(t) == "" {
				t.Error("it is ready before its controller has seen it")
			}
			kt.Eventually(t, func() string {
				live := kt.Must(handle.Get(t.Context(), kube.RefOf(object)))(t)
				got := kt.Must(handle.WhyNotReady(t.Context(), live))(t)
				if got == c.want || c.want != "" && strings.Contains(got, c.want) {
					return ""
				}
				return fmt.Sprintf("it waits for %q, want %q", got, c.want)
			})
		})
	}
}
