package controlplane

import (
	"fmt"
	"strings"
	"testing"
	"time"

	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

type (
	edit  = func(*facts)
	edits = []edit
)

const day = 24 * time.Hour

var (
	up   = plan.Hop{From: "1.34", To: "1.35"}
	back = up.Back()
)

// sound is a cluster on 1.34, which is in extended support, with nothing in its way.
func sound(t *testing.T, changes edits) *facts {
	f := &facts{now: wt.Now, insights: insights{read: true}, freeAddresses: map[string]int32{"subnet-a": 5, "subnet-b": 200}}
	f.Cluster = buildtest.Input(t).Cluster
	f.Versions = eks.KubernetesVersions{
		{Name: "1.33", Status: ekstypes.VersionStatusExtendedSupport}, {Name: "1.34", Status: ekstypes.VersionStatusExtendedSupport},
		{Name: "1.35", Status: ekstypes.VersionStatusStandardSupport},
	}
	f.nodes.groups = []*ekstypes.Nodegroup{{NodegroupName: new("managed"), Version: new("1.34")}}
	f.nodes.pools = []string{"general"}
	for _, change := range append(edits{says("Cluster health issues", "PASSING")}, changes...) {
		change(f)
	}
	return f
}

func says(name string, status ekstypes.InsightStatusValue, details ...func(*insight)) edit {
	return func(f *facts) {
		i := insight{ekstypes.Insight{Name: &name, InsightStatus: &ekstypes.InsightStatus{Status: status}}}
		for _, detail := range details {
			detail(&i)
		}
		f.insights.items = append(f.insights.items, i)
	}
}

// node takes its source from the start of its name.
func node(name, kubelet string) edit {
	labels := map[string]string{
		"fargate": computeTypeLabel + ": fargate", "hybrid": computeTypeLabel + ": hybrid", "auto": computeTypeLabel + ": auto, karpenter.sh/nodepool: system",
		"karpenter": "karpenter.sh/nodepool: general", "stray": "karpenter.sh/nodepool: deleted",
	}[strings.Split(name, "-")[0]]
	return func(f *facts) {
		f.nodes.all = append(f.nodes.all, wt.Node(name, "a", fmt.Sprintf("metadata: {labels: {%s}}, status: {nodeInfo: {kubeletVersion: v%s.2-eks-1}}", labels, kubelet)))
	}
}

func moved(version string, ago time.Duration, as ekstypes.UpdateType, status ekstypes.UpdateStatus) edit {
	return func(f *facts) {
		f.Updates = append(f.Updates, eks.ClusterUpdate{Update: ekstypes.Update{
			Id: new("u1"), Type: as, Status: status, CreatedAt: new(f.now.Add(-ago)), Params: []ekstypes.UpdateParam{{Type: ekstypes.UpdateParamTypeVersion, Value: &version}},
		}})
		if status == ekstypes.UpdateStatusSuccessful {
			f.Cluster.Version = &version
		}
	}
}

func upgraded(version string, ago time.Duration) edit {
	return moved(version, ago, ekstypes.UpdateTypeVersionUpdate, ekstypes.UpdateStatusSuccessful)
}

func addonInsight(fit addonFit) edit {
	return func(f *facts) {
		f.addonFits = map[string]addonFit{"coredns": fit}
		says("EKS add-on version compatibility", "ERROR", func(i *insight) {
			i.Resources = []ekstypes.InsightResourceDetail{{Arn: new("arn:aws:eks:us-west-2:123456789012:addon/orders/coredns/1a")}}
		})(f)
	}
}

func standardPolicy(f *facts) {
	f.Cluster.UpgradePolicy = &ekstypes.UpgradePolicyResponse{SupportType: ekstypes.SupportTypeStandard}
}

func issue(code ekstypes.ClusterIssueCode, resources ...string) edit {
	return func(f *facts) {
		f.Cluster.Health = &ekstypes.ClusterHealth{Issues: []ekstypes.ClusterIssue{{Code: code, ResourceIds: resources}}}
	}
}

func TestWhatIsLeftOfAHop(t *testing.T) {
	const (
		upwards  = `{"version":"1.35"}`
		unforced = `{"rollback":true,"version":"1.34"}`
		forced   = `{"force":true,"rollback":true,"version":"1.34"}`
		open     = "info rollback_open"
		costs    = "info rollback_open, warning rollback_costs"
	)
	yesterday := upgraded("1.35", day)
	lostSubnet := func(f *facts) { f.broken = []brokenPart{{"subnet", "subnet-c", "does not exist", "Replace it."}} }
	removedAPI := says("Deprecated APIs", "ERROR", func(i *insight) {
		i.CategorySpecificSummary = &ekstypes.InsightCategorySpecificSummary{DeprecationDetails: []ekstypes.DeprecationDetail{{
			Usage: new("/apis/old"), ClientStats: []ekstypes.ClientStat{{UserAgent: new("argocd"), NumberOfRequestsLast30Days: 3, LastRequestTime: new(wt.Now)}},
		}}}
	})
	stale := func(f *facts) { f.insights.stale = "x" }
	unchecked := func(f *facts) { f.skipped = []plan.Finding{plan.Skipped("", "the cluster's KMS key", "denied")} }
	waive := func(object string) []plan.Waiver {
		return []plan.Waiver{{Code: insightError, Object: object, Reason: "ok"}}
	}

	for name, test := range map[string]struct {
		hop                   plan.Hop
		edits                 edits
		waivers               []plan.Waiver
		findings, text        string
		request, waits        string
		noAbort, needsReasons bool
	}{
		"sound":                 {hop: up, findings: open, text: "$365", request: upwards},
		"few addresses":         {hop: up, edits: edits{func(f *facts) { f.freeAddresses["subnet-a"] = 4 }}, findings: open + ", blocker subnet_full", text: "4 in subnet-a, 200 in subnet-b", request: upwards},
		"a lost subnet":         {hop: up, edits: edits{lostSubnet}, findings: open + ", blocker cluster_unhealthy", text: "subnet-c does not exist", request: upwards},
		"that EKS reports":      {hop: up, edits: edits{lostSubnet, issue("Ec2SubnetNotFound", "subnet-c")}, findings: open + ", blocker cluster_unhealthy", text: "Ec2SubnetNotFound", request: upwards},
		"one fault, told once":  {hop: up, edits: edits{issue("KmsKeyDisabled"), says("Cluster health issues", "ERROR")}, findings: open + ", blocker cluster_unhealthy", request: upwards},
		"addresses freed since": {hop: up, edits: edits{issue("InsufficientFreeAddresses")}, findings: open, request: upwards},
		"an old version":        {hop: up, edits: edits{issue("UnsupportedVersion")}, findings: open, request: upwards},
		"a missing alarm": {hop: up, edits: edits{func(f *facts) {
			f.alarms = []cloudwatch.Alarm{{Name: "a"}, {Name: "b", State: watchtypes.StateValueOk}}
		}}, findings: open + ", blocker alarm_not_found", request: upwards},
		"no opt-in":         {hop: up, edits: edits{func(f *facts) { f.roleWithoutOptIn = "fitout-write" }}, findings: open + ", warning upgrades_not_allowed", request: upwards},
		"a removed API":     {hop: up, edits: edits{removedAPI}, findings: open + ", blocker insight_error", text: `"argocd" (3 requests, the last on 2026-01-01 at 12:00 UTC)`, request: upwards},
		"no insights":       {hop: up, edits: edits{func(f *facts) { f.insights.items = nil }}, findings: open + ", warning insights_missing", request: upwards},
		"stale insights":    {hop: up, edits: edits{stale}, findings: open + ", warning insights_stale", request: upwards},
		"an unknown":        {hop: up, edits: edits{says("New check", "UNKNOWN")}, findings: open + ", warning insight_unknown", request: upwards},
		"a later version's": {hop: up, edits: edits{says("x", "ERROR", func(i *insight) { i.KubernetesVersion = new("1.36") })}, findings: open + ", info insight_warning", request: upwards},
		"a waived insight": {
			hop: up, edits: edits{removedAPI}, waivers: append(waive("Deprecated APIs"), plan.Waiver{Code: "no_room", Object: "x", Reason: "ok"}), findings: open + ", warning insight_error",
			request: `{"version":"1.35","waivers":[{"code":"insight_error","object":"Deprecated APIs","reason":"ok"}]}`,
		},

		"skew that a catch-up ends":     {hop: up, edits: edits{node("managed-1", "1.31"), says("Kubelet version skew", "ERROR")}, findings: open + ", info insight_deferred", request: upwards},
		"skew that nothing explains":    {hop: up, edits: edits{node("managed-1", "1.34"), says("Kubelet version skew", "ERROR")}, findings: open + ", blocker insight_error", request: upwards},
		"an old kube-proxy":             {hop: up, edits: edits{func(f *facts) { f.kubeProxies = []string{"v1.31.0-eksbuild.2"} }, says("kube-proxy version skew", "ERROR")}, findings: open + ", info insight_deferred", request: upwards},
		"an add-on that moves":          {hop: up, edits: edits{addonInsight(addonFit{hasVersionForTarget: true})}, findings: open + ", info insight_deferred", request: upwards},
		"an add-on that cannot":         {hop: up, edits: edits{addonInsight(addonFit{})}, findings: open + ", blocker insight_error", request: upwards},
		"AL2 in a group":                {hop: up, edits: edits{func(f *facts) { f.nodes.groups[0].AmiType = ekstypes.AMITypesAl2X8664 }, says("Amazon Linux 2 compatibility", "ERROR")}, findings: open + ", blocker insight_error", request: upwards},
		"an add-on that cannot, stale":  {hop: up, edits: edits{stale, addonInsight(addonFit{})}, findings: open + ", warning insights_stale, blocker insight_error", request: upwards},
		"beside a check that failed":    {hop: up, edits: edits{unchecked, addonInsight(addonFit{})}, findings: open + ", blocker insight_error", request: upwards},
		"an add-on that has moved":      {hop: up, edits: edits{stale, addonInsight(addonFit{suitsTarget: true})}, findings: open + ", warning insights_stale, info insight_deferred", request: upwards},
		"self-managed nodes":            {hop: up, edits: edits{node("own-1", "1.32"), node("karpenter-1", "1.34")}, findings: open + ", warning nodes_not_managed", request: upwards, waits: "node_groups self-managed"},
		"hybrid nodes past the skew":    {hop: up, edits: edits{node("hybrid-1", "1.31")}, findings: open + ", warning nodes_not_managed, blocker version_skew", text: "hybrid-1 (1.31)", request: upwards, waits: "node_groups hybrid"},
		"a node whose pool is gone":     {hop: up, edits: edits{yesterday, node("stray-1", "1.34")}, findings: "warning nodes_not_managed", waits: "node_groups self-managed"},
		"Auto Mode's nodes follow":      {hop: up, edits: edits{yesterday, node("auto-1", "1.34")}, findings: "warning nodes_not_managed", waits: "karpenter_nodes auto-mode"},
		"done":                          {hop: up, edits: edits{yesterday, node("own-1", "1.35")}},
		"its update still runs":         {hop: up, edits: edits{moved("1.35", 0, ekstypes.UpdateTypeVersionUpdate, ekstypes.UpdateStatusInProgress)}, request: upwards},
		"only the nodes lag":            {hop: plan.Hop{From: "1.34", To: "1.34"}, edits: edits{node("own-1", "1.30")}, findings: "warning nodes_not_managed", waits: "node_groups self-managed", noAbort: true},
		"the cluster has moved on":      {hop: up, edits: edits{upgraded("1.36", day)}, findings: "blocker cluster_version_changed", noAbort: true},
		"a second hop":                  {hop: up, edits: edits{upgraded("1.34", day)}, findings: open + ", warning gives_up_rollback", text: "2026-01-07 at 12:00", request: upwards},
		"a second hop, a week on":       {hop: up, edits: edits{upgraded("1.34", 8*day)}, findings: open, request: upwards},
		"the policy STANDARD":           {hop: up, edits: edits{standardPolicy}, findings: "warning no_rollback", text: "supportType=EXTENDED", request: upwards, noAbort: true, needsReasons: true},
		"from an unsupported version":   {hop: up, edits: edits{func(f *facts) { f.Versions[1].Status = ekstypes.VersionStatusUnsupported }}, findings: "warning no_rollback", request: upwards, noAbort: true, needsReasons: true},
		"the window has closed":         {hop: up, edits: edits{upgraded("1.35", 8*day)}, findings: "warning no_rollback", noAbort: true, needsReasons: true},
		"back":                          {hop: back, edits: edits{yesterday, node("managed-1", "1.35"), says("Kubelet version rollback compatibility", "ERROR")}, findings: costs + ", info insight_deferred", text: "2026-01-07 at 12:00", request: unforced},
		"back while the upgrade runs":   {hop: back, edits: edits{moved("1.35", 0, ekstypes.UpdateTypeVersionUpdate, ekstypes.UpdateStatusInProgress)}, findings: costs + ", info cluster_updating", request: unforced},
		"back before the move":          {hop: back},
		"back before support ends":      {hop: back, edits: edits{yesterday, func(f *facts) { f.Versions[1].ExtendedEndsAt = wt.Now.Add(day) }}, findings: costs, text: "2026-01-02", request: unforced},
		"back too late":                 {hop: back, edits: edits{upgraded("1.35", 8*day)}, findings: "blocker no_rollback", text: "ended on 2025-12-31", request: unforced},
		"back from where it was made":   {hop: back, edits: edits{func(f *facts) { f.Cluster.Version = new("1.35") }}, findings: "blocker no_rollback", text: "created at 1.35", request: unforced},
		"back twice":                    {hop: back, edits: edits{moved("1.35", day, ekstypes.UpdateTypeVersionRollback, ekstypes.UpdateStatusSuccessful)}, findings: "blocker no_rollback", request: unforced},
		"back under STANDARD":           {hop: back, edits: edits{yesterday, standardPolicy}, findings: "blocker no_rollback", request: unforced},
		"back with an unknown":          {hop: back, edits: edits{yesterday, says("API usage", "UNKNOWN")}, findings: costs + ", blocker insight_error", request: unforced},
		"back with the way up's waiver": {hop: back, edits: edits{yesterday}, waivers: waive("Deprecated APIs"), findings: costs, request: unforced},
		"back with old Fargate pods":    {hop: back, edits: edits{yesterday, node("fargate-1", "1.34"), node("karpenter-1", "1.35")}, findings: costs, request: unforced},
		"back with new Fargate pods":    {hop: back, edits: edits{yesterday, node("fargate-1", "1.35")}, findings: costs + ", warning rollback_forced", text: "fargate-1", request: forced},
		"back with Karpenter unpinned":  {hop: back, edits: edits{yesterday, node("karpenter-1", "1.35"), func(f *facts) { f.nodes.cannotGoFirst = []string{"karpenter-1"} }}, findings: costs + ", warning rollback_forced", request: forced},
		"back with self-managed nodes":  {hop: back, edits: edits{yesterday, node("own-1", "1.35"), node("own-2", "1.33")}, findings: costs + ", warning nodes_not_managed", text: "1 self-managed node", request: unforced, waits: "node_groups self-managed"},
		"back in Auto Mode": {
			hop: back, edits: edits{yesterday, node("auto-1", "1.35"), func(f *facts) { f.Cluster.ComputeConfig = &ekstypes.ComputeConfigResponse{Enabled: new(true)} }},
			findings: costs + ", warning auto_mode, warning nodes_not_managed", request: unforced, waits: "fargate auto-mode",
		},
		"back with a waived insight": {
			hop: back, edits: edits{yesterday, says("API usage", "ERROR")}, waivers: waive("API usage"), findings: costs + ", warning insight_error, warning rollback_forced",
			request: `{"force":true,"rollback":true,"version":"1.34","waivers":[{"code":"insight_error","object":"API usage","reason":"ok"}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := &kind.Upgrade{Assessment: &kind.Assessment{Input: buildtest.Input(t), Kind: Kind{}}, Hop: test.hop, Options: kind.UpgradeOptions{Waivers: test.waivers}}
			planUpgrade(u, sound(t, test.edits))
			findings := lo.Map(u.Advice, func(advice plan.Advice, _ int) plan.Finding { return advice.Finding })
			buildtest.WantFindings(t, findings, test.findings, test.text)
			buildtest.Equal(t, "those without a remedy", lo.CountBy(findings, func(finding plan.Finding) bool { return finding.Remedy == "" }), 0)
			buildtest.Equal(t, "the request", string(lo.FirstOrEmpty(u.Requests).Spec), test.request)
			buildtest.Equal(t, "the abort", string(lo.FirstOrEmpty(u.Abort).Spec), lo.Ternary(test.noAbort || test.hop.Rollback, "", unforced))
			waits := lo.Map(u.Waits, func(wait plan.StageWait, _ int) string { return fmt.Sprint(wait.Stage, " ", wait.Object) })
			buildtest.Equal(t, "the waits", strings.Join(waits, ", "), test.waits)
			buildtest.Equal(t, "that it says why there is no rollback", len(u.RollbackNeeds) > 0, test.needsReasons)
			buildtest.Equal(t, "that it is irreversible", plan.Plan{Findings: findings}.Effects().Has(plan.Irreversible), test.needsReasons)
		})
	}
}

func TestWhatStopsTheCall(t *testing.T) {
	upwards, unforced, forced := spec{Version: "1.35"}, spec{Version: "1.34", Rollback: true}, spec{Version: "1.34", Rollback: true, Force: true}
	yesterday, newKubelets := upgraded("1.35", day), says("Kubelet version rollback compatibility", "ERROR")
	for name, test := range map[string]struct {
		spec            spec
		edits           edits
		approved        edits
		blockers, fails string
	}{
		"nothing":                     {spec: upwards, edits: edits{node("managed-1", "1.32")}},
		"a kubelet past the skew":     {spec: upwards, edits: edits{node("fargate-1", "1.31")}, blockers: "blocker version_skew"},
		"a group with no node":        {spec: upwards, edits: edits{func(f *facts) { f.nodes.groups[0].Version = new("1.31") }}, blockers: "blocker version_skew"},
		"kube-proxy":                  {spec: upwards, edits: edits{func(f *facts) { f.kubeProxies = []string{"v1.31.2-minimal-eksbuild.1"} }}, blockers: "blocker version_skew"},
		"a deferred insight stays":    {spec: upwards, edits: edits{addonInsight(addonFit{hasVersionForTarget: true, hasVersionForBoth: true})}, fails: "EKS add-on version compatibility"},
		"an add-on that moves later":  {spec: upwards, edits: edits{addonInsight(addonFit{hasVersionForTarget: true})}},
		"a doubt that is new":         {spec: upwards, edits: edits{says("a", "UNKNOWN")}, approved: edits{says("b", "UNKNOWN")}, blockers: "blocker insight_unknown"},
		"a doubt that was approved":   {spec: upwards, edits: edits{says("a", "UNKNOWN")}, approved: edits{says("a", "UNKNOWN")}},
		"back, with a newer kubelet":  {spec: unforced, edits: edits{yesterday, node("fargate-1", "1.35")}, blockers: "blocker version_skew"},
		"force is for that":           {spec: forced, edits: edits{yesterday, node("fargate-1", "1.35"), newKubelets}},
		"and not for a managed node":  {spec: forced, edits: edits{yesterday, node("managed-1", "1.35"), newKubelets}, blockers: "blocker version_skew"},
		"nor for any other insight":   {spec: forced, edits: edits{yesterday, says("API usage", "ERROR")}, fails: "API usage"},
		"nor for a window that ended": {spec: forced, edits: edits{upgraded("1.35", 8*day)}, blockers: "blocker no_rollback"},
		"Auto Mode's nodes":           {spec: unforced, edits: edits{yesterday, node("auto-1", "1.35")}},
		"a node that has been ended": {spec: unforced, edits: edits{yesterday, node("managed-1", "1.35"), func(f *facts) {
			f.nodes.all[0].Spec.Unschedulable, f.nodes.all[0].Status.Conditions = true, nil
		}}},
	} {
		t.Run(name, func(t *testing.T) {
			approved := lo.Must(build(buildtest.Input(t), test.spec, eks.ClusterVersion{Version: test.spec.Version, Rollback: test.spec.Rollback}, sound(t, test.approved)))
			seen := sound(t, test.edits).judgeCall(test.spec, approved.Pins)
			buildtest.WantFindings(t, seen.Findings, test.blockers)
			buildtest.Equal(t, "that it fails", seen.Wait.Halt == plan.Fail, test.fails != "")
			buildtest.Contains(t, seen.Wait.Reason, test.fails)
		})
	}
}

func TestThePlanGivesTheEditForWhateverDeclaresTheVersion(t *testing.T) {
	for tag, want := range map[string][]string{
		"team":                          {"If Terraform", "`cluster_version`", "`metadata.version`", "AWS::EKS::Cluster"},
		"terraform-aws-modules":         {"Terraform manages", "still says 1.34", "roll the cluster back", "`kubernetes_version`", `"1.35"`},
		"alpha.eksctl.io/cluster-name":  {"eksctl has made", "`metadata.version`"},
		"aws:cloudformation:stack-name": {"CloudFormation manages", "AWS::EKS::Cluster"},
	} {
		in := buildtest.Input(t)
		in.Cluster.Tags = map[string]string{tag: "x"}
		buildtest.WantFindings(t, []plan.Finding{warnOfDeclaredVersion(in, up)}, "warning version_declared_elsewhere", want...)
	}
}
