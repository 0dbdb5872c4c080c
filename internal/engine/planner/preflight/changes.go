package preflight

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// change is something other than an API that a version breaks or deprecates. See known.yaml.
type change struct {
	Since                        kit.Version
	Sign                         string
	Kubelet, Blocks, Deprecation bool
	Flags                        []string
	What, Remedy                 string
}

func checkChanges(ctx context.Context, u *kind.Upgrade) {
	if !looksAhead(u) {
		return
	}
	if known.Newest.Before(kit.Version(u.To)) {
		u.Advise(kind.Offer{}, plan.Warning("target_unknown", u.To, "This Fitout knows what Kubernetes breaks up to %s, and not all that %s does.", known.Newest, u.To).
			WithRemedy("Update Fitout, or read EKS's notes on %s, and Kubernetes' deprecation guide.", u.To))
	}
	if snapshot, err := u.Workloads(); u.CheckRan("", "what Kubernetes "+u.To+" changes", err) {
		reportChanges(u, gather(ctx, u.Input, snapshot))
	}
}

func reportChanges(u *kind.Upgrade, f facts) {
	for _, c := range known.Changes {
		if !c.applies(kit.Version(u.KubernetesVersion()), kit.Version(u.To), f.cluster.Nodes) {
			continue
		}
		found, err := signs[c.Sign](f, c)
		u.CheckRan(c.Sign, fmt.Sprintf("%s for Kubernetes %s", c.Sign, c.Since), err)
		if len(found) > 0 {
			u.Advise(kind.Offer{}, c.finding(found, u.Options.Waivers))
		}
	}
}

// applies leaves out a break that the cluster has behind it.
func (c change) applies(live, target kit.Version, nodes []*corev1.Node) bool {
	lacksIt := func(node *corev1.Node) bool {
		minor := kit.Version(kube.KubeletMinor(node))
		return minor != "" && minor.Before(c.Since)
	}
	return !target.Before(c.Since) && (c.Deprecation || live.Before(c.Since) || c.Kubelet && slices.ContainsFunc(nodes, lacksIt))
}

func (c change) finding(found []string, waivers []plan.Waiver) plan.Finding {
	message := fmt.Sprintf("From Kubernetes %s, %s: %s.", c.Since, c.What, english.Some(lo.Uniq(found)))
	switch {
	case c.Blocks:
		return plan.Blocker("breaks_on_target", c.Sign, "%s", message).WithRemedy("%s", c.Remedy).Waivable(waivers)
	case c.Deprecation:
		return plan.Warning("deprecated_on_target", c.Sign, "%s", message).WithRemedy("%s", c.Remedy)
	}
	return plan.Warning("breaks_on_target", c.Sign, "%s", message).WithRemedy("%s", c.Remedy)
}
