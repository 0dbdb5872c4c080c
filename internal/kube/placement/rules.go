package placement

import (
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// podTemplate is what the pods of a workload have in common.
type podTemplate struct {
	*workload.Workload
	// prototype stands for its next pod, and is never bound.
	prototype *pod
	ports     []port
	spreads   []spread
	// affinity and antiAffinity count the pods that each of its terms names.
	// matchesOwnAffinity says that its affinity names its own pods too.
	affinity, antiAffinity []*counter
	matchesOwnAffinity     bool
	// feasible is made on first use.
	feasible *feasible
}

func (s *podTemplate) newPod() *pod { return new(*s.prototype) }

func (s *podTemplate) hasRules() bool {
	return len(s.ports)+len(s.spreads)+len(s.affinity)+len(s.antiAffinity) > 0
}

// counter counts some pods in each domain of a topology, such as each zone.
type counter struct {
	key string
	// domainOf is by host, and is noDomain for one that does not count.
	domainOf []int
	pods     map[int]int
	total    int
}

const noDomain = -1

func (c *Cluster) newCounter(key string) *counter {
	if c.domains[key] == nil {
		numbers := map[string]int{}
		for _, h := range c.hosts {
			domain := noDomain
			if value, labelled := h.Labels[key]; labelled {
				if _, seen := numbers[value]; !seen {
					numbers[value] = len(numbers)
				}
				domain = numbers[value]
			}
			c.domains[key] = append(c.domains[key], domain)
		}
	}
	return &counter{key: key, domainOf: c.domains[key], pods: map[int]int{}}
}

func (c *counter) add(h *host, count int) {
	if domain := c.domainOf[h.index]; domain != noDomain {
		c.pods[domain] += count
		c.total += count
	}
}

func (c *counter) inDomainOf(h *host) int { return c.pods[c.domainOf[h.index]] }

// spread is a topology spread constraint with DoNotSchedule.
type spread struct {
	*counter
	maxSkew int
	// own is 1 if it counts the pod that is to be placed.
	own int
	// domains are those of the hosts that count. It is empty if they are fewer than minDomains.
	domains []int
}

// limit is the most pods that a domain may have, and still take another.
func (s spread) limit() int {
	fewest := 0
	for i, domain := range s.domains {
		if count := s.pods[domain]; i == 0 || count < fewest {
			fewest = count
		}
		if fewest == 0 {
			break
		}
	}
	return fewest + s.maxSkew - s.own
}

func hardSpreads(pod *corev1.Pod) []corev1.TopologySpreadConstraint {
	return lo.Filter(pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint, _ int) bool {
		return c.WhenUnsatisfiable == corev1.DoNotSchedule
	})
}

// addRules gives each rule of a workload a counter, and tells the pods that it counts.
func (c *Cluster) addRules(s *podTemplate) {
	for _, constraint := range hardSpreads(s.Sample) {
		s.spreads = append(s.spreads, c.newSpread(s, constraint))
	}
	affinity, antiAffinity := workload.RequiredTerms(s.Sample)
	// Only a pod that matches every term of an affinity counts for any.
	var joined []*pod
	for i, term := range affinity {
		if named := c.namedBy(s, term); i == 0 {
			joined = named
		} else {
			joined = lo.Without(joined, lo.Without(joined, named...)...)
		}
	}
	s.matchesOwnAffinity = slices.Contains(joined, s.prototype)
	for _, term := range affinity {
		s.affinity = append(s.affinity, c.newCounter(term.TopologyKey).counting(joined))
	}
	// Anti-affinity holds both ways.
	for _, term := range antiAffinity {
		named, holders := c.namedBy(s, term), c.newCounter(term.TopologyKey).counting(c.podsOf(s))
		s.antiAffinity = append(s.antiAffinity, c.newCounter(term.TopologyKey).counting(named))
		for _, p := range named {
			p.othersAntiAffinity = append(p.othersAntiAffinity, holders)
		}
	}
}

