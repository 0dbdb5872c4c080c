package credcheck

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

type egressRule = networkingv1.NetworkPolicyEgressRule

// checkEgress finds pods whose NetworkPolicies allow no egress to the agent, or to STS.
func (f Facts) checkEgress(w Workload) []plan.Finding {
	names, rules := f.egressOf(w)
	if len(names) == 0 || w.Pod.Spec.HostNetwork || w.onFargate() { // No policy applies to those.
		return nil
	}
	denied := func(what string) []plan.Finding {
		return []plan.Finding{
			plan.Warning("egress_denied", w.Name,
				"Where NetworkPolicies are enforced, %s gets no credentials: those that select it (%s) allow no egress to %s.",
				w.Name, english.Some(names), what).
				WithRemedy("Add a rule for that, unless a policy of the CNI's own kind allows it."),
		}
	}
	allows := func(test func(egressRule) bool) bool { return slices.ContainsFunc(rules, test) }
	switch {
	case !f.Credentials.ByIRSA:
		if !allows(f.reachesAgent) {
			return denied("the Pod Identity agent, on TCP " + f.agent().String())
		}
	case f.usesHTTPSProxy(w): // Its address is not for Fitout to resolve.
	case !allows(reachesSTS):
		return denied("STS, on TCP 443")
	case !allows(func(rule egressRule) bool { return hasPort(rule, corev1.ProtocolUDP, 53) || hasNamedPort(rule) }):
		return denied("DNS, on UDP 53, to find STS")
	}
	return nil
}

// egressOf names the policies that limit a workload's egress, and gathers what they allow.
func (f Facts) egressOf(w Workload) (names []string, rules []egressRule) {
	for _, policy := range f.NetworkPolicies {
		selector, err := metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector)
		if err == nil && selector.Matches(labels.Set(w.Pod.Labels)) && slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
			names, rules = append(names, policy.Name), append(rules, policy.Spec.Egress...)
		}
	}
	return names, rules
}

func (f Facts) usesHTTPSProxy(w Workload) bool {
	return slices.ContainsFunc(w.containers(), func(container corev1.Container) bool {
		return len(environmentOf(container, f.ConfigMaps).set("HTTPS_PROXY", "https_proxy")) > 0
	})
}

func (f Facts) reachesAgent(rule egressRule) bool {
	holdsAgent := func(cidr string) bool {
		prefix, err := netip.ParsePrefix(cidr)
		return err == nil && prefix.Contains(f.agent().Addr())
	}
	return hasPort(rule, corev1.ProtocolTCP, int32(f.agent().Port())) && hasBlock(rule, func(block *networkingv1.IPBlock) bool {
		return holdsAgent(block.CIDR) && !slices.ContainsFunc(block.Except, holdsAgent)
	})
}

// reachesSTS takes any range beyond the node to hold STS, or its endpoint in the VPC.
func reachesSTS(rule egressRule) bool {
	return hasPort(rule, corev1.ProtocolTCP, 443) && hasBlock(rule, func(block *networkingv1.IPBlock) bool {
		prefix, err := netip.ParsePrefix(block.CIDR)
		return err != nil || !prefix.Addr().IsLinkLocalUnicast()
	})
}

// hasBlock tells whether a rule is for every destination, or has an IP block that passes.
// A selector of pods or namespaces covers nothing outside the pods' network.
func hasBlock(rule egressRule, passes func(*networkingv1.IPBlock) bool) bool {
	return len(rule.To) == 0 || slices.ContainsFunc(rule.To, func(peer networkingv1.NetworkPolicyPeer) bool {
		return peer.IPBlock != nil && passes(peer.IPBlock)
	})
}

func hasPort(rule egressRule, protocol corev1.Protocol, number int32) bool {
	return len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(port networkingv1.NetworkPolicyPort) bool {
		if *cmp.Or(port.Protocol, new(corev1.ProtocolTCP)) != protocol {
			return false
		}
		return port.Port == nil || port.Port.Type == intstr.Int && port.Port.IntVal <= number && number <= *cmp.Or(port.EndPort, &port.Port.IntVal)
	})
}

// hasNamedPort tells whether a rule has a port whose number only the pods at the other end know, as CoreDNS does that of "dns".
func hasNamedPort(rule egressRule) bool {
	return slices.ContainsFunc(rule.Ports, func(port networkingv1.NetworkPolicyPort) bool {
		return port.Port != nil && port.Port.Type == intstr.String
	})
}
