package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

// The tables follow Rhino Security Labs' "AWS IAM Privilege Escalation" and the paths of Datadog's pathfinding.cloud.

const inIAM = "arn:{partition}:iam::{account}:"

var (
	someRole       = []string{inIAM + "role/*"}
	someUser       = []string{inIAM + "user/*"}
	someGroup      = []string{inIAM + "group/*"}
	somePolicy     = []string{inIAM + "policy/*"}
	anyRoleHere    = unscopedRoles(inIAM)
	anyRoleAtAll   = unscopedRoles("arn:{partition}:iam::*:")
	identityCenter = []string{"arn:{partition}:sso:::*", "arn:{partition}:identitystore:::*", "arn:{partition}:identitystore::*:*"}
)

// unscopedRoles include the administrators that AWS itself sets up, however a policy names them.
func unscopedRoles(prefix string) (arnPatterns []string) {
	for _, name := range []string{policydoc.AnyName, "OrganizationAccountAccessRole", "AWSControlTowerExecution", "AWSCloudFormationStackSetExecutionRole"} {
		arnPatterns = append(arnPatterns, prefix+"role/"+name)
	}
	return arnPatterns
}

func unscoped(service, resourceType string) []string {
	return []string{"arn:{partition}:" + service + ":*:{account}:" + resourceType + policydoc.AnyName}
}

// escalations each take one of their actions, on a resource that matches one of their ARN patterns.
var escalations = []struct {
	actions string
	on      []string
	// why completes "lets it".
	why string
}{
	{"iam:AttachRolePolicy iam:PutRolePolicy", someRole, "give a role any policy"},
	{"iam:CreatePolicyVersion iam:SetDefaultPolicyVersion", somePolicy, "change what a policy allows"},
	{"iam:UpdateAssumeRolePolicy", someRole, "make another role trust it"},
	{"iam:AttachUserPolicy iam:PutUserPolicy", someUser, "give a user any policy"},
	{"iam:AttachGroupPolicy iam:PutGroupPolicy", someGroup, "give a group any policy"},
	{"iam:AddUserToGroup", someGroup, "give a user a group's permissions"},
	{"iam:CreateAccessKey iam:CreateLoginProfile iam:UpdateLoginProfile", someUser, "sign in as a user"},
	{"iam:PutRolePermissionsBoundary iam:DeleteRolePermissionsBoundary iam:DetachRolePolicy iam:DeleteRolePolicy", someRole, "lift what limits a role"},
	{"iam:PutUserPermissionsBoundary iam:DeleteUserPermissionsBoundary iam:DetachUserPolicy iam:DeleteUserPolicy", someUser, "lift what limits a user"},
	{"iam:DetachGroupPolicy iam:DeleteGroupPolicy iam:RemoveUserFromGroup", someGroup, "lift what limits a group's users"},
	{"iam:DeleteRole", anyRoleHere, "delete any role"},
	{"iam:UpdateSAMLProvider iam:CreateSAMLProvider", []string{inIAM + "saml-provider/*"}, "vouch for anyone to the roles that trust a provider"},
	{"iam:UpdateOpenIDConnectProviderThumbprint iam:AddClientIDToOpenIDConnectProvider",
		[]string{inIAM + "oidc-provider/*"}, "widen whom a provider vouches for"},
	{"organizations:AttachPolicy organizations:DetachPolicy organizations:UpdatePolicy organizations:MoveAccount organizations:LeaveOrganization",
		[]string{"arn:{partition}:organizations::*:*"}, "lift the organisation's limits"},
	{"sts:AssumeRoot", []string{"arn:{partition}:iam::*:root"}, "become an account's root user"},
	{"sso:CreateAccountAssignment sso:PutInlinePolicyToPermissionSet sso:AttachManagedPolicyToPermissionSet identitystore:CreateGroupMembership",
		identityCenter, "give out access through IAM Identity Center"},
	{"sts:AssumeRole", anyRoleAtAll, "become any role that trusts the account"},

	{"lambda:UpdateFunctionCode lambda:UpdateFunctionConfiguration", unscoped("lambda", "function:"), "run code as any function's role"},
	{"cloudformation:UpdateStack cloudformation:ExecuteChangeSet", unscoped("cloudformation", "stack/"), "act as any stack's role"},
	{"codebuild:StartBuild codebuild:StartBuildBatch", unscoped("codebuild", "project/"), "run code as any build's role"},
	{"glue:UpdateDevEndpoint", unscoped("glue", "devEndpoint/"), "run code as any endpoint's role"},
	{"sagemaker:CreatePresignedNotebookInstanceUrl", unscoped("sagemaker", "notebook-instance/"), "run code as any notebook's role"},
	{"ssm:SendCommand ssm:StartSession ssm:CreateAssociation ec2-instance-connect:SendSSHPublicKey",
		unscoped("ec2", "instance/"), "run code as any instance's role"},
	{"ecs:ExecuteCommand", unscoped("ecs", "task/"), "run code as any task's role"},
	{"eks:AssociateAccessPolicy", unscoped("eks", "access-entry/"), "administer any cluster, and run code as any of its pods' roles"},
}

