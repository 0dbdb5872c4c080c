package karpenter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// Each of these checks is left out once a run has begun to wait, since it has made them before its first write.

func (d *design) checkExistingNodeRole(ctx context.Context) ([]plan.Finding, error) {
	arn := d.spec.NodeRoleARN
	if d.spec.CreateNodeRole || arn == "" || d.Run.AfterWait() {
		return nil, nil
	}
	role, err := iam.ReadRole(ctx, d.AWS, iam.NameInARN(arn))
	if err != nil {
		return nil, err
	}
	if aws.ToString(role.Arn) != arn {
		missing := plan.Blocker("role_not_found", arn, "The node role %s does not exist.", arn).
			WithRemedy("Correct node_iam_role_arn, or set create_node_iam_role to true.")
		if role.Exists() {
			missing = missing.WithRemedy("Give the ARN with its path and spelling: %s.", aws.ToString(role.Arn))
		}
		return []plan.Finding{missing}, nil
	}
	return d.facts.network.CheckRole(ctx, d.Input, launch.Role{LiveRole: role, Windows: d.spec.isForWindows(), Launches: d.spec.launches()})
}

// checkWayToJoin judges the type of the entry that the spec asks for, or of the one that it relies on.
func (d *design) checkWayToJoin(ctx context.Context) ([]plan.Finding, error) {
	s, role := d.spec, d.spec.NodeRoleARN
	if s.CreateNodeRole {
		role = d.AWS.IAMARN("role" + d.RulesFor(d.nodeRoleKey()).PathFor(s.NodeRolePath) + d.nodeRoleName())
	}
	judge := func(entryType string) []plan.Finding {
		findings := d.facts.network.CheckEntry(role, entryType, s.isForWindows())
		if len(findings) > 0 && !s.launches() {
			findings[0].Severity, findings[0].Remedy = plan.SeverityWarning, "Karpenter's nodes need an entry of the type EC2_LINUX or EC2_WINDOWS."
		}
		return findings
	}
	switch {
	case d.Run.AfterWait():
		return nil, nil
	case s.CreateAccessEntry:
		return judge(s.AccessEntryType), nil
	}
	missing := plan.Warning("no_access_entry", "create_access_entry", "Nodes cannot join until the node role has an access entry or a line in aws-auth.").
		WithRemedy("Make sure that it has one, or set create_access_entry to true.")
	entry := eks.AccessEntry{AWS: d.AWS, RoleARN: role}
	if role == "" || d.Owns(entry.Key()) { // One of the enablement's own is about to go.
		return []plan.Finding{missing}, nil
	}
	switch live, err := entry.Read(ctx); {
	case live != nil:
		return judge(aws.ToString(live.Type)), nil
	case err == nil && s.launches() && eks.ModeOf(d.Cluster) == ekstypes.AuthenticationModeApi:
		return []plan.Finding{d.Waivable(
			plan.Blocker("node_role_unmapped", role, "No node can join with the role %s, which has no access entry. The cluster does not read aws-auth.", iam.NameInARN(role)).
				WithRemedy("Set create_access_entry to true, or make the entry first."))}, nil
	default:
		return []plan.Finding{missing}, err
	}
}

func (d *design) checkCNIRole(ctx context.Context) ([]plan.Finding, error) {
	if !d.spec.CreateNodeRole || d.spec.NodeRoleAttachCNI || d.Run.AfterWait() {
		return nil, nil
	}
	hasOwn, err := launch.CNIHasRole(ctx, d.AWS)
	if hasOwn {
		return nil, nil
	}
	return []plan.Finding{
		plan.Warning("no_cni_policy", "node_iam_role_attach_cni_policy", "Nodes will not become ready unless the VPC CNI gets its permissions elsewhere.").
			WithRemedy("Make sure that the aws-node service account has a role of its own."),
	}, err
}

// checkExistingProfile finds out whether a profile that the spec only names can be given to Karpenter. A run needs that too.
func (d *design) checkExistingProfile(ctx context.Context) ([]plan.Finding, error) {
	s := d.spec
	if s.InstanceProfileName == "" || s.CreateInstanceProfile {
		return nil, nil
	}
	role := iam.NameInARN(s.NodeRoleARN)
	if s.CreateNodeRole {
		role = d.nodeRoleName()
	}
	answer, err := d.AWS.IAM.GetInstanceProfile(ctx, &iamsdk.GetInstanceProfileInput{InstanceProfileName: &s.InstanceProfileName})
	switch {
	case cloud.IsAbsent(err) || d.Owns(d.instanceProfile().Key()):
		d.facts.profileFault = "create_instance_profile is false, and there is no other profile of that name"
	case err != nil:
		return nil, err
	case role != "" && !slices.ContainsFunc(answer.InstanceProfile.Roles, func(held iamtypes.Role) bool { return aws.ToString(held.RoleName) == role }):
		d.facts.profileFault = "that profile does not hold the node role " + role
	}
	return nil, nil
}

// checkImage looks the alias up as Karpenter does, in SSM's public parameters.
func (d *design) checkImage(ctx context.Context) ([]plan.Finding, error) {
	install := d.spec.Install
	if install == nil || !install.CreateNodePool || d.Run.AfterWait() {
		return nil, nil
	}
	var lacking []string
	for _, architecture := range install.Architectures {
		name := imageParameter(install.AMIAlias, architecture, d.KubernetesVersion())
		var err error
		if name != "" {
			_, err = d.AWS.SSM.GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
		}
		if name == "" || cloud.IsAbsent(err) {
			lacking = append(lacking, architecture)
		} else if err != nil {
			return nil, err
		}
	}
	if len(lacking) == 0 {
		return nil, nil
	}
	finding := plan.Warning("image_not_found", install.AMIAlias, "The ami_alias %s has no image for Kubernetes %s on %s, so Karpenter would launch no such node.",
		install.AMIAlias, d.KubernetesVersion(), strings.Join(lacking, " or ")).
		WithRemedy("Set install.ami_alias to al2023@latest, or to a release that AWS has published for that version.")
	if len(lacking) == len(install.Architectures) && d.spec.launches() {
		finding.Severity = plan.SeverityBlocker
		finding = d.Waivable(finding)
	}
	return []plan.Finding{finding}, nil
}

// imageParameter is empty for an architecture that the family lacks.
func imageParameter(alias, architecture, kubernetes string) string {
	family, release, _ := strings.Cut(alias, "@")
	machine, arm := "x86_64", ""
	if architecture == "arm64" {
		machine, arm = "arm64", "-arm64"
	}
	amazonLinux := func(folder, image string) string {
		if image += "-" + kubernetes + "-" + release; release == "latest" {
			image = "recommended"
		}
		return fmt.Sprintf("/aws/service/eks/optimized-ami/%s/%s/%s/image_id", kubernetes, folder, image)
	}
	switch {
	case family == "al2023":
		return amazonLinux("amazon-linux-2023/"+machine+"/standard", "amazon-eks-node-al2023-"+machine+"-standard")
	case family == "al2":
		return amazonLinux("amazon-linux-2"+arm, "amazon-eks"+arm+"-node")
	case family == "bottlerocket":
		return fmt.Sprintf("/aws/service/bottlerocket/aws-k8s-%s/%s/%s/image_id", kubernetes, machine, strings.TrimPrefix(release, "v"))
	case arm == "":
		return fmt.Sprintf("/aws/service/ami-windows-latest/Windows_Server-%s-English-Core-EKS_Optimized-%s/image_id", strings.TrimPrefix(family, "windows"), kubernetes)
	}
	return ""
}
