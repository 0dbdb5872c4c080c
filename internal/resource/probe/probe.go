// Package probe proves that a new node works, with a pod on it that reaches the API server and resolves a name.
package probe

import (
	"cmp"
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// JobType is the type in a Probe's key.
const JobType = "kube.probe"

// Image needs only nc, and has every architecture that EKS runs.
const Image = "public.ecr.aws/docker/library/busybox:1.37.0"

// Probe is plan.Fleeting. It runs a Job, and deletes it whatever comes of it.
// If Fitout never comes back, the Job's own deadline and time to live remove it.
type Probe struct {
	Kube *kube.Cluster
	Run  plan.Run
	// Name is the Job's.
	Name  string
	Image string
	// Either NodeGroup names a managed group, or NodePool one of Karpenter's, which is then made to launch a node.
	NodeGroup, NodePool string
	// Network has the ids of the subnets and security groups that the pool's class, of the same name, is to have.
	Network []string
	// Timeout is how long the node may take to become ready, and then the pod to end.
	Timeout time.Duration
}

// The stages, in order. A run that stops forgets its stage, and so starts again with a new Job.
const (
	stagePreparing = "preparing"
	stageRunning   = "running"
	stageCleaning  = "cleaning"
)

// memo is stored, so its field names are a format.
type memo struct {
	// Since is when it came to its present stage.
	Since time.Time `json:"since,omitzero"`
	// FailingSince is set while the cluster does not answer.
	FailingSince time.Time `json:"failing_since,omitzero"`
	// Result is set once the probe has passed, failed or been given up. Done follows when nothing of it is left.
	Result string `json:"result,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	Done   bool   `json:"done,omitempty"`
}

// Key implements plan.Resource.
func (p Probe) Key() plan.Key { return plan.NewKey(JobType, p.Name) }

func (p Probe) fields() plan.Fields {
	node := "a node of the group " + p.NodeGroup
	if p.NodePool != "" {
		node = "a node that Karpenter launches for the pool " + p.NodePool
	}
	return plan.Fields{"runs_on": node, "image": p.Image, "checks": "reaches the API server, and resolves a name where the cluster has DNS"}
}

// Effects implements plan.Declarer.
func (Probe) Effects(plan.Step) plan.Effects { return plan.Effects{plan.Tests} }

// Observe implements plan.Resource. Planning does not look, since the node is yet to come.
func (p Probe) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	seen := plan.Observation{Want: p.fields(), Note: "its Job in " + namespace + " is deleted afterwards", Wait: plan.Wait{Reason: "it has not begun", Timeout: 2*p.Timeout + selectorLag + time.Minute}}
	if !p.Run.InProgress() {
		return seen, nil
	}
	l := &look{Probe: p, memo: plan.ReadMemo[memo](p.Run, p.Key()), stage: p.Run.Progress(p.Key()).Stage, now: time.Now()}
	next, err := l.next(ctx)
	if err != nil {
		return seen, err
	}
	seen.Writes, seen.Wait.Reason = next.writes, next.waiting
	// A pause waits until the Job is gone.
	seen.Progress = plan.Progress{Stage: l.stage, Uninterruptible: l.job != nil || len(next.writes) > 0}.WithMemo(l.memo)
	switch {
	case l.memo.Done && l.memo.Failed:
		seen.Wait.Reason, seen.Wait.Halt, seen.Progress = l.memo.Result+" Fix that.", plan.Fail, &plan.Progress{}
	case l.memo.Done:
		seen.Exists, seen.Have, seen.Note, seen.Progress.Result = true, seen.Want, l.memo.Result, l.memo.Result
	}
	return seen, nil
}

// ObserveRemoval implements plan.Removable, for an abort that finds the Job still there.
func (p Probe) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	job, err := p.Kube.Get(ctx, p.jobRef())
	if failure, _ := kube.Classify(err); failure.Denied { // Then it has made none.
		return plan.Observation{}, nil
	} else if job == nil {
		return plan.Observation{}, err
	}
	return plan.Observation{Exists: true, Owner: claim.Owner, Have: plan.Fields{"job": p.Name}, Writes: []plan.Write{p.deletion(job)}}, nil
}

func (p Probe) deletion(job *unstructured.Unstructured) plan.Write {
	return kube.Write("kubernetes:Delete", p.jobRef().String()+" "+string(job.GetUID()), func(ctx context.Context) error { return p.Kube.Delete(ctx, job) })
}

// look is one look at the cluster. It changes its stage and its memo, which are stored before the writes that it leads to.
type look struct {
	Probe
	memo  memo
	stage string
	now   time.Time
	job   *unstructured.Unstructured
}

// action is what a look leads to.
type action struct {
	writes  []plan.Write
	waiting string
}

func (l *look) enter(stage string) {
	if l.stage != stage {
		l.stage, l.memo.Since = stage, l.now
	}
}

func (l *look) waited() time.Duration { return l.now.Sub(l.memo.Since) }

func (l *look) next(ctx context.Context) (next action, err error) {
	if l.memo.Done {
		return action{}, nil
	}
	if l.stage == "" {
		l.enter(stagePreparing)
		l.memo.FailingSince = time.Time{}
	}
	l.job, err = l.Kube.Get(ctx, l.jobRef())
	switch {
	case err != nil:
	case l.memo.Result != "":
		next, err = l.clean(ctx)
	case l.job != nil && (l.stage == stagePreparing || l.Run.Stopping()): // What an earlier try found says nothing of this one.
		l.enter(stagePreparing)
		next = action{writes: []plan.Write{l.deletion(l.job)}}
	case l.Run.Stopping():
		next = action{waiting: "it stops before the probe"}
	case l.job == nil:
		next, err = l.start(ctx)
	default:
		next, err = l.watch(ctx)
	}
	return l.orGiveUp(next, err)
}

func (l *look) watch(ctx context.Context) (action, error) {
	s, err := l.readState(ctx)
	if err != nil {
		return action{}, err
	}
	return l.conclude(ctx, s.judge())
}

// orGiveUp reports the probe as not run where Fitout cannot get at the cluster, which a new node group otherwise does not need.
func (l *look) orGiveUp(next action, err error) (action, error) {
	failure, isClusters := kube.Classify(err)
	if l.memo.FailingSince = cmp.Or(l.memo.FailingSince, l.now); err == nil {
		l.memo.FailingSince = time.Time{}
	}
	switch mayPass := failure.Class != cloud.Final; {
	case !isClusters || mayPass && l.stage != stagePreparing:
		return next, err
	case mayPass && l.now.Sub(l.memo.FailingSince) < min(l.Timeout, time.Minute):
		return action{waiting: failure.Message}, nil
	}
	l.memo.Result, l.memo.Done = cmp.Or(l.memo.Result, notRun(failure.Message, failure.Remedy).text), true
	return action{}, nil
}

// conclude has the Job deleted, unless the finding is only of something to wait for.
func (l *look) conclude(ctx context.Context, found finding) (action, error) {
	if found.isOpen {
		return action{waiting: found.text}, nil
	}
	l.memo.Result, l.memo.Failed = found.text, found.isFailure
	return l.clean(ctx)
}

func (l *look) clean(ctx context.Context) (action, error) {
	l.enter(stageCleaning)
	if l.job != nil {
		return action{writes: []plan.Write{l.deletion(l.job)}}, nil
	}
	pods, err := l.readPods(ctx, batchv1.JobNameLabel+"="+l.Name)
	// A pod on a node that is cut off goes only with that node.
	if len(pods) > 0 && l.waited() < min(l.Timeout, time.Minute) {
		return action{waiting: "its pod is being deleted"}, nil
	}
	l.memo.Done = err == nil
	return action{}, err
}
