package karpenterpool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestThePoolsImagesInAnUpgrade(t *testing.T) {
	const (
		own, old, next = "karpenter-pool/batch", "ami-00000033", "ami-00000034"
		byID           = "amiFamily: AL2023, amiSelectorTerms: [{id: " + old + "}]"
		byName         = "amiFamily: AL2023, amiSelectorTerms: [{name: golden-*}]"
	)
	alias := func(alias string) string { return "amiSelectorTerms: [{alias: " + alias + "}]" }
	for name, c := range map[string]struct {
		class, owner, has, given string
		adopt                    bool
		want                     []string
	}{
		"an alias that resolves": {class: alias("al2023@latest")},
		"a release that was never published": {
			class: alias("al2023@v20250101"), owner: own, want: []string{"blocker image_not_found", `"release_version":"v20251120"`},
		},
		"in the installation's own pool": {
			class: alias("al2023@v20250101"), owner: "karpenter/default", want: []string{"Set install.ami_alias of karpenter/default to al2023@v20251120"},
		},
		"Amazon Linux 2":             {class: alias("al2@latest"), owner: own, want: []string{"ends with 1.32", `"ami_family":"al2023"`}},
		"an image by name":           {class: byName, want: []string{"warning pool_image_awaited", "wait node_groups"}},
		"once its owner has changed": {class: byName, has: "1.34"},
		"a given one needs adopt":    {class: byID, given: "1.34", want: []string{"wait node_groups", `"adopt":true`}},
		"which takes two requests":   {class: byID, given: "1.34", adopt: true, want: []string{"request adopt", "request karpenter_nodes", next, "abort", old}},
		"one for another version":    {class: byID, owner: own, given: "1.33", want: []string{"blocker image_not_found", "is for Kubernetes 1.33"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := &kind.Upgrade{
				Assessment: &kind.Assessment{Input: buildtest.Input(t), Kind: Kind{}, KindName: "karpenter-pool"},
				Hop:        plan.Hop{From: "1.33", To: "1.34"}, Options: kind.UpgradeOptions{Adopt: c.adopt},
			}
			u.Owner.Enablement = ""
			var owner string
			if c.owner != "" {
				u.Specs, owner = map[string]json.RawMessage{"batch": []byte(`{"pool": "batch"}`)}, "fitout/installation: ins_1, fitout/cluster: clu_1, fitout/enablement: "+c.owner
			}
			f := upgradeFacts{aliases: map[karpenter.Alias]pools.AliasAtTarget{
				"al2023@latest": {Images: []karpenter.Image{{ID: next}}}, "al2023@v20250101": {Instead: "al2023@v20251120"}, "al2@latest": {Instead: "al2023@v20251120"},
			}}
			f.state = lo.Must(karpenter.StateOf(
				wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: batch, annotations: {`+owner+`}},
					spec: {template: {spec: {nodeClassRef: {name: c}}}}`),
				wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c}, spec: {`+c.class+`},
					status: {amis: [{id: `+old+`, name: eks-`+cmp.Or(c.has, "1.33")+`}]}`)))
			if c.given != "" {
				f.given = map[string]image{"batch": {name: next, own: &ec2types.Image{Name: new("eks-" + c.given)}}}
			}
			planUpgrade(u, f)
			var got strings.Builder
			for _, advice := range u.Advice {
				fmt.Fprintln(&got, advice.Severity, advice.Code, advice.Message, advice.Remedy, asJSON(advice.Request))
			}
			for _, request := range u.Requests {
				fmt.Fprintln(&got, "request", request.Stage, asJSON(request.Proposal))
			}
			for _, wait := range u.Waits {
				fmt.Fprintln(&got, "wait", wait.Stage)
			}
			for _, request := range u.Abort {
				fmt.Fprintln(&got, "abort", asJSON(request))
			}
			if len(c.want) == 0 && got.Len() > 0 || !lo.EveryBy(c.want, func(part string) bool { return strings.Contains(got.String(), part) }) {
				t.Errorf("got\n%swant %q", &got, c.want)
			}
		})
	}
}
