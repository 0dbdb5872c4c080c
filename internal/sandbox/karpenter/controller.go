// Package karpenter stands in for Karpenter's controller in a cluster of the sandbox. It resolves EC2NodeClasses,
// launches nodes for pending pods, replaces those with another image and removes empty ones, through AWS calls that are held to the controller's role.
package karpenter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
)

const (
	// speedUp is how much faster time runs for empty nodes, retries and offerings that have run out.
	speedUp = 60
	minute  = time.Minute / speedUp
	// longestBackoff bounds the wait after repeated failures.
	longestBackoff = 5 * minute
)

// Controller is Karpenter in one cluster. Only one goroutine may use it.
type Controller struct {
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// Login returns the configuration of a session with the rights that a pod's role has now, or why the pod gets none.
	Login func(context.Context, *corev1.Pod) (aws.Config, error)
	// Boot creates the Node of an instance that can join the cluster, and otherwise returns why it cannot.
	Boot func(ctx context.Context, instanceID, imageName string, node *corev1.Node) error

	process *process
}

// Snapshot is the cluster as the caches show it. Its objects must not be changed.
type Snapshot struct {
	// Leader is the controller's pod that does the work, and Version its release.
	Leader            *corev1.Pod
	Version           *version.Version
	KubernetesVersion string

	Pods                   []*corev1.Pod
	Nodes                  []*corev1.Node
	DaemonSets             []*appsv1.DaemonSet
	Classes, Pools, Claims []*unstructured.Unstructured
	ClaimResource          schema.GroupVersionResource
}

// process is what the controller keeps in memory, and loses when its pod is replaced.
type process struct {
	pod           types.UID
	instanceTypes []instanceType  // Nil until it has started.
	asked         map[string]bool // The instance types that have been described beyond the samples.
	states        map[types.UID]*state
	unavailable   map[string]time.Time // Until when, by capacity type or subnet.
	warned        map[string]bool
	kubernetes    string    // The version that it takes the cluster to have.
	noticeAt      time.Time // When it learns of another.
	imageNames    map[string]string
}

// state is what is remembered of one object.
type state struct {
	failures int
	retryAt  time.Time

	// Of an EC2NodeClass.
	resolvedFor string // A digest of its generation, its annotations and the cluster's version.
	refreshAt   time.Time
	status      *classStatus
	validations map[string]validation

	// Of a NodeClaim.
	instance   *instance
	emptySince time.Time
	tagged     bool
	replacing  bool
	successors []string // The NodeClaims that its pods are to go to.
}

// pass is one look at the cluster.
type pass struct {
	*Controller
	Snapshot
	now, next time.Time
	aws       func() clients
	errs      []error

	classes   map[string]*nodeClass
	pools     map[string]*nodePool
	claims    []*nodeClaim
	podsOn    map[string][]*corev1.Pod // By node, without those that have ended.
	waiting   []*corev1.Pod
	nominated map[string]bool // The NodeClaims that a pending pod counts on.
	launched  bool            // It has made a NodeClaim, which claims lacks.
}

type clients struct {
	region string
	ec2    *ec2.Client
	eks    *eks.Client
	iam    *iam.Client
	ssm    *ssm.Client
}

// Reconcile acts on a snapshot. It returns when it next has work even if nothing changes, or the zero time.
func (c *Controller) Reconcile(ctx context.Context, snapshot Snapshot) (next time.Time, _ error) {
	if c.process == nil || c.process.pod != snapshot.Leader.UID {
		c.process = &process{
			pod: snapshot.Leader.UID, states: map[types.UID]*state{}, unavailable: map[string]time.Time{}, warned: map[string]bool{}, asked: map[string]bool{},
			imageNames: map[string]string{},
		}
	}
	p := &pass{Controller: c, Snapshot: snapshot, now: time.Now(), nominated: map[string]bool{}}
	p.aws = sync.OnceValue(func() clients { return p.connect(ctx) })
	if c.process.instanceTypes == nil {
		p.report(p.withBackoff(snapshot.Leader.UID, func() error { return p.start(ctx) }))
	}
	if c.process.instanceTypes != nil {
		p.report(p.run(ctx))
	}
	return p.next, errors.Join(p.errs...)
}

// connect gives a pod without credentials clients whose every call fails with the reason.
func (p *pass) connect(ctx context.Context) clients {
	cfg, err := p.Login(ctx, p.Leader)
	if err != nil {
		cfg.APIOptions = append(cfg.APIOptions, func(*middleware.Stack) error { return fmt.Errorf("get credentials for %s: %w", p.Leader.Name, err) })
	}
	return clients{cfg.Region, ec2.NewFromConfig(cfg), eks.NewFromConfig(cfg), iam.NewFromConfig(cfg), ssm.NewFromConfig(cfg)}
}

// start makes the calls without which upstream's controller exits.
func (p *pass) start(ctx context.Context) error {
	if p.setting("CLUSTER_ENDPOINT") == "" {
		if _, err := p.aws().eks.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: new(p.clusterName())}); err != nil {
			return fmt.Errorf("resolve the cluster's endpoint: %w", err)
		}
	}
	// Every zone offers every type, so only the right to ask matters.
	few := []ec2types.Filter{filter("instance-type", "m5.large")}
	if _, err := p.aws().ec2.DescribeInstanceTypeOfferings(ctx, &ec2.DescribeInstanceTypeOfferingsInput{Filters: few}); err != nil {
		return fmt.Errorf("describe the offerings: %w", err)
	}
	described, err := p.aws().ec2.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: sampleTypes()})
	if err != nil {
		return fmt.Errorf("describe the instance types: %w", err)
	}
	for _, info := range described.InstanceTypes {
		p.process.instanceTypes = append(p.process.instanceTypes, instanceTypeOf(info))
	}
	return nil
}