func (c *counter) counting(pods []*pod) *counter {
	for _, p := range pods {
		p.counters = append(p.counters, c)
	}
	return c
}

func (c *Cluster) podsOf(s *podTemplate) []*pod {
	pods := []*pod{s.prototype}
	for _, live := range s.Pods {
		pods = append(pods, c.pods[live])
	}
	return pods
}

func (c *Cluster) newSpread(s *podTemplate, constraint corev1.TopologySpreadConstraint) spread {
	made := spread{counter: c.newCounter(constraint.TopologyKey), maxSkew: int(constraint.MaxSkew)}
	made.domainOf = slices.Clone(made.domainOf)
	all, selects := hardSpreads(s.Sample), nodeaffinity.GetRequiredNodeAffinity(s.Sample)
	honorsAffinity := ptr.Deref(constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor
	honorsTaints := ptr.Deref(constraint.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor
	for _, h := range c.hosts {
		lacksKey := slices.ContainsFunc(all, func(other corev1.TopologySpreadConstraint) bool { return !labels.Set(h.Labels).Has(other.TopologyKey) })
		isTainted := h.leaving && !s.IgnoresCordon() || untolerated(s.Workload, h.Node) != nil
		if lacksKey || honorsAffinity && !matches(selects.Match, h.Node) || honorsTaints && isTainted {
			made.domainOf[h.index] = noDomain
		}
	}
	made.domains = slices.DeleteFunc(sets.List(sets.New(made.domainOf...)), func(domain int) bool { return domain == noDomain })
	if len(made.domains) < int(ptr.Deref(constraint.MinDomains, 0)) {
		made.domains = nil
	}

	selector := selectorOf(constraint.LabelSelector, s.Sample.Labels, constraint.MatchLabelKeys, nil)
	if selector.Matches(labels.Set(s.Sample.Labels)) {
		made.own = 1
	}
	if !selector.Empty() { // The scheduler counts no pod for one that is.
		made.counting(c.selected(selector, func(namespace string) bool { return namespace == s.Namespace }, false))
	}
	return made
}

// namedBy finds the pods that a term of a workload's affinity or anti-affinity is about.
func (c *Cluster) namedBy(s *podTemplate, term corev1.PodAffinityTerm) []*pod {
	listed, byLabels := term.Namespaces, workload.Selector(term.NamespaceSelector)
	if len(listed) == 0 && term.NamespaceSelector == nil {
		listed = []string{s.Namespace}
	}
	inScope := func(namespace string) bool {
		return slices.Contains(listed, namespace) || byLabels.Matches(c.snapshot.Namespaces[namespace])
	}
	return c.selected(selectorOf(term.LabelSelector, s.Sample.Labels, term.MatchLabelKeys, term.MismatchLabelKeys), inScope, true)
}

// selected includes the prototypes that match.
func (c *Cluster) selected(selector labels.Selector, inScope func(namespace string) bool, terminatingToo bool) (pods []*pod) {
	for _, live := range c.snapshot.Select(selector) {
		if inScope(live.Namespace) && (terminatingToo || !live.Terminating) {
			pods = append(pods, c.pods[live])
		}
	}
	for _, w := range c.snapshot.Workloads {
		if inScope(w.Namespace) && selector.Matches(labels.Set(w.Sample.Labels)) {
			pods = append(pods, c.templates[w].prototype)
		}
	}
	return pods
}

// selectorOf narrows a selector to the pods that have a pod's own values for some keys, and not its values for others.
func selectorOf(given *metav1.LabelSelector, own map[string]string, same, other []string) labels.Selector {
	selector := workload.Selector(given)
	for operator, keys := range map[selection.Operator][]string{selection.In: same, selection.NotIn: other} {
		for _, key := range keys {
			value, has := own[key]
			if requirement, err := labels.NewRequirement(key, operator, []string{value}); has && err == nil {
				selector = selector.Add(*requirement)
			}
		}
	}
	return selector
}
