package preflight

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
)

func TestHowAnObjectWasApplied(t *testing.T) {
	const (
		clientSide = `annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion": "a/old"}'}`
		byFlux     = "managedFields: [{manager: flux, operation: Apply, apiVersion: a/old}]"
	)
	for name, c := range map[string]struct{ metadata, want string }{
		"only listed in it":           {"labels: {}", ""},
		"on the server":               {byFlux, "web (by flux)"},
		"on the client":               {clientSide, "web (by a client-side apply)"},
		"on the server since":         {clientSide + ", managedFields: [{manager: flux, operation: Apply, apiVersion: a/new}]", ""},
		"by an update, long ago":      {"managedFields: [{manager: kubectl, operation: Update, apiVersion: a/old}]", ""},
		"only its status":             {"managedFields: [{manager: controller, operation: Apply, apiVersion: a/old, subresource: status}]", ""},
		"by EKS":                      {clientSide + ", managedFields: [{manager: eks-internal, operation: Update, apiVersion: a/old}]", ""},
		"by Kubernetes":               {byFlux + `, annotations: {apf.kubernetes.io/autoupdate-spec: "true"}`, ""},
		"by a release that is listed": {byFlux + ", annotations: {meta.helm.sh/release-namespace: shop, meta.helm.sh/release-name: web}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			object := bt.Parse[unstructured.Unstructured](t, "{apiVersion: a/old, kind: Any, metadata: {name: web, "+c.metadata+"}}")
			bt.Equal(t, "what is found", strings.Join(appliedAs("a/old", []unstructured.Unstructured{*object}, []string{"shop/web"}), ""), c.want)
		})
	}
}

func TestCallsToRemovedAPIs(t *testing.T) {
	const metrics = `# HELP apiserver_requested_deprecated_apis [STABLE] Gauge of deprecated APIs
apiserver_requested_deprecated_apis{group="",removed_release="",resource="endpoints",subresource="",version="v1"} 1
apiserver_requested_deprecated_apis{group="storage.k8s.io",removed_release="1.37",resource="volumeattributesclasses",subresource="",version="v1beta1"} 1
apiserver_requested_deprecated_apis{group="storage.k8s.io",removed_release="1.37",resource="volumeattributesclasses",subresource="status",version="v1beta1"} 1
apiserver_requested_deprecated_apis{group="new.k8s.io",removed_release="1.50",resource="things",subresource="",version="v1beta1"} 1
`
	bt.WantFindings(t, callsTo("1.36", []byte(metrics)), "")
	bt.WantFindings(t, callsTo("1.37", []byte(metrics)), "warning removed_api_in_use", "volumeattributesclasses in storage.k8s.io/v1beta1", "to storage.k8s.io/v1.")
	bt.WantFindings(t, callsTo("1.50", []byte(metrics)), "warning removed_api_in_use", "things in new.k8s.io/v1beta1")
}

func TestScanningReleases(t *testing.T) {
	record := func(manifest string) string {
		var packed bytes.Buffer
		writer := lo.Must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))
		lo.Must0(json.NewEncoder(writer).Encode(map[string]any{"config": map[string]string{"password": "hunter2"}, "manifest": manifest}))
		lo.Must0(writer.Close())
		return base64.StdEncoding.EncodeToString(packed.Bytes())
	}
	const (
		schema = "---\n# Source: a.yaml\napiVersion: \"flowcontrol.apiserver.k8s.io/v1beta3\"\nkind: FlowSchema\nmetadata: {name: web}\n"
		found  = "the FlowSchema web in flowcontrol.apiserver.k8s.io/v1beta3 (removed in 1.32, for flowcontrol.apiserver.k8s.io/v1)"
	)
	for name, c := range map[string]struct {
		// records have the newest revision first.
		records []string
		want    string
	}{
		"a removed API":         {[]string{record("kind: Secret\n" + schema + "--- # Another\nkind: Service\n")}, found},
		"a record not packed":   {[]string{base64.StdEncoding.EncodeToString(lo.Must(json.Marshal(map[string]string{"manifest": schema})))}, found},
		"in a list":             {[]string{record("kind: List\nitems: [{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: web}}]")}, found},
		"removed long ago":      {[]string{record("{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: \"a\\0b\"}}")}, "the PodSecurityPolicy with no valid name in policy/v1beta1 (removed in 1.25, with no successor)"},
		"removed later":         {[]string{record("{apiVersion: storage.k8s.io/v1beta1, kind: VolumeAttributesClass}")}, ""},
		"only mentioned":        {[]string{record("apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    ---\n    apiVersion: batch/v1beta1\n    kind: CronJob\n")}, ""},
		"in an older revision":  {[]string{record(""), record(schema)}, ""},
		"no manifest that fits": {[]string{record("hunter2: [batch/v1beta1")}, "unreadable"},
		"no record":             {[]string{"hunter2"}, "unreadable"},
		"one without an end":    {[]string{record(strings.Repeat(" ", maxRecordBytes))}, "unreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			scan := releaseScan{gone: goneIn("1.32"), releases: map[string]storedRelease{}}
			for i, data := range c.records {
				scan.add(metav1.ObjectMeta{Namespace: "shop", Labels: map[string]string{"name": "web", "version": []string{"10", "9"}[i]}}, strings.NewReader(data))
			}
			release := scan.releases["shop/web"]
			bt.Equal(t, "what is found", lo.Ternary(release.unreadable, "unreadable", strings.Join(release.removed, "; ")), c.want)
		})
	}
}
