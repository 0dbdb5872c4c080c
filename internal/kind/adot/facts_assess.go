package adot

import (
	"context"
	"slices"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// assessmentFacts is what an assessment knows. It keeps the error of each read, which becomes a skipped check.
type assessmentFacts struct {
	addon    *ekstypes.Addon
	addonErr error
	// operators are read where there is no add-on.
	operators    []operatorFacts
	operatorsErr error
	// versions are those of the add-on that EKS offers. They are read where there is a version to compare.
	versions    eks.Offer
	versionsErr error
}

type operatorFacts struct {
	deployment  *unstructured.Unstructured
	notReady    string
	notReadyErr error
}

func gatherAssessmentFacts(ctx context.Context, in kind.Input) (f assessmentFacts) {
	f.addon, f.addonErr = eks.ReadAddon(ctx, in.AWS, addonName)
	if f.addon == nil {
		f.operators, f.operatorsErr = readOperators(ctx, in.Kube)
	}
	hasVersion := func(operator operatorFacts) bool { return versionOf(operator.deployment).Minor() != "" }
	if f.addon != nil || slices.ContainsFunc(f.operators, hasVersion) {
		f.versions, f.versionsErr = eks.OfferOf(ctx, in.AWS, addonName, in.KubernetesVersion())
	}
	return f
}

func readOperators(ctx context.Context, cluster *kube.Cluster) (operators []operatorFacts, err error) {
	deployments, err := readOperatorDeployments(ctx, cluster)
	for _, deployment := range deployments {
		operator := operatorFacts{deployment: &deployment}
		operator.notReady, operator.notReadyErr = cluster.WhyNotReady(ctx, &deployment)
		operators = append(operators, operator)
	}
	return operators, err
}
