package placement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// suitable are the open hosts that could take a pod if they were empty. Where there are none, the obstacle says why.
type suitable struct {
	hosts    []*host
	obstacle Obstacle
}

// narrow keeps the first reason for which no host is left.
func (s *suitable) narrow(keep func(*host) bool, cause Cause, why func(before []*host) string) {
	before := s.hosts
	if s.hosts = lo.Filter(before, func(item *host, _ int) bool { return keep(item) }); len(s.hosts) == 0 && len(before) > 0 {
		s.obstacle = Obstacle{cause, why(before)}
	}
}

func (c *Cluster) suitableFor(s *shape) *suitable {
	if s.suitable != nil {
		return s.suitable
	}
	found := &suitable{hosts: lo.Filter(c.hosts, func(h *host, _ int) bool { return h.open })}
	if len(found.hosts) == 0 {
		found.obstacle = Obstacle{Crowded, "no other node is ready"}
	}
	pinned, selects := s.Sample.Spec.NodeName, nodeaffinity.GetRequiredNodeAffinity(s.Sample)
	found.narrow(func(h *host) bool { return pinned == "" || h.Name == pinned }, Unsuited, func([]*host) string { return "its template names the node " + pinned })
	found.narrow(func(h *host) bool { return matches(selects.Match, h.Node) }, Unsuited, func([]*host) string {
		return "it asks for nodes with " + describeSelection(s.Sample)
	})
	found.narrow(func(h *host) bool { return untolerated(s.Workload, h.Node) == nil }, Unsuited, func(before []*host) string {
		return "it does not tolerate the taint " + untolerated(s.Workload, before[len(before)-1].Node).ToString()
	})
	var keys []string
	for _, spread := range s.spreads {
		keys = append(keys, spread.key)
	}
	for _, joined := range s.joins {
		keys = append(keys, joined.key)
	}
	for _, key := range keys {
		found.narrow(func(h *host) bool { return c.domains[key][h.index] != noDomain }, Unsuited, func([]*host) string {
			return "its rules need nodes with the label " + key
		})
	}
	for i, name := range c.resources {
		if amount := s.prototype.requests[i]; amount > 0 && i > podSlots {
			found.narrow(func(h *host) bool { return h.allocatable[i] > 0 }, Unsuited, func([]*host) string { return fmt.Sprintf("it asks for %s, which no node offers", name) })
		}
	}
	found.narrow(func(h *host) bool { return h.allocatable.holds(s.prototype.requests) }, TooLarge, func([]*host) string { return "it asks for more than a node has" })
	s.suitable = found
	return found
}

func (c *Cluster) candidates(p *pod) *suitable {
	if len(p.claims) == 0 {
		return c.suitableFor(p.shape)
	}
	if p.reachable == nil {
		p.reachable = new(*c.suitableFor(p.shape))
		for _, claim := range p.claims {
			if claim.Nodes != nil {
				reach := nodeaffinity.NewLazyErrorNodeSelector(claim.Nodes)
				p.reachable.narrow(func(h *host) bool { return matches(reach.Match, h.Node) }, Unsuited, func([]*host) string {
					return fmt.Sprintf("its volume %s can be reached only from %s", claim.Name, describeTerms(claim.Nodes))
				})
			}
		}
	}
	return p.reachable
}

// matches takes a selector that does not parse to match nothing, as the scheduler does.
func matches(match func(*corev1.Node) (bool, error), node *corev1.Node) bool {
	matched, _ := match(node)
	return matched
}

func untolerated(w *workload.Workload, node *corev1.Node) *corev1.Taint {
	for i, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !w.Tolerates(taint) {
			return &node.Spec.Taints[i]
		}
	}
	return nil
}

func describeSelection(pod *corev1.Pod) string {
	var rules []string
	for key, value := range pod.Spec.NodeSelector {
		rules = append(rules, key+"="+value)
	}
	slices.Sort(rules)
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil && affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		rules = append(rules, describeTerms(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution))
	}
	return strings.Join(rules, " and ")
}

func describeTerms(selector *corev1.NodeSelector) string {
	var terms []string
	for _, term := range selector.NodeSelectorTerms {
		var rules []string
		for _, rule := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			rules = append(rules, strings.TrimSpace(fmt.Sprintf("%s %s %s", rule.Key, rule.Operator, strings.Join(rule.Values, ","))))
		}
		terms = append(terms, strings.Join(rules, " and "))
	}
	return strings.Join(terms, " or ")
}
