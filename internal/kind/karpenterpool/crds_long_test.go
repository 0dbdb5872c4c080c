//go:build long

package karpenterpool

import (
	"strings"
	"testing"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

func TestLongTheRealDefinitionsAcceptWhatItMakes(t *testing.T) {
	everyLabel := lo.Map(awsLabels[:20], func(name string, _ int) string { return "{key: karpenter.k8s.aws/" + name + ", operator: Exists}" })
	for version := range kt.KarpenterReleases {
		t.Run(version, func(t *testing.T) {
			env := kt.NewEnv(t)
			env.InstallKarpenterDefinitions(t, version)
			cluster := env.Connect("test")
			// try goes by a spec that may not be valid, and gives the first refusal.
			try := func(fields string) error {
				p, f := newWorld(t).facts("")
				p.spec = parseSpec(kt.Must(yaml.YAMLToJSON([]byte("{pool: batch, " + fields + "}")))(t))
				f.family, f.role.profile = lo.CoalesceOrEmpty(p.spec.Family, f.family), p.spec.InstanceProfile
				f.image.name = lo.CoalesceOrEmpty(p.spec.ImageID, f.family+"@v1")
				d := kt.Must(newDesign(p.newBuilder(), p, f))(t)
				if _, err := cluster.DryRunCreate(t.Context(), d.class); err != nil {
					return err
				}
				_, err := cluster.DryRunCreate(t.Context(), d.pool)
				return err
			}
			for _, fields := range []string{
				"", fullSpec, "gpu: true, ami_family: bottlerocket, disk: {size_gib: 1}", "instance_types: [m7i-flex.large], instance_profile: nodes",
				"ami_family: windows2022, image_id: ami-12345678", "ami_family: custom, image_id: ami-12345678, user_data: a", "ami_family: al2, cpu_limit: 0",
				"disk: {kms_key_arn: 'arn:aws:kms:us-west-2:123456789012:key/a'}, expire_after: Never, consolidate_after: 1h30m",
				`disruption_budgets: [{nodes: "3", schedule: "@weekly", duration: 90m, reasons: [Empty, Underutilized]}]`,
				"labels: {node-restriction.kubernetes.io/team: a, b: ''}, requirements: [{key: topology.k8s.aws/zone-id, operator: NotIn, values: [a]}]",
				"requirements: [" + strings.Join(lo.Without(everyLabel, everyLabel[8]), ", ") + "]",
			} {
				buildtest.Spec(t, Kind{}, "{pool: batch, "+fields+"}")
				if err := try(fields); err != nil {
					t.Errorf("%s is refused: %v", fields, err)
				}
			}
			// These show that the definitions' CEL rules are in force.
			for _, fields := range []string{
				`labels: {karpenter.sh/nodepool: a}`, `tags: {kubernetes.io/cluster/orders: owned}`, `requirements: [{key: karpenter.k8s.aws/cpus, operator: Exists}]`,
				`requirements: [{key: a, operator: In, values: [b], min_values: 2}]`, `disruption_budgets: [{nodes: "0", schedule: "@daily"}]`,
			} {
				if err := try(fields); !kube.IsInvalid(err) || refusedSpecs[fields] == "" {
					t.Errorf("%s gives %v, and Fitout refuses it at %q", fields, err, refusedSpecs[fields])
				}
			}

			// Their defaults leave nothing to write, and the hold of a removal is accepted.
			p, f := newWorld(t).facts("")
			d, claim := kt.Must(newDesign(p.newBuilder(), p, f))(t), plan.Claim{Owner: p.Owner}
			for _, resource := range []plan.Resource{
				kuberesource.Object{Kube: cluster, Manifest: d.class}, kuberesource.Object{Kube: cluster, Manifest: d.pool},
				kuberesource.PoolHold{Kube: cluster, Pool: "batch", Held: true}, kuberesource.PoolHold{Kube: cluster, Pool: "batch"},
			} {
				kt.Must(kt.Must(resource.Observe(t.Context(), claim))(t).Writes[0].Do(t.Context()))(t)
				buildtest.Equal(t, "the writes left", len(kt.Must(resource.Observe(t.Context(), claim))(t).Writes), 0)
			}
		})
	}
}

func TestLongTheRealDefinitionsAcceptTheHoldAndItsEnd(t *testing.T) {
	for version := range kt.KarpenterReleases {
		t.Run(version, func(t *testing.T) {
			env := kt.NewEnv(t)
			env.InstallKarpenterDefinitions(t, version)
			cluster := env.Connect("test")
			for name, own := range map[string][2]string{
				"plain":        {"amiSelectorTerms: [{alias: al2023@latest}]", ""},
				"custom":       {"amiFamily: Custom, amiSelectorTerms: [{alias: al2023@v20251120}]", "disruption: {consolidateAfter: 1m}"},
				"bottlerocket": {"amiSelectorTerms: [{alias: bottlerocket@latest}]", `disruption: {consolidateAfter: 1m, budgets: [{nodes: "0", schedule: "@daily", duration: 1h}]}`},
				"windows":      {"amiSelectorTerms: [{alias: windows2022@latest}]", "disruption: {consolidateAfter: Never, budgets: []}"},
			} {
				env.Kubectl(t, `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: `+name+`}, spec: {role: nodes,
					subnetSelectorTerms: [{tags: {a: b}}], securityGroupSelectorTerms: [{id: sg-1}], `+own[0]+`}}`, "apply --server-side --filename -")
				env.Kubectl(t, `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: `+name+`}, spec: {template: {spec: {requirements: [],
					nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: `+name+`}}}, `+own[1]+`}}`, "apply --server-side --filename -")
			}
			settings := func() string {
				return env.Kubectl(t, "", "get nodepools,ec2nodeclasses --show-managed-fields --output jsonpath={..spec}{..annotations}{..manager}{..fieldsV1}")
			}
			// Each edit is made from a fresh look, as by a run that is killed after every write.
			converge := func(edits func(karpenter.State, *karpenter.NodePool) []karpenter.Edit) {
				for range 30 {
					s := kt.Must(karpenter.Read(t.Context(), cluster))(t)
					left := lo.FlatMap(s.Pools, func(pool *karpenter.NodePool, _ int) []karpenter.Edit { return edits(s, pool) })
					if len(left) == 0 {
						return
					}
					kt.Must(left[0].Write(cluster).Do(t.Context()))(t)
				}
				t.Fatal("the edits do not end")
			}
			before := settings()
			converge(func(s karpenter.State, pool *karpenter.NodePool) []karpenter.Edit {
				kt.Must(cluster.DryRunCreate(t.Context(), kt.Must(manifest.From(karpenter.Canary(s.ClassOf(pool))))(t)))(t)
				return append(s.StopDrift(pool, nil, false), s.Pin(s.ClassOf(pool), "1.33", []string{"ami-1", "ami-2"})...)
			})
			kt.WantText(t, settings(), `"amiFamily":"Windows2022"`, `[{"nodes":"10%"},{"nodes":"0","reasons":["Drifted"]}]`)
			converge(func(s karpenter.State, pool *karpenter.NodePool) []karpenter.Edit {
				return append(s.Lift(s.ClassOf(pool)), s.Lift(pool)...)
			})
			buildtest.Equal(t, "the settings", settings(), before)
		})
	}
}
