package preflight

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// upgradeOf has not moved the control plane yet.
func upgradeOf(t *testing.T, hop plan.Hop, objects ...any) *kind.Upgrade {
	in := bt.Input(t)
	in.Cluster.Version = &hop.From
	return &kind.Upgrade{Assessment: &kind.Assessment{Input: in}, Hop: hop, Workloads: func() (*workload.Snapshot, error) { return wt.Snapshot(objects...), nil }}
}

func findingsOf(u *kind.Upgrade) []plan.Finding {
	return lo.Map(u.Advice, func(advice plan.Advice, _ int) plan.Finding { return advice.Finding })
}

func listOf[Object any](fields string) func() ([]*Object, error) {
	return func() ([]*Object, error) { return []*Object{wt.Parse(*new(Object), fields)}, nil }
}

func TestWhatAVersionChanges(t *testing.T) {
	const blocker, warning, deprecated = "blocker breaks_on_target", "warning breaks_on_target", "warning deprecated_on_target"
	const named, anonymous = "metadata: {namespace: shop, name: web}, ", "subjects: [{kind: Group, name: 'system:unauthenticated'}]"
	node := func(info string) []any { return []any{wt.Node("old-1", "a", "status: {nodeInfo: {"+info+"}}")} }
	app := func(name, pod string) wt.App { return wt.App{Name: name, On: []string{"old-1"}, Pod: pod} }
	clones := app("web", "volumes: [{name: a, gitRepo: {repository: a}}]")
	shares := func(name, security string) wt.App {
		return app(name, "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}], securityContext: {"+security+"}")
	}
	for name, c := range map[string]struct {
		from, to                                  string
		objects                                   []any
		userData, proxy, service, policy, binding string
		unread                                    error
		waives, want, says                        string
	}{
		"nothing":                   {from: "1.30", to: "1.37", objects: append(node("osImage: Amazon Linux 2023.9, containerRuntimeVersion: 'containerd://2.1.4'"), app("web", ""))},
		"anonymous access":          {to: "1.32", binding: named + "kind: RoleBinding, " + anonymous, want: warning, says: "RoleBinding/shop/web"},
		"Kubernetes' own":           {to: "1.32", binding: "metadata: {labels: {kubernetes.io/bootstrapping: rbac-defaults}}, " + anonymous},
		"a break that is past":      {to: "1.33", binding: anonymous},
		"a lost flag":               {to: "1.35", userData: "flags:\n- --pod-infra-container-image=hunter2", want: blocker, says: "the node group web (--pod-infra-container-image)"},
		"one that is lost later":    {to: "1.34", userData: "--pod-infra-container-image=a"},
		"one that is waived":        {to: "1.35", userData: "--pod-infra-container-image a", waives: "kubelet-flags", want: warning, says: "has waived"},
		"one in a comment":          {to: "1.35", userData: "  # --pod-infra-container-image=a"},
		"one of cAdvisor":           {to: "1.37", userData: `--kubelet-extra-args "--boot_id_file=a"`, want: blocker, says: "(--boot-id-file)"},
		"flags that look like one":  {to: "1.37", userData: "bootstrap.sh --containerd-config-file a\ndockerd --containerd=a"},
		"user data that is unread":  {to: "1.37", unread: errors.New("odd"), want: "warning check_skipped"},
		"cgroup v1 by user data":    {to: "1.35", userData: `grubby --args="systemd.unified_cgroup_hierarchy=0"`, want: blocker, says: "the node group web"},
		"with the kubelet's leave":  {to: "1.35", userData: "systemd.unified_cgroup_hierarchy=0\nfailCgroupV1: false"},
		"cgroup v1 by the image":    {to: "1.35", objects: node("osImage: Amazon Linux 2"), want: warning, says: "old-1"},
		"Fargate's cgroup v1":       {to: "1.35", objects: []any{wt.Node("f", "a", "metadata: {labels: {eks.amazonaws.com/compute-type: fargate}}, status: {nodeInfo: {osImage: Amazon Linux 2}}")}},
		"containerd 1":              {to: "1.36", objects: node("containerRuntimeVersion: 'containerd://1.7.27'"), want: deprecated, says: "until Kubernetes 1.38"},
		"IPVS":                      {to: "1.36", proxy: "kind: a\nmode: \"ipvs\"", want: deprecated, says: "It still works"},
		"IPVS by a flag":            {to: "1.35", objects: []any{wt.App{Kind: workload.DaemonSet, Name: "proxy", Container: "command: [kube-proxy, --proxy-mode, ipvs]"}}, want: deprecated},
		"its unused section":        {to: "1.36", proxy: "ipvs:\n  scheduler: ''\nmode: iptables"},
		"gitRepo":                   {to: "1.36", objects: []any{clones}, want: blocker, says: "Deployment/shop/web"},
		"gitRepo with no replica":   {to: "1.36", objects: []any{wt.App{Name: "web", Pod: clones.Pod}}},
		"gitRepo on nodes that lag": {from: "1.36", to: "1.36", objects: append(node("kubeletVersion: v1.35.1-eks-1"), clones), want: blocker},
		"gitRepo, broken already":   {to: "1.37", objects: append(node("kubeletVersion: v1.36.1-eks-1"), clones)},
		"zeros in a pod's address":  {to: "1.36", objects: []any{app("web", "hostAliases: [{ip: 010.0.0.1}]")}, want: blocker},
		"host bits":                 {to: "1.36", policy: named + "spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.1/24}}]}]}", want: warning, says: "NetworkPolicy/shop/web"},
		"sound ranges":              {to: "1.36", service: "spec: {loadBalancerSourceRanges: [' 10.0.0.0/24', '2001:db8::/32']}"},
		"externalIPs":               {to: "1.37", service: named + "spec: {externalIPs: [10.0.0.1]}", want: deprecated, says: "Service/shop/web"},
		"two SELinux labels":        {to: "1.37", objects: []any{shares("a", "seLinuxOptions: {level: 's0:c1'}"), shares("b", "")}, want: warning, says: "shop/data"},
		"one that is not mounted":   {to: "1.37", objects: []any{shares("a", "seLinuxOptions: {level: 's0:c1'}, seLinuxChangePolicy: Recursive"), shares("b", "")}},
	} {
		t.Run(name, func(t *testing.T) {
			u := upgradeOf(t, plan.Hop{From: cmp.Or(c.from, eks.MinorAfter(c.to, -1)), To: c.to})
			u.Options.Waivers = []plan.Waiver{{Code: "breaks_on_target", Object: c.waives}}
			reportChanges(u, facts{
				cluster:  wt.Snapshot(c.objects...),
				userData: func() ([]userData, error) { return []userData{{"the node group web", c.userData}}, c.unread },
				proxyConfig: func() (*corev1.ConfigMap, error) {
					return &corev1.ConfigMap{Data: map[string]string{"config": c.proxy}}, nil
				},
				services: listOf[corev1.Service](c.service), policies: listOf[networkingv1.NetworkPolicy](c.policy), bindings: listOf[rbacv1.RoleBinding](c.binding),
			})
			bt.WantFindings(t, findingsOf(u), c.want, c.says)
			if text := fmt.Sprint(u.Advice); strings.Contains(text, "hunter2") {
				t.Errorf("user data is in %s", text)
			}
		})
	}
}

