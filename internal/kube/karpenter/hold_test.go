package karpenter_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
)

func liveObject(text string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	lo.Must0(yaml.Unmarshal([]byte(text), object))
	return object
}

func livePool(spec string) *unstructured.Unstructured {
	return liveObject(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: batch, uid: pool}, spec: {` + spec + `}}`)
}

// mergeInto is a JSON merge patch.
func mergeInto(object, patch map[string]any) {
	for name, value := range patch {
		switch part, isObject := value.(map[string]any); {
		case value == nil:
			delete(object, name)
		case isObject:
			own, _ := object[name].(map[string]any)
			own = lo.Assign(own)
			mergeInto(own, part)
			object[name] = own
		default:
			object[name] = value
		}
	}
}

// converge makes one edit at a time from a fresh look, as a run does that is killed after each.
func converge(t *testing.T, live *unstructured.Unstructured, next func(karpenter.State) []karpenter.Edit) {
	for range 3 {
		edits := next(lo.Must(karpenter.StateOf(live)))
		if len(edits) == 0 {
			return
		}
		var patch map[string]any
		lo.Must0(json.Unmarshal(lo.Must(json.Marshal(edits[0].Patch)), &patch))
		mergeInto(live.Object, patch)
	}
	t.Fatal("the edits do not end")
}

func TestAHoldOnAPoolIsLiftedExactly(t *testing.T) {
	const none = `{"nodes":"0","reasons":["Drifted"]}`
	for name, c := range map[string]struct{ own, held, edit, after string }{
		"no budgets":           {``, `[{"nodes":"10%"},` + none + `]`, ``, ``},
		"its own":              {`[{"nodes":"3"}]`, `[{"nodes":"3"},` + none + `]`, ``, `[{"nodes":"3"}]`},
		"one like the hold's":  {`[` + none + `]`, `[` + none + `,` + none + `]`, ``, `[` + none + `]`},
		"written over":         {`[{"nodes":"3"}]`, `[{"nodes":"3"},` + none + `]`, `[{"nodes":"5"}]`, `[{"nodes":"5"}]`},
		"edited around":        {`[{"nodes":"3"}]`, `[{"nodes":"3"},` + none + `]`, `[{"nodes":"5"},` + none + `]`, `[{"nodes":"5"}]`},
		"its own applied anew": {`[` + none + `]`, `[` + none + `,` + none + `]`, `[` + none + `]`, `[` + none + `]`},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(budgets string) *unstructured.Unstructured {
				return livePool("weight: 1" + lo.Ternary(budgets == "", "", ", disruption: {budgets: "+budgets+"}"))
			}
			live := with(c.own)
			want := func(when string, got *unstructured.Unstructured, budgets string) {
				if got, want := lo.Must(json.Marshal(got.Object["spec"])), lo.Must(json.Marshal(with(budgets).Object["spec"])); !slices.Equal(got, want) {
					t.Errorf("%s: got %s, want %s", when, got, want)
				}
			}
			converge(t, live, func(s karpenter.State) []karpenter.Edit { return s.StopDrift(s.Pools[0], nil, false) })
			converge(t, live, func(s karpenter.State) []karpenter.Edit { return s.AllowDrift(s.Pools[0], nil) })
			want("open", live, c.own)
			converge(t, live, func(s karpenter.State) []karpenter.Edit { return s.StopDrift(s.Pools[0], nil, true) })
			want("held", live, c.held)
			if c.edit != "" {
				live.Object["spec"] = with(c.edit).Object["spec"]
			}
			want("seen through", karpenter.Unheld(live), c.after)
			converge(t, live, func(s karpenter.State) []karpenter.Edit { return s.Lift(s.Pools[0]) })
			if want("lifted", live, c.after); karpenter.IsHeld(live) {
				t.Error("the annotation is left")
			}
		})
	}
}

func TestWhichImagesAreTheOnesToPin(t *testing.T) {
	const gpus, neurons = "{key: karpenter.k8s.aws/instance-gpu-count, operator: ", "{key: karpenter.k8s.aws/instance-accelerator-count, operator: "
	image := func(id, arch, gpu string) string {
		return `{id: ` + id + `, name: amazon-eks-node-1.33-v1, requirements: [{key: kubernetes.io/arch, operator: In, values: [` + arch + `]}, ` + gpus + gpu + `}]}`
	}
	class := liveObject(`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c, uid: class}, spec: {amiSelectorTerms: [{alias: al2023@latest}]},
		status: {amis: [` + image("nvidia", "amd64", "Exists") + `, ` + image("plain", "amd64", "DoesNotExist") + `, ` + image("arm", "arm64", "DoesNotExist") + `]}}`)
	in := func(label, operator, values string) string {
		return "{key: " + label + ", operator: " + operator + ", values: [" + values + "]}"
	}
	const category = karpenter.InstanceLabel + "category"
	for requirements, want := range map[string]string{
		in(category, "In", "c, m, r"):                                  "plain arm",
		in(category, "NotIn", "g, gr, p, inf, trn"):                    "plain arm",
		in(karpenter.InstanceLabel+"family", "In", "m5, c7g"):          "plain arm",
		gpus + "DoesNotExist}, " + neurons + "DoesNotExist}":           "plain arm",
		in("node.kubernetes.io/instance-type", "In", "g5.xlarge"):      "nvidia",
		in(karpenter.InstanceLabel+"gpu-manufacturer", "In", "nvidia"): "nvidia",
		in(category, "In", "m, g"):                                     "",
		in("kubernetes.io/arch", "In", "amd64"):                        "",
	} {
		state := lo.Must(karpenter.StateOf(class, livePool(`template: {spec: {nodeClassRef: {name: c}, requirements: [`+requirements+`]}}`)))
		var got []string
		if state.WhyUnpinnable(state.Classes[0]) == "" {
			got = lo.Must(state.ReadPins(t.Context(), cloud.Target{}, state.Classes[0], "1.33"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", requirements, got, want)
		}
	}
}

func TestAPoolThatLeavesAcceleratorsOpenIsPinnedWhereNoneIsUsed(t *testing.T) {
	const gpus = "{key: karpenter.k8s.aws/instance-gpu-count, operator: Exists}"
	for name, c := range map[string]struct {
		family, requirements, labels string
		noPlugin                     bool
		want                         string
	}{
		"no plugin":                {"al2023", "", "", true, "plain"},
		"a plugin":                 {"al2023", "", "", false, ""},
		"a node with a GPU":        {"al2023", "", `karpenter.k8s.aws/instance-gpu-count: "1"`, true, ""},
		"the image has the plugin": {"bottlerocket", "", "", true, ""},
		"only GPUs":                {"al2023", gpus, "", true, "nvidia"},
		"Windows has one image":    {"windows2022", gpus, "", false, "plain"},
	} {
		state := lo.Must(karpenter.StateOf(
			liveObject(`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c, uid: class}, spec: {amiSelectorTerms: [{alias: `+c.family+`@latest}]},
				status: {amis: [{id: nvidia, name: eks-1.33, requirements: [`+gpus+`]}, {id: plain, name: eks-1.33}]}}`),
			livePool(`template: {spec: {nodeClassRef: {name: c}, requirements: [`+c.requirements+`]}}`),
			liveObject(`{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {labels: {`+c.labels+`}}, spec: {nodeClassRef: {name: c}}}`)))
		var got []string
		if state.NoDevicePlugin = c.noPlugin; state.WhyUnpinnable(state.Classes[0]) == "" {
			got = lo.Must(state.ReadPins(t.Context(), cloud.Target{}, state.Classes[0], "1.33"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheEndOfAPinLeavesWhatItsOwnerWrote(t *testing.T) {
	for terms, want := range map[string]string{
		`[{alias: al2023@v2}]`: `{"amiSelectorTerms":[{"alias":"al2023@v2"}]}`,
		`[{id: own}]`:          `{"amiFamily":"AL2023","amiSelectorTerms":[{"id":"own"}]}`,
	} {
		live := liveObject(`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c, uid: class}, spec: {amiSelectorTerms: [{alias: al2023@v1}]}}`)
		converge(t, live, func(s karpenter.State) []karpenter.Edit { return s.Pin(s.Classes[0], "1.33", []string{"pinned"}) })
		mergeInto(live.Object, liveObject(`{kind: EC2NodeClass, spec: {amiSelectorTerms: `+terms+`}}`).Object)
		converge(t, live, func(s karpenter.State) []karpenter.Edit { return s.Lift(s.Classes[0]) })
		if got := string(lo.Must(json.Marshal(live.Object["spec"]))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestVersionInName(t *testing.T) {
	for name, want := range map[string]string{
		"amazon-eks-node-al2023-x86_64-standard-1.33-v20251120":          "1.33",
		"bottlerocket-aws-k8s-1.34-nvidia-x86_64-v1.50.0-80378023":       "1.34",
		"Windows_Server-2022-English-Core-EKS_Optimized-1.32-2025.11.14": "1.32",
		"ubuntu-eks/k8s_1.31/images/hvm-ssd/ubuntu-jammy-22.04-amd64":    "1.31",
		"golden-1.42": "",
		"eks-21.33":   "",
	} {
		if got := karpenter.VersionInName(name); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
