package helm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// scene is an enablement with a namespace, and a release there that runs no pods.
type scene struct {
	*testing.T
	*kindtest.Enablement
	env     *kt.Env
	release helm.Release
}

func (s scene) with(values helm.Values) helm.Release {
	s.release.Values = values
	return s.release
}

func (s scene) group() string { return s.release.Namespace + ".example.com" }

// helm runs the helm command in the release's namespace.
func (s scene) helm(arguments ...string) string {
	s.Helper()
	return kt.Must(s.env.Account.Run(s, s.env.Cluster, "", "helm", append(arguments, "--namespace", s.release.Namespace)...))(s)
}

// contents lists the namespace's objects, with each of Helm's records as "v<revision> <status>".
func (s scene) contents() string {
	s.Helper()
	var names []string
	for _, kind := range []schema.GroupVersionKind{kube.Kind("v1", "ConfigMap"), kube.Kind("v1", "Secret"), kube.Kind("apps/v1", "Deployment")} {
		for _, object := range kt.Must(s.Kube.List(s.Context(), kind, kube.Query{Namespace: s.release.Namespace}))(s) {
			if labels := object.GetLabels(); labels["owner"] == "helm" {
				names = append(names, fmt.Sprintf("v%s %s", labels["version"], labels["status"]))
			} else if object.GetName() != "kube-root-ca.crt" {
				names = append(names, object.GetName())
			}
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func (s scene) wantContents(want string) {
	s.Helper()
	if got := s.contents(); got != want {
		s.Errorf("the namespace holds %q, want %q", got, want)
	}
}

// token is what the chart generated, which two objects must agree on.
func (s scene) token() string {
	s.Helper()
	secret := kt.Must(s.env.Admin.CoreV1().Secrets(s.release.Namespace).Get(s.Context(), "keys", metav1.GetOptions{}))(s)
	settings := kt.Must(s.env.Admin.CoreV1().ConfigMaps(s.release.Namespace).Get(s.Context(), "settings", metav1.GetOptions{}))(s)
	if string(secret.Data["token"]) != settings.Data["token"] {
		s.Errorf("the tokens differ: %s and %s", secret.Data["token"], settings.Data["token"])
	}
	return settings.Data["token"]
}

func (s scene) patchSettings(patch string) {
	s.Helper()
	options := metav1.PatchOptions{FieldManager: "kubectl-edit"}
	kt.Must(s.env.Admin.CoreV1().ConfigMaps(s.release.Namespace).Patch(s.Context(), "settings", types.MergePatchType, []byte(patch), options))(s)
}