func TestAVersionThatIsTooNew(t *testing.T) {
	u := upgradeOf(t, plan.Hop{From: string(known.Newest), To: eks.MinorAfter(string(known.Newest), 1)})
	u.Workloads = func() (*workload.Snapshot, error) { return nil, errors.New("odd") }
	checkChanges(t.Context(), u)
	bt.WantFindings(t, findingsOf(u), "warning target_unknown, warning check_skipped", "up to "+string(known.Newest))
}

func TestControllers(t *testing.T) {
	const autoscaler, balancer = "registry.k8s.io/autoscaling/cluster-autoscaler", "mirror:5000/eks/aws-load-balancer-controller"
	const warning, blocker = "warning controller_unsupported", "blocker controller_unsupported"
	for name, c := range map[string]struct {
		image, args                  string
		idle, back, underway, waives bool
		want, says                   string
		waits                        bool
	}{
		"an autoscaler of today":      {image: autoscaler + ":v1.33.2", want: warning, says: "release of 1.34 after the control plane", waits: true},
		"at a gate":                   {image: autoscaler + "-arm64:v1.33.2@sha256:ab", underway: true, want: warning, waits: true},
		"once it has moved":           {image: autoscaler + ":v1.34.0", underway: true},
		"one that is ahead":           {image: autoscaler + ":v1.35.0", want: warning, waits: true},
		"with a waiver":               {image: autoscaler + ":v1.33.2", waives: true, want: warning, says: "does not wait"},
		"on the way back":             {image: autoscaler + ":v1.34.0", back: true, want: warning, says: "release of 1.33 before the control plane", waits: true},
		"an old one, on the way back": {image: autoscaler + ":v1.32.0", back: true},
		"one that is switched off":    {image: autoscaler + ":v1.30.0", idle: true},
		"one by its digest":           {image: autoscaler + "@sha256:ab", want: "warning check_skipped"},
		"one by its chart's version":  {image: autoscaler + ":9.43.0", want: "warning check_skipped"},
		"an unknown one, at a gate":   {image: autoscaler + ":latest", underway: true},
		"another autoscaler":          {image: "cpa/cluster-proportional-autoscaler:v1.8.9"},
		"a load balancer controller":  {image: balancer + ":v3.0.0"},
		"one of a build's number":     {image: balancer + ":1", want: "warning check_skipped"},
		"an old one":                  {image: balancer + ":v2.3.1", want: blocker, says: "up to Kubernetes 1.21"},
		"one without slices":          {image: balancer + ":v2.4.6", args: "--enable-endpoint-slices=false"},
		"one with slices":             {image: balancer + ":v2.4.6", args: "--enable-endpoint-slices", want: blocker, says: "2.4.7 or later"},
	} {
		t.Run(name, func(t *testing.T) {
			hop := plan.Hop{From: "1.33", To: "1.34"}
			app := wt.App{Name: "any", On: lo.Ternary(c.idle, nil, []string{"old-1"}), Container: fmt.Sprintf("image: %q, args: [%q]", c.image, c.args)}
			u := upgradeOf(t, lo.Ternary(c.back, hop.Back(), hop), app)
			u.Underway = c.underway
			if c.waives {
				u.Options.Waivers = []plan.Waiver{{Code: "controller_unsupported", Object: "Deployment/shop/any"}}
			}
			checkControllers(t.Context(), u)
			bt.WantFindings(t, findingsOf(u), c.want, c.says)
			bt.Equal(t, "whether the add-ons' stage waits", len(u.Waits) == 1 && u.Waits[0].Stage == plan.StageAddons, c.waits)
		})
	}
}
