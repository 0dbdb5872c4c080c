package preflight_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

const flowSchema = `{apiVersion: flowcontrol.apiserver.k8s.io/%s, kind: FlowSchema, metadata: {name: %s}, spec: {priorityLevelConfiguration: {name: global-default}}}`

// The API server is really 1.31, whose flowcontrol v1beta3 is gone in 1.32. Fitout has only the shipped RBAC. The cases run in turn.
func TestAPreflightOfARealCluster(t *testing.T) {
	env := kt.NewEnv(t, sandboxtest.OnVersion("1.31"))
	account, cluster := env.Account, env.Cluster
	env.Kubectl(t, "", "apply --validate=false -f ../../../../deploy/rbac")
	kt.Must(account.EKS.DeleteAccessEntry(t.Context(), &eks.DeleteAccessEntryInput{ClusterName: cluster.Name, PrincipalArn: &account.RoleARN}))(t)
	kt.Must(account.EKS.CreateAccessEntry(t.Context(), &eks.CreateAccessEntryInput{
		ClusterName: cluster.Name, PrincipalArn: &account.RoleARN, KubernetesGroups: []string{"fitout:read"},
	}))(t)
	check := func(t *testing.T, to string, options kind.UpgradeOptions) []plan.Finding {
		connected := env.Connect("fitout-check")
		asked := planner.Upgrade{Hop: plan.Hop{From: "1.31", To: to}, Options: options}
		asked.Cluster, asked.Input = planner.RegistrationOf(cluster), kind.Input{AWS: connected.Target(), Kube: connected}
		upgrade, _, err := asked.Run(t.Context(), nil)
		kt.Check(t, err)
		if text := fmt.Sprint(upgrade); strings.Contains(text, "hunter2") {
			t.Errorf("free-form text is in %s", text)
		}
		return lo.Map(upgrade.Findings, func(advice plan.Advice, _ int) plan.Finding { return advice.Finding })
	}
	chart := t.TempDir()
	kt.Check(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	kt.Check(t, os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: any, version: 1.0.0}"), 0o600))
	kt.Check(t, os.WriteFile(filepath.Join(chart, "templates", "a.yaml"), fmt.Appendf(nil, flowSchema, "{{.Values.api}}", "{{.Release.Name}}"), 0o600))
	helm := func(t *testing.T, api string) {
		kt.Must(account.Run(t, cluster, "", "helm", "upgrade", "--install", "web", chart, "--set", "password=hunter2,api="+api))(t)
	}

	t.Run("without the opt-in", func(t *testing.T) {
		bt.WantFindings(t, check(t, "1.32", kind.UpgradeOptions{}), "warning check_skipped", "outside kube-system", "deploy/rbac/opt-in/helm-releases.yaml")
	})
	t.Run("with it", func(t *testing.T) {
		env.Kubectl(t, "", "apply --validate=false -f ../../../../deploy/rbac/opt-in")
		kt.Eventually(t, func() string { return strings.Trim(fmt.Sprint(check(t, "1.32", kind.UpgradeOptions{})), "[]") })
	})
	t.Run("a manifest and two releases", func(t *testing.T) {
		env.Kubectl(t, fmt.Sprintf(flowSchema, "v1beta3", "by-hand"), "apply --validate=false -f -")
		helm(t, "v1beta3")
		// Helm's other driver keeps the same record in a ConfigMap.
		record := kt.Must(env.Admin.CoreV1().Secrets("default").Get(t.Context(), "sh.helm.release.v1.web.v1", metav1.GetOptions{}))(t)
		kt.Must(env.Admin.CoreV1().ConfigMaps("kube-public").Create(t.Context(), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: record.Name, Labels: record.Labels}, Data: map[string]string{"release": string(record.Data["release"])},
		}, metav1.CreateOptions{}))(t)
		bt.WantFindings(t, check(t, "1.32", kind.UpgradeOptions{}), "blocker removed_api_in_release, blocker removed_api_in_release, blocker removed_api_in_use",
			"release default/web", "the FlowSchema web in flowcontrol.apiserver.k8s.io/v1beta3", "release kube-public/web", "by-hand (by a client-side apply).")
	})
	t.Run("after the fixes, with a waiver", func(t *testing.T) {
		env.Kubectl(t, fmt.Sprintf(flowSchema, "v1", "by-hand"), "apply --validate=false -f -")
		helm(t, "v1")
		waivers := []plan.Waiver{{Code: "removed_api_in_release", Object: "kube-public/web"}, {Code: "removed_api_in_release", Object: "default/web"}}
		bt.WantFindings(t, check(t, "1.32", kind.UpgradeOptions{Waivers: waivers}),
			"warning removed_api_in_release, warning removed_api_in_use, info waiver_unused", "since it started", "removed_api_in_release for default/web")
	})
	t.Run("every later change at once", func(t *testing.T) {
		script := "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=a\n\n--a\nContent-Type: text/x-shellscript\n\necho --pod-infra-container-image=hunter2\n--a--\n"
		template := kt.Must(account.EC2.CreateLaunchTemplate(t.Context(), &ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: new("web"), LaunchTemplateData: &ec2types.RequestLaunchTemplateData{UserData: new(base64.StdEncoding.EncodeToString([]byte(script)))},
		}))(t).LaunchTemplate
		account.NodeGroup(t, cluster, "web", func(in *eks.CreateNodegroupInput) {
			in.LaunchTemplate = &ekstypes.LaunchTemplateSpecification{Id: template.LaunchTemplateId}
		})
		env.Kubectl(t, "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}], externalIPs: [192.0.2.1]}}", "apply --validate=false -f -")
		env.Kubectl(t, "", "create clusterrolebinding open --clusterrole=system:discovery --user=system:anonymous")
		found := check(t, "1.37", kind.UpgradeOptions{Images: map[string]string{"web": "ami-1", "wbe": "ami-1"}})
		bt.WantFindings(t, slices.DeleteFunc(found, func(finding plan.Finding) bool { return strings.HasPrefix(finding.Code, "removed_api") }),
			"blocker breaks_on_target, warning breaks_on_target, warning deprecated_on_target, warning image_unused",
			"the node group web (--pod-infra-container-image)", "more: ClusterRoleBinding/open.", "Service/default/web", `"wbe"`)
	})
}
