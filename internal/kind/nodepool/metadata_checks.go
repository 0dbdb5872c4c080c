package nodepool

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// nodeUser is a workload that the change cuts off from the node's credentials.
type nodeUser struct {
	*workload.Workload
	use
	settings
}

func (u nodeUser) account() string { return accountOf(u.Workload) }

func accountOf(w *workload.Workload) string {
	return w.Namespace + "/" + w.Sample.Spec.ServiceAccountName
}

// checkMetadataUsers finds the pods that rely on the node's metadata service, or on the role that it serves, and would lose that.
func (d *design) checkMetadataUsers(ctx context.Context, s *survey) error {
	instances, err := d.oldInstances(ctx)
	if err != nil {
		return err
	}
	wasOpen := slices.ContainsFunc(append(slices.Clone(instances), nextInstance(d.base, instances)), isOpenToPods)
	closes := wasOpen && d.spec.HopLimit == 1 && !d.spec.KeepTemplate
	dropsGrants := aws.ToString(d.base.NodeRole) != d.want.RoleARN && len(d.facts.applicationGrants) > 0
	losers := lo.Filter(s.possible(), func(w *workload.Workload, _ int) bool {
		if w.Sample.Spec.HostNetwork {
			return dropsGrants && !isPartOfNode(w.Sample)
		}
		return closes || dropsGrants && wasOpen
	})
	if len(losers) == 0 {
		return nil
	}
	identities, err := d.readIdentities(ctx)
	if err != nil {
		return err
	}
	configs, err := d.readConfigMaps(ctx, losers)
	if err != nil {
		return err
	}
	var roleless []nodeUser
	for _, w := range losers {
		user := nodeUser{Workload: w, settings: settingsOf(w.Sample, configs)}
		user.use = useOf(w, user.settings)
		_, hasRole := identities[user.account()]
		if !hasRole && !user.hasOwnCredentials() {
			roleless = append(roleless, user)
		}
		if closes && !w.Sample.Spec.HostNetwork {
			d.checkOtherMetadata(user, hasRole)
		}
	}
	d.checkCredentials(s, roleless)
	return d.checkGrantsCovered(ctx, s, roleless, identities)
}

// checkCredentials is for the workloads that have no role of their own.
func (d *design) checkCredentials(s *survey, roleless []nodeUser) {
	var unknown []string
	byAccount := map[string][]nodeUser{} // One identity serves them all.
	for _, user := range roleless {
		if user.sign == "" {
			unknown = append(unknown, user.String())
		} else {
			byAccount[user.account()] = append(byAccount[user.account()], user)
		}
	}
	for _, users := range byAccount {
		remedy := d.identityRemedy(s, users)
		for _, user := range users {
			d.reportWaivable(plan.Blocker("loses_credentials", user.String(), "%s would lose the node's credentials: %s, and its service account %s has no role.",
				user.Workload, user.sign, user.Sample.Spec.ServiceAccountName).WithRemedy("%s", remedy))
		}
	}
	if len(unknown) > 0 && len(d.facts.applicationGrants) > 0 {
		d.Report(plan.Warning("credentials_unknown", d.Name, "These have no role and show no sign of using AWS, but could be using the node role's %s: %s.", d.applicationActions(), listSome(unknown)).
			WithRemedy("CloudTrail shows what the node role is used for. Give any that need it a workload-identity first."))
	}
}

// checkPodIdentityUsers finds the pods whose credentials the agent could not get with the new nodes' role.
func (d *design) checkPodIdentityUsers(ctx context.Context, s *survey) error {
	var users []string
	for _, w := range s.affected() {
		if settingsOf(w.Sample, nil).hasVariable(podIdentityVariable) {
			users = append(users, w.String())
		}
	}
	arn := d.want.RoleARN
	if len(users) == 0 || arn == aws.ToString(d.base.NodeRole) {
		return nil
	}
	findings, err := kit.RunChecks(ctx, kit.Check{About: "that the new node role serves Pod Identity", Run: func(ctx context.Context) ([]plan.Finding, error) {
		if serves, err := kit.ServesPodIdentity(ctx, d.Input, arn); err != nil || serves {
			return nil, err
		}
		return one(d.Waivable(plan.Blocker("pod_identity_denied", arn, "With the new node role, Pod Identity would give no credentials to %s.", listSome(users)).WithRemedy(kit.AgentPermissionRemedy)))
	}})
	d.Report(findings...)
	return err
}

// isOpenToPods minds that IMDSv1 reaches a pod whatever the hop limit.
func isOpenToPods(instance ec2types.Instance) bool {
	options := instance.MetadataOptions
	return options == nil || options.HttpEndpoint != ec2types.InstanceMetadataEndpointStateDisabled &&
		(options.HttpTokens != ec2types.HttpTokensStateRequired || aws.ToInt32(options.HttpPutResponseHopLimit) > 1)
}

// checkOtherMetadata is for what a role does not fix. EKS tells a pod its region when it gives it a role.
func (d *design) checkOtherMetadata(user nodeUser, hasRole bool) {
	w := user.Workload
	if user.regionSetting != "" && !hasRole && !user.hasVariable("AWS_REGION", "AWS_DEFAULT_REGION") && !user.hasFlag("--aws-region") {
		d.reportWaivable(plan.Blocker("loses_region", w.String(), "%s asks the node for its region.", w).WithRemedy("Set %s to %s.", user.regionSetting, d.AWS.Region))
	}
	if user.needsVPC && !user.hasFlag("--aws-vpc-id", "--aws-vpc-tags") {
		d.reportWaivable(plan.Blocker("loses_region", w.String(), "%s asks the node for its VPC.", w).
			WithRemedy("Give it --aws-vpc-id=%s and --aws-region=%s, which are its chart's vpcId and region.", aws.ToString(d.Cluster.ResourcesVpcConfig.VpcId), d.AWS.Region))
	}
	if user.degrades != "" {
		d.Report(plan.Warning("needs_imds", w.String(), "Without the node's metadata, %s %s.", w, user.degrades).WithRemedy("Run it with hostNetwork, or set imds_hop_limit to 2."))
	}
	if user.needsMetadata || user.inConfig != nil && user.inConfig.MatchString(user.text()) {
		d.reportWaivable(plan.Blocker("needs_imds", w.String(), "%s reads the node's metadata itself, even with a role of its own.", w).
			WithRemedy("Run it with hostNetwork, drop what reads the metadata, or set imds_hop_limit to 2."))
	}
}
