package workloadidentity

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// inside is what the cluster has of the service account.
type inside struct {
	// account is nil where it is missing.
	account      *corev1.ServiceAccount
	hasNamespace bool
	pods         []*corev1.Pod
	workloads    []*kuberesource.Roller
}

// annotatedRole is the role that the service account has by IRSA, if any is known.
func (in *inside) annotatedRole() string {
	if in == nil || in.account == nil {
		return ""
	}
	return in.account.Annotations[kuberesource.IRSAAnnotation]
}

// workloadOf is nil for a bare pod, a Job's, or one of any other controller.
func (in *inside) workloadOf(pod *corev1.Pod) *kuberesource.Roller {
	if i := slices.IndexFunc(in.workloads, func(workload *kuberesource.Roller) bool { return workload.Runs(pod) }); i >= 0 {
		return in.workloads[i]
	}
	return nil
}

// podNames is empty where no pod passes.
func (in *inside) podNames(passes func(*corev1.Pod) bool) string {
	var names []string
	for _, pod := range in.pods {
		if passes(pod) {
			names = append(names, pod.Name)
		}
	}
	return english.Some(names)
}

// windowsWorkloads names those that run on Windows, and tells whether there are no others.
func (in *inside) windowsWorkloads() (names []string, all bool) {
	if in == nil {
		return nil, false
	}
	workloads := credcheck.Workloads(in.workloads, in.pods)
	for _, workload := range lo.Filter(workloads, func(item credcheck.Workload, _ int) bool { return item.OnWindows() }) {
		names = append(names, workload.Name)
	}
	return names, len(names) == len(workloads)
}

// podFacts adds the CronJobs, which need their role although no pod of theirs may be running.
func (d *design) podFacts(ctx context.Context) (credcheck.Facts, error) {
	credentials := d.credentials(d.mode)
	cronJobs, err := credentials.ReadCronJobs(ctx)
	workloads := credcheck.Workloads(slices.Concat(d.inside.workloads, cronJobs), d.inside.pods)
	return credcheck.Facts{Credentials: credentials, Account: d.inside.account, Workloads: workloads}, err
}

// readAccount reads what AWS knows.
func (d *design) readAccount(ctx context.Context) error {
	return cloud.Together(
		func() (err error) {
			d.compute, err = kit.ReadCompute(ctx, d.Input)
			return err
		},
		func() (err error) {
			d.liveAssociation, err = d.association().Read(ctx)
			return err
		},
		func() error { return d.readRole(ctx) })
}

func (d *design) readRole(ctx context.Context) error {
	name, _ := d.recordedRole()
	if name == "" {
		name = d.roleName() // One that has lost its record is adopted.
	}
	live, err := iam.ReadRole(ctx, d.AWS, name)
	if err != nil {
		return fmt.Errorf("reading the role %s: %w", name, err)
	}
	if owner := kuberesource.RoleOwner(live); owner == d.Owner || d.Adopts(plan.NewKey(iam.RoleType, name), owner) {
		d.liveRole = live
	}
	return nil
}

// lookInside dials only where the request leaves something open, and insists only where it has work to do there.
func (d *design) lookInside(ctx context.Context) error {
	likely := d.settledMode()
	if likely == "" && d.fargateProfile() != "" {
		likely = irsa
	}
	needed := likely == irsa || d.spec.Restart || d.isLeaving(irsa)
	switch {
	case !d.InCluster.Manage || d.spec.isAWSOnly() && !needed:
		d.Report(plan.Info("pods_unchecked", d.spec.subject(), "Fitout does not look into the cluster for this request, so it knows nothing of the pods of %s, or of a role that they have by IRSA.", d.spec.subject()).
			WithRemedy("Restart those that are running once the request has succeeded: a pod gets its role only as it is made."))
		return nil
	case needed:
		return d.readInside(ctx)
	}
	return d.tryInside(ctx, "which pods have to be restarted, or whether they have another role by IRSA, which this one would replace")
}

const unreachablePin = "kubernetes unreachable"

// tryInside goes on without a cluster that cannot be reached. A run does not wait for one that its plan did without.
func (d *design) tryInside(ctx context.Context, about string) (err error) {
	failure, unreachable := cloud.Failure{Message: "it could not get into the cluster for the last plan", Remedy: "A new request tries again."}, true
	if d.Pins[unreachablePin] != "true" {
		err = d.readInside(ctx)
		failure, unreachable = kube.Classify(err)
	}
	if d.Spec != nil && d.inside.annotatedRole() != "" && d.settledMode() == "" {
		return err // What was seen before any failure settles it: this is IRSA, which needs the cluster.
	}
	if d.Pin(unreachablePin, strconv.FormatBool(unreachable)); !unreachable {
		return err
	}
	d.inside = nil
	d.Report(plan.Skipped(d.spec.subject(), about, failure.Message).
		WithRemedy("%s With manage_kubernetes false, Fitout does not try.", failure.Remedy))
	return nil
}

// readInside makes one call at a time, so that a cluster that is out of reach costs one.
func (d *design) readInside(ctx context.Context) (err error) {
	in, subject := &inside{hasNamespace: true}, d.credentials(podIdentity)
	d.inside = in
	if in.account, err = subject.ReadAccount(ctx); err != nil {
		return err
	}
	if in.account == nil {
		namespace, err := d.Kube.Get(ctx, kube.Ref{Kind: kube.Kind("v1", "Namespace"), Name: d.spec.Namespace})
		if err != nil {
			return err
		}
		in.hasNamespace = namespace != nil && namespace.GetDeletionTimestamp() == nil
	}
	if in.pods, err = subject.ReadPods(ctx); err != nil {
		return err
	}
	in.workloads, err = subject.ReadRollers(ctx)
	return err
}
