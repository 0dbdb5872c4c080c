package adot

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// facts is all that build knows of the account and the cluster. What a request does not need stays empty.
type facts struct {
	compute kit.Compute
	// nodes are the Linux nodes that are not Fargate's.
	nodes []*corev1.Node
	// namespaceLabels are those of the collectors' namespace.
	namespaceLabels map[string]string

	certManager       existingCertManager
	certManagerCharts []helm.Version

	operator       existingOperator
	operatorCharts []helm.Version

	// addon is nil where the cluster has none.
	addon         *ekstypes.Addon
	addonVersions eks.Offer
	// addonRoleExists is about the spec's service_account_role_arn.
	addonRoleExists bool
}

// gatherFacts reads no further once the request is sure to be blocked.
func gatherFacts(ctx context.Context, in kind.Input, spec spec) (facts, error) {
	r := request{in: in, spec: spec}
	for _, step := range preflight {
		if err := step.read(ctx, &r); err != nil {
			return facts{}, err
		}
		if kit.HasBlocker(step.check(r)) {
			break
		}
	}
	return r.facts, nil
}

// readNodes also finds out early whether Fitout can reach the cluster.
func readNodes(ctx context.Context, r *request) (err error) {
	r.facts.compute, err = kit.ReadCompute(ctx, r.in)
	if err != nil || !r.spec.Manage {
		return err
	}
	r.facts.nodes, err = kit.ReadNodes(ctx, r.in)
	return err
}

func readNamespace(ctx context.Context, r *request) error {
	if r.spec.Collectors.Logs == nil || !r.spec.Manage {
		return nil
	}
	namespace, err := r.in.Kube.Get(ctx, kube.Ref{Kind: kube.Kind("v1", "Namespace"), Name: r.spec.namespace()})
	if namespace != nil {
		r.facts.namespaceLabels = namespace.GetLabels()
	}
	return err
}

func readCertManager(ctx context.Context, r *request) (err error) {
	if !r.spec.installsOperator() || !r.spec.Manage {
		return nil
	}
	if r.facts.certManager, err = readExistingCertManager(ctx, r.in); err != nil {
		return err
	}
	if chooseCertManager(*r) == installCertManager {
		r.facts.certManagerCharts, err = r.in.Charts.Versions(ctx, helm.CertManager)
	}
	return err
}

func readExistingCertManager(ctx context.Context, in kind.Input) (existingCertManager, error) {
	crd, err := readCRD(ctx, in.Kube, certificateCRD)
	if err != nil {
		return existingCertManager{}, err
	}
	query := kube.Query{Labels: "app.kubernetes.io/component in (controller, webhook)"}
	deployments, err := kube.List[appsv1.Deployment](ctx, in.Kube, deploymentKind, query)
	return identifyCertManager(in.Owner, crd, deployments), err
}

func readOperator(ctx context.Context, r *request) (err error) {
	if r.spec.Manage {
		r.facts.operator, err = readExistingOperator(ctx, r.in.Kube)
	}
	return err
}

func readAddon(ctx context.Context, r *request) (err error) {
	if r.spec.usesAddon() && r.spec.Manage {
		r.facts.addon, err = eks.ReadAddon(ctx, r.in.AWS, addonName)
	}
	return err
}

func readOperatorVersions(ctx context.Context, r *request) (err error) {
	switch {
	case r.spec.usesAddon():
		return readAddonSettings(ctx, r)
	case r.spec.EnableChart && r.spec.Manage:
		r.facts.operatorCharts, err = r.in.Charts.Versions(ctx, helm.OpenTelemetryOperator)
	}
	return err
}

func readAddonSettings(ctx context.Context, r *request) (err error) {
	r.facts.addonVersions, err = eks.OfferOf(ctx, r.in.AWS, addonName, r.in.KubernetesVersion())
	if err != nil {
		return err
	}
	// With manage_kubernetes, readAddon has it already.
	if !r.spec.Manage && keepsAddonVersion(*r) && len(r.facts.addonVersions.Versions) > 0 {
		if r.facts.addon, err = eks.ReadAddon(ctx, r.in.AWS, addonName); err != nil {
			return err
		}
	}
	roleARN := r.spec.Addon.RoleARN
	if roleARN == "" {
		return nil
	}
	role, err := iam.ReadRole(ctx, r.in.AWS, iam.NameInARN(roleARN))
	r.facts.addonRoleExists = aws.ToString(role.Arn) == roleARN
	return err
}

func readExistingOperator(ctx context.Context, cluster *kube.Cluster) (found existingOperator, err error) {
	if found.crd, err = readCRD(ctx, cluster, "opentelemetrycollectors.opentelemetry.io"); err != nil {
		return found, err
	}
	found.deployments, err = readOperatorDeployments(ctx, cluster)
	return found, err
}

func readCRD(ctx context.Context, cluster *kube.Cluster, name string) (*unstructured.Unstructured, error) {
	return cluster.Get(ctx, kube.Ref{Kind: manifest.CRD.WithVersion("v1"), Name: name})
}

func readOperatorDeployments(ctx context.Context, cluster *kube.Cluster) ([]unstructured.Unstructured, error) {
	return cluster.List(ctx, deploymentKind, kube.Query{Labels: "app.kubernetes.io/name=" + operatorName})
}
