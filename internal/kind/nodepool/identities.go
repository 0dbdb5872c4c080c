package nodepool

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// identity is how a service account gets a role: by an association, or else by its annotation.
type identity struct{ associationID, roleARN string }

// readIdentities goes by service accounts, since a moved pod is a new one, and gets what its account has by then.
func (d *design) readIdentities(ctx context.Context) (map[string]identity, error) {
	client, err := d.Kube.Clientset(ctx)
	if err != nil {
		return nil, err
	}
	identities := map[string]identity{}
	if err := kube.EachPage(ctx, "service accounts", client.CoreV1().ServiceAccounts("").List, func(page *corev1.ServiceAccountList) {
		for _, account := range page.Items {
			if arn := account.Annotations[kit.RoleAnnotation]; arn != "" {
				identities[account.Namespace+"/"+account.Name] = identity{roleARN: arn}
			}
		}
	}); err != nil {
		return nil, err
	}
	associations, err := cloud.All(ctx, ekssdk.NewListPodIdentityAssociationsPaginator(d.AWS.EKS, &ekssdk.ListPodIdentityAssociationsInput{ClusterName: &d.AWS.Cluster}),
		func(page *ekssdk.ListPodIdentityAssociationsOutput) []ekstypes.PodIdentityAssociationSummary {
			return page.Associations
		})
	for _, association := range associations {
		identities[aws.ToString(association.Namespace)+"/"+aws.ToString(association.ServiceAccount)] = identity{associationID: aws.ToString(association.AssociationId)}
	}
	return identities, err
}

// permissionsOf has none for a role that Fitout cannot read, such as another account's.
func (d *design) permissionsOf(ctx context.Context, of identity) (permissions policydoc.Document, err error) {
	defer func() {
		if cloud.IsDenied(err) || cloud.IsAbsent(err) {
			permissions, err = policydoc.Document{}, nil
		}
	}()
	arn := of.roleARN
	if of.associationID != "" {
		answer, err := d.AWS.EKS.DescribePodIdentityAssociation(ctx, &ekssdk.DescribePodIdentityAssociationInput{ClusterName: &d.AWS.Cluster, AssociationId: &of.associationID})
		if err != nil {
			return permissions, err
		}
		arn = aws.ToString(answer.Association.RoleArn)
	}
	if place, err := cloud.PlaceOf(arn); err != nil || place.Account != d.AWS.Account {
		return permissions, nil //nolint:nilerr // An annotation can hold anything.
	}
	role, err := iam.ReadRole(ctx, d.AWS, iam.NameInARN(arn))
	if err != nil {
		return permissions, err
	}
	return iam.ReadPermissions(ctx, d.AWS, role)
}

// checkGrantsCovered starts from the role, since a pod may use it with no sign that Fitout can see, as by settings in a Secret.
func (d *design) checkGrantsCovered(ctx context.Context, s *survey, roleless []nodeUser, identities map[string]identity) error {
	if len(roleless) == 0 || len(d.facts.applicationGrants) == 0 {
		return nil
	}
	var accounts []string
	for _, w := range s.possible() {
		if _, hasRole := identities[accountOf(w)]; hasRole {
			accounts = append(accounts, accountOf(w))
		}
	}
	accounts = sets.List(sets.New(accounts...))
	permissions := make([]policydoc.Document, len(accounts))
	if err := cloud.Each(accounts, func(i int, account string) (err error) {
		permissions[i], err = d.permissionsOf(ctx, identities[account])
		return err
	}); err != nil {
		return err
	}
	if left := uncovered(d.facts.applicationGrants, permissions); len(left) > 0 {
		arn := aws.ToString(d.base.NodeRole)
		d.reportWaivable(plan.Blocker("grants_uncovered", arn, "Pods lose the credentials of the node role %s, and no workload's own role on these nodes covers its %s.",
			iam.NameInARN(arn), english.Some(describeGrants(left))).
			WithRemedy("CloudTrail shows what the role is used for. Give the workloads that need these a workload-identity, or take them off the role, then replan."))
	}
	return nil
}

// uncovered takes an identity's conditions to suit its workload. One that may do everything says nothing of who needs a grant.
func uncovered(grants []policydoc.Grant, identities []policydoc.Document) []policydoc.Grant {
	var allowed policydoc.Document
	for _, document := range identities {
		for _, statement := range document.Statement {
			if statement.Effect == policydoc.Allow && len(statement.Action) > 0 && !slices.Contains(statement.Action, "*") {
				statement.Condition = nil
				allowed.Statement = append(allowed.Statement, statement)
			}
		}
	}
	covering := policydoc.NewIndex(allowed)
	var gaps []policydoc.Statement
	for _, statement := range policydoc.DocumentOf(grants).Statement {
		gaps = slices.AppendSeq(gaps, covering.Gaps(statement))
	}
	return policydoc.GrantsOnlyIn([]policydoc.Document{policydoc.New(gaps...)}, nil)
}