// runners run code as a role that is passed to them. Their services are parts of the names in iam:PassedToService.
var runners = []struct{ actions, services string }{
	{"ec2:RunInstances ec2:CreateFleet ec2:RequestSpotInstances ec2:RequestSpotFleet " +
		"ec2:AssociateIamInstanceProfile ec2:ReplaceIamInstanceProfileAssociation iam:AddRoleToInstanceProfile", "ec2 spot"},
	{"autoscaling:CreateLaunchConfiguration autoscaling:CreateAutoScalingGroup autoscaling:UpdateAutoScalingGroup", "ec2 autoscaling"},
	{"lambda:CreateFunction lambda:UpdateFunctionConfiguration", "lambda"},
	{"cloudformation:CreateStack cloudformation:UpdateStack cloudformation:CreateChangeSet " +
		"cloudformation:CreateStackSet cloudformation:UpdateStackSet", "cloudformation"},
	{"ecs:RunTask ecs:StartTask ecs:CreateService ecs:UpdateService ecs:RegisterTaskDefinition", "ecs"},
	{"eks:CreatePodIdentityAssociation eks:UpdatePodIdentityAssociation eks:CreateNodegroup eks:CreateAddon eks:UpdateAddon", "eks ec2"},
	{"codebuild:CreateProject codebuild:UpdateProject", "codebuild"},
	{"glue:CreateDevEndpoint glue:CreateJob glue:UpdateJob glue:CreateSession", "glue"},
	{"sagemaker:CreateNotebookInstance sagemaker:CreateTrainingJob sagemaker:CreateProcessingJob", "sagemaker"},
	{"datapipeline:PutPipelineDefinition", "datapipeline ec2 elasticmapreduce"},
	{"elasticmapreduce:RunJobFlow", "elasticmapreduce ec2"},
	{"apprunner:CreateService apprunner:UpdateService", "apprunner"},
	{"batch:RegisterJobDefinition", "batch ecs"},
	{"states:CreateStateMachine states:UpdateStateMachine", "states"},
	{"scheduler:CreateSchedule scheduler:UpdateSchedule", "scheduler"},
	{"ssm:StartAutomationExecution", "ssm"},
	{"bedrock-agentcore:CreateCodeInterpreter", "bedrock"},
}

// escalationPaths says, in a clause for each, how the permissions lead to an administrator's.
func (p permissions) escalationPaths() (paths []string) {
	for _, escalation := range escalations {
		if action := p.firstAllowed(escalation.actions, escalation.on); action != "" {
			paths = append(paths, action+" lets it "+escalation.why)
		}
	}
	running := sync.OnceValue(p.runningActions)
	for _, allow := range p.allowing(passRole, anyRoleHere) {
		if path := escalationByPassRole(allow, running()); path != "" {
			return append(paths, path)
		}
	}
	return paths
}

const passRole = "iam:PassRole"

// runningActions has firstAllowed for each of the runners.
func (p permissions) runningActions() (actions []string) {
	for _, runner := range runners {
		actions = append(actions, p.firstAllowed(runner.actions, nil))
	}
	return actions
}

// escalationByPassRole takes a statement that passes any role. Too many services take a role for a table to have them all,
// so it is harmless only if it names its services, and the role cannot run code in those.
func escalationByPassRole(allow policydoc.Statement, running []string) string {
	services := strings.ToLower(strings.Join(passedTo(allow), " "))
	isNamed := func(service string) bool { return services == "" || strings.Contains(services, service) }
	for i, action := range running {
		if action != "" && slices.ContainsFunc(strings.Fields(runners[i].services), isNamed) {
			return asAllowedBy(allow, passRole) + " with " + action + " lets it run code as any role"
		}
	}
	if services == "" {
		return asAllowedBy(allow, passRole) + " lets it hand any role to any service"
	}
	return ""
}

// firstAllowed is empty where none of the actions is.
func (p permissions) firstAllowed(actions string, arnPatterns []string) string {
	for action := range strings.FieldsSeq(actions) {
		if allows := p.allowing(action, arnPatterns); len(allows) > 0 {
			return asAllowedBy(allows[0], action)
		}
	}
	return ""
}

// asAllowedBy adds the words to look for in a policy that does not name the action.
func asAllowedBy(allow policydoc.Statement, action string) string {
	for _, pattern := range allow.Action {
		if strings.EqualFold(pattern, action) {
			return action
		} else if policydoc.Matches(strings.ToLower(pattern), strings.ToLower(action)) {
			return fmt.Sprintf("%s (through %q)", action, pattern)
		}
	}
	return action + " (through NotAction)"
}

func summarise(paths []string) string {
	const shown = 3
	if len(paths) > shown+1 {
		return fmt.Sprintf("%s; and there are %d more ways", strings.Join(paths[:shown], "; "), len(paths)-shown)
	}
	return strings.Join(paths, "; ")
}
