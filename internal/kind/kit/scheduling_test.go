package kit

import (
	"maps"
	"slices"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
)

const onWebNodes = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
	{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [web]}]}]}}}`

func TestScheduling(t *testing.T) {
	const tolerant = "tolerations: [{key: dedicated, operator: Exists}], "
	node := bt.Parse[corev1.Node](t, "{metadata: {labels: {pool: web}}, spec: {taints: [{key: dedicated, effect: NoSchedule}]}}")
	for name, c := range map[string]struct {
		fields, invalid string
		values          []string
		admits          bool
	}{
		"nothing":                {},
		"a toleration":           {fields: tolerant, values: []string{"tolerations"}, admits: true},
		"another pool":           {fields: tolerant + "node_selector: {pool: batch}", values: []string{"nodeSelector", "tolerations"}},
		"an affinity":            {fields: tolerant + onWebNodes, values: []string{"affinity", "tolerations"}, admits: true},
		"a misspelt affinity":    {fields: "affinity: {nodeAfinity: {}}", values: []string{"affinity"}, invalid: "/affinity"},
		"no label":               {fields: `node_selector: {"a b": c}`, values: []string{"nodeSelector"}, invalid: "/node_selector/a b"},
		"a toleration of no key": {fields: "tolerations: [{value: a}]", values: []string{"tolerations"}, invalid: "/tolerations"},
	} {
		t.Run(name, func(t *testing.T) {
			scheduling := bt.Parse[Scheduling](t, "{"+c.fields+"}")
			bt.Equal(t, "the invalid field", lo.FirstOrEmpty(scheduling.Validate()).Pointer, c.invalid)
			bt.Equal(t, "the values", slices.Sorted(maps.Keys(scheduling.Values())), c.values)
			bt.Equal(t, "whether it admits the node", scheduling.Admits(node), c.admits)
		})
	}
}

func TestRequiringAddsToRequiredTermsAlone(t *testing.T) {
	rule := corev1.NodeSelectorRequirement{Key: "karpenter.sh/nodepool", Operator: corev1.NodeSelectorOpDoesNotExist}
	bt.Contains(t, string(bt.Parse[Scheduling](t, "{"+onWebNodes+"}").Requiring(rule).Affinity), `"pool"`, rule.Key)
	bt.Equal(t, "no affinity", Scheduling{}.Requiring(rule).Affinity, nil)
}

func TestFargateProfileOf(t *testing.T) {
	for name, c := range map[string]struct {
		namespace string
		labels    map[string]string
		want      string
	}{
		"the namespace":       {"shop", nil, "serverless"},
		"another namespace":   {"bank", nil, ""},
		"wildcards":           {"sh?p*", map[string]string{"a*": "w?b"}, "serverless"},
		"another label value": {"*", map[string]string{"app": "db"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			compute := Compute{FargateProfiles: []ekstypes.FargateProfile{
				{FargateProfileName: new("serverless"), Selectors: []ekstypes.FargateProfileSelector{{Namespace: &c.namespace, Labels: c.labels}}},
			}}
			bt.Equal(t, "the profile", compute.FargateProfileOf("shop", map[string]string{"app": "web"}), c.want)
		})
	}
}
