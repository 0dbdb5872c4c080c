package karpenterpool

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// facts is what has been read for a request. A run that goes on after a wait has its plan's choices, and reads only the objects.
type facts struct {
	installation
	layout
	// livePool and liveClass are the layout's pool and base, with all their fields.
	livePool, liveClass *unstructured.Unstructured
	image               image
	role                nodeRole

	// The rest is for checks alone. skipped has a finding for each read that was denied.
	skipped    []plan.Finding
	network    *launch.Facts
	controller controllerRole
	roleFacts  roleFacts
	key        *diskKey
	// catalog is nil where it could not be read.
	catalog *karpenter.Catalog
	// daemonSets are read only for a pool with startup taints, and pods only where nodes are replaced.
	daemonSets []*appsv1.DaemonSet
	pods       *podFacts
}

// installation is the cluster's Karpenter. It is zero where Fitout does not look into the cluster.
type installation struct {
	// apiVersion is the best in which the cluster serves an EC2NodeClass, if it does.
	apiVersion  string
	controllers []pools.Controller
	state       karpenter.State
}

func (f facts) examples() []*karpenter.NodeClass {
	return exampleClasses(f.state, f.className, f.family)
}

// isHeld tells a pool whose removal was begun, and given up.
func (l layout) isHeld() bool {
	return l.live.Pool != nil && kuberesource.IsPoolHeld(l.live.Pool.Annotations)
}

func readInstallation(ctx context.Context, in kind.Input) (found installation, err error) {
	for _, version := range []string{"v1", "v1beta1"} {
		if served, err := in.Kube.Serves(ctx, karpenter.ClassKind.GroupKind().WithVersion(version)); err != nil {
			return found, err
		} else if served {
			found.apiVersion = version
			break
		}
	}
	if found.apiVersion == "" {
		return found, nil
	}
	if found.controllers, err = pools.ReadControllers(ctx, in.Kube); err != nil {
		return found, err
	}
	found.state, err = karpenter.Read(ctx, in.Kube)
	return found, err
}

func hasAutoMode(in kind.Input) bool { return aws.ToBool(lo.FromPtr(in.Cluster.ComputeConfig).Enabled) }

// factReader fills in facts. Reads that run at the same time set different fields.
type factReader struct {
	params
	facts
}

// gatherFacts stops once a blocker is certain.
func gatherFacts(ctx context.Context, p params) (_ facts, err error) {
	r := &factReader{params: p}
	if p.spec.Manage {
		if r.installation, err = readInstallation(ctx, p.Input); err != nil {
			return facts{}, err
		}
	}
	r.layout = layoutOf(p, r.state)
	if len(checkInstallation(p, r.facts)) > 0 {
		return r.facts, nil
	}
	err = cloud.Together(
		func() error { return r.readObjects(ctx) },
		func() (err error) {
			r.image, err = readImage(ctx, p, r.layout)
			return err
		},
		func() error { return r.readNetworkAndRole(ctx) })
	if err != nil || p.Run.AfterWait() || len(checkChoices(p, r.facts)) > 0 {
		return r.facts, err
	}
	err = r.readForChecks(ctx)
	return r.facts, err
}

func (r *factReader) readObjects(ctx context.Context) (err error) {
	if r.live.Pool != nil {
		r.livePool, err = r.Kube.Get(ctx, kube.Ref{Kind: karpenter.PoolKind, Name: r.live.Pool.Name})
	}
	if r.base != nil && err == nil {
		r.liveClass, err = r.Kube.Get(ctx, kube.Ref{Kind: karpenter.ClassKind, Name: r.base.Name})
	}
	r.livePool, r.liveClass = karpenter.Unheld(r.livePool), karpenter.Unheld(r.liveClass)
	return err
}

func (r *factReader) readNetworkAndRole(ctx context.Context) (err error) {
	if r.Run.InProgress() {
		r.role = nodeRole{arn: r.Pins[rolePin], profile: r.Pins[profilePin]}
	}
	if r.Run.AfterWait() {
		return nil
	}
	groups := slices.Concat(r.spec.SecurityGroups, launch.ChoiceIn(r.LastPins, launch.SecurityGroups).IDs)
	for _, class := range r.state.Classes {
		groups = append(groups, class.SecurityGroupIDs()...)
	}
	if r.network, err = launch.Read(ctx, r.newBuilder(), launch.Query{Groups: groups}); err != nil {
		return err
	}
	if r.controller, err = readControllerRole(ctx, r.Input, r.spec.Manage, r.controllers); err != nil || r.Run.InProgress() {
		return err
	}
	r.role, err = r.chooseRole(ctx)
	return err
}

func (r *factReader) readForChecks(ctx context.Context) error {
	d, err := newDesign(r.newBuilder(), r.params, r.facts)
	if err != nil {
		return err
	}
	check := func(about string, read func(context.Context, design) error) kit.Check {
		return kit.Check{About: about, Run: func(ctx context.Context) ([]plan.Finding, error) { return nil, read(ctx, d) }}
	}
	r.skipped, err = kit.RunChecks(ctx,
		check(aboutLaunch, r.readCatalog), check("the node role", r.readRoleFacts), check("the disks' key", r.readKey),
		check("who takes the startup taints off", r.readDaemonSets))
	if err != nil || len(replacementOf(r.params, r.facts, d).claims) == 0 {
		return err
	}
	return r.readPods(ctx, d)
}

const aboutLaunch = "that the pool can launch a node"

func (r *factReader) readCatalog(ctx context.Context, d design) error {
	zones := r.network.Zones(d.subnets.IDs)
	if len(zones) == 0 { // The check of the network says why.
		return nil
	}
	// The present pool's types are read too, to tell whether the nodes will boot other images.
	catalog, err := karpenter.ReadCatalog(ctx, r.AWS, zones, lo.Compact([]*karpenter.NodePool{d.Pool, r.live.Pool})...)
	if err == nil {
		r.catalog = &catalog
	}
	return err
}

func (r *factReader) readDaemonSets(ctx context.Context, d design) (err error) {
	if r.spec.Manage && len(d.Pool.Spec.Template.Spec.StartupTaints) > 0 {
		r.daemonSets, err = kube.List[appsv1.DaemonSet](ctx, r.Kube, kube.Kind("apps/v1", "DaemonSet"), kube.Query{})
	}
	return err
}
