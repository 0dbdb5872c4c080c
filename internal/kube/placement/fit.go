package placement

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// Misfit is a workload with pods that find no node.
type Misfit struct {
	Workload *workload.Workload
	Pods     int
	Obstacle
}

// Fit is how the pods of the leaving nodes fit the others.
type Fit struct {
	// Misfits are those of the best way that was found to place the pods. Tight is only set where there are none.
	Misfits []Misfit
	// Tight are those of a way in which the scheduler might go about it. It takes pods as they come, and never moves one to make room.
	Tight []Misfit
}

// The number of trials falls with the number of pods. Small clusters get many, since one choice of the scheduler's can matter there.
const (
	placementsInTrials   = 50_000
	minTrials, maxTrials = 4, 500
)

// Fit tries the pods in the best order that it knows, and then in many others, with choices that are seeded.
// Each of the doubled workloads gets one more pod.
func (c *Cluster) Fit(doubled ...*workload.Workload) Fit { return c.fit(doubled, true) }

// Misfits are those of Fit. It stops at the first order that works, and so costs far less.
func (c *Cluster) Misfits(doubled ...*workload.Workload) []Misfit {
	return c.fit(doubled, false).Misfits
}

func (c *Cluster) fit(doubled []*workload.Workload, seeksTight bool) Fit {
	pods := c.moving()
	for _, w := range doubled {
		pods = append(pods, c.templates[w].newPod())
	}
	if len(pods) == 0 {
		return Fit{}
	}
	slices.SortStableFunc(pods, c.hardestFirst)
	var best, worst []Misfit
	var fits bool
	try := func(order []*pod, by func() strategy) {
		misfits := c.trial(order, by)
		fits = fits || len(misfits) == 0
		if best == nil || podsIn(misfits) < podsIn(best) {
			best = misfits
		}
		if podsIn(misfits) > podsIn(worst) {
			worst = misfits
		}
	}
	try(pods, func() strategy { return strategy{} })
	if !fits {
		try(pods, func() strategy { return strategy{packs: true} })
	}
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // The same cluster is to get the same answer.
	for i := range min(max(placementsInTrials/len(pods), minTrials), maxTrials) {
		if fits && (worst != nil || !seeksTight) {
			break
		}
		sample := []int{1, 2, 8, 100}[i/2%4] // The scheduler has more reasons than room to prefer a node.
		try(shuffled(pods, random, i%2 == 0), func() strategy { return strategy{start: random.IntN(len(c.hosts)), sample: sample} })
	}
	if fits {
		return Fit{Tight: worst}
	}
	return Fit{Misfits: best}
}

// moving are the pods on leaving nodes that will have a successor.
func (c *Cluster) moving() (pods []*pod) {
	for _, w := range c.snapshot.Workloads {
		for _, live := range w.Active() {
			if p := c.pods[live]; w.Moves() && w.HasSuccessors() && p.host != nil && p.host.leaving {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

func (c *Cluster) hardestFirst(a, b *pod) int {
	rulesFirst := func(p *pod) int { return lo.Ternary(p.hasRules(), 0, 1) }
	return cmp.Or(
		cmp.Compare(len(c.candidates(a).hosts), len(c.candidates(b).hosts)), cmp.Compare(rulesFirst(a), rulesFirst(b)),
		cmp.Compare(b.requests[memory], a.requests[memory]), cmp.Compare(b.requests[cpu], a.requests[cpu]))
}

// shuffled mixes all pods. The worst case then puts those of one workload last, when the least room is left.
func shuffled(pods []*pod, random *rand.Rand, worstCase bool) []*pod {
	order := slices.Clone(pods)
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	if !worstCase {
		return order
	}
	last := pods[min(random.IntN(len(pods)), random.IntN(len(pods)))].podTemplate // More often a hard one.
	isLast := func(p *pod) bool { return p.podTemplate == last }
	return append(slices.DeleteFunc(slices.Clone(order), isLast), lo.Filter(order, func(p *pod, _ int) bool { return isLast(p) })...)
}

// trial moves the pods in one order, and then back.
func (c *Cluster) trial(order []*pod, by func() strategy) []Misfit {
	origins := make([]*host, len(order))
	for i, p := range order {
		origins[i] = p.host
	}
	misfits := c.misfitsOf(untilSettled(order, func(p *pod) bool { return c.move(p, by()).Cause == None }))
	for i, p := range order {
		if p.host != nil {
			p.unbind()
		}
		if origins[i] != nil {
			p.bind(origins[i])
		}
	}
	return misfits
}

// untilSettled returns the pods that cannot be moved. Like a drain, it comes back to a pod that has to wait for another.
func untilSettled(pods []*pod, move func(*pod) bool) []*pod {
	stuck := slices.Clone(pods)
	for left := 0; left != len(stuck); {
		left = len(stuck)
		stuck = slices.DeleteFunc(stuck, move)
	}
	return stuck
}

func (c *Cluster) misfitsOf(stuck []*pod) (misfits []Misfit) {
	places := map[*podTemplate]int{}
	for _, p := range stuck {
		if _, listed := places[p.podTemplate]; !listed {
			places[p.podTemplate], misfits = len(misfits), append(misfits, Misfit{Workload: p.Workload})
		}
		misfit := &misfits[places[p.podTemplate]]
		misfit.Pods++
		if obstacle := c.check(p); obstacle.Cause > misfit.Cause {
			misfit.Obstacle = obstacle
		}
	}
	return misfits
}

func podsIn(misfits []Misfit) (count int) {
	for _, misfit := range misfits {
		count += misfit.Pods
	}
	return count
}