// describeNamedTypes adds to the samples the instance types that a pool requires by name, or by family in the samples' sizes.
func (p *pass) describeNamedTypes(ctx context.Context) error {
	var names []string
	for _, pool := range p.pools {
		names = append(names, pool.Spec.Template.Spec.Requirements.namedTypes()...)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return p.process.asked[name] || slices.Contains(sampleTypes(), ec2types.InstanceType(name)) || !typeName.MatchString(name)
	})
	if len(names) == 0 {
		return nil
	}
	described, err := p.aws().ec2.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{Filters: []ec2types.Filter{filter("instance-type", names...)}})
	if err != nil {
		return fmt.Errorf("describe the instance types: %w", err)
	}
	for _, name := range names {
		p.process.asked[name] = true
	}
	for _, info := range described.InstanceTypes {
		p.process.instanceTypes = append(p.process.instanceTypes, instanceTypeOf(info))
	}
	return nil
}

func (p *pass) run(ctx context.Context) error {
	if err := p.read(ctx); err != nil {
		return err
	}
	p.noticeVersion()
	p.report(p.describeNamedTypes(ctx))
	for _, class := range p.classes {
		p.report(p.tendClass(ctx, class))
	}
	for _, pool := range p.pools {
		p.report(p.tendPool(ctx, pool))
	}
	p.provision(ctx)
	p.nominateSuccessors()
	for _, claim := range p.claims {
		p.report(p.tendClaim(ctx, claim))
	}
	return p.replaceDrifted(ctx)
}

// read sorts out the snapshot. NodeClaims are listed afresh, since a cache that lacks one would launch its node twice.
func (p *pass) read(ctx context.Context) error {
	p.podsOn, p.classes, p.pools = map[string][]*corev1.Pod{}, map[string]*nodeClass{}, map[string]*nodePool{}
	for _, pod := range p.Pods {
		if awaitsNode(pod) {
			p.waiting = append(p.waiting, pod)
		} else if !hasEnded(pod) {
			p.podsOn[pod.Spec.NodeName] = append(p.podsOn[pod.Spec.NodeName], pod)
		}
	}

	exists, anyDeleted := map[types.UID]bool{}, false
	for _, raw := range p.Classes {
		class, err := decode[nodeClass](raw)
		if p.report(err); err != nil {
			continue
		}
		class.wholeSpec, _ = raw.Object["spec"].(map[string]any)
		p.classes[class.Name], exists[class.UID], anyDeleted = class, true, anyDeleted || class.isDeleted()
	}
	for _, raw := range p.Pools {
		pool, err := decode[nodePool](raw)
		if err != nil {
			return err // Its nodes must not be taken for those of a deleted pool.
		}
		p.pools[pool.Name] = pool
	}
	if len(p.Claims) == 0 && len(p.waiting) == 0 && !anyDeleted {
		return nil
	}
	listed, err := p.Dynamic.Resource(p.ClaimResource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list the NodeClaims: %w", err)
	}
	for _, raw := range listed.Items {
		claim, err := decode[nodeClaim](&raw)
		if err != nil {
			return err
		}
		p.claims, exists[claim.UID] = append(p.claims, claim), true
	}
	maps.DeleteFunc(p.process.states, func(uid types.UID, _ *state) bool { return !exists[uid] })
	return nil
}

// report keeps an error for the caller, and has the work tried again.
func (p *pass) report(err error) {
	if err != nil {
		p.errs = append(p.errs, err)
		p.wakeAt(p.now.Add(minute))
	}
}

func (p *pass) wakeAt(t time.Time) {
	if p.next.IsZero() || t.Before(p.next) {
		p.next = t
	}
}

// reached reports whether a time has come, and otherwise asks for a pass when it does.
func (p *pass) reached(t time.Time) bool {
	if p.now.Before(t) {
		p.wakeAt(t)
		return false
	}
	return true
}

func (p *pass) stateOf(uid types.UID) *state {
	if p.process.states[uid] == nil {
		p.process.states[uid] = &state{validations: map[string]validation{}}
	}
	return p.process.states[uid]
}

// withBackoff does an object's work in AWS, unless that has failed too recently.
func (p *pass) withBackoff(uid types.UID, work func() error) error {
	state := p.stateOf(uid)
	if !p.reached(state.retryAt) {
		return nil
	}
	err := work()
	if err == nil {
		state.failures = 0
		return nil
	}
	state.failures++
	state.retryAt = time.Now().Add(min(time.Duration(state.failures)*minute, longestBackoff))
	return err
}

// since reports whether the controller is of that release or a later one.
func (p *pass) since(release string) bool {
	return p.Version.AtLeast(version.MustParseGeneric(release))
}

// setting returns a variable of the controller's, of which the last one counts.
func (p *pass) setting(name string) string {
	for _, variable := range slices.Backward(p.Leader.Spec.Containers[0].Env) {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

func (p *pass) clusterName() string { return p.setting("CLUSTER_NAME") }

// codeOf returns the code of AWS's refusal, or "".
func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}
