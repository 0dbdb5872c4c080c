package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/fitout-eks/fitout/internal/english"
)

// Class says what to do about an error.
type Class int

const (
	// Final errors need a person.
	Final Class = iota
	// Retry is for throttling, and for a service or a network that failed.
	Retry
	// Wait is for a refusal that passes once an earlier write has spread. A real mistake can look the same,
	// so the wait needs a deadline.
	Wait
)

// Failure is an error from AWS, explained.
type Failure struct {
	Class Class
	// Message names the call and gives AWS's answer.
	Message string
	Remedy  string
	// Denied is set where the caller lacks a permission.
	Denied bool
	// Refused is set where AWS answered that it did nothing. Otherwise a write may have happened.
	Refused bool
}

// Describe gives the message and the remedy, if there is one, in whole sentences.
func (f Failure) Describe() string {
	return strings.TrimSpace(english.Sentence(f.Message) + " " + f.Remedy)
}

// transientRefusal is an answer that AWS gives while an earlier write spreads. An empty field matches anything.
type transientRefusal struct{ operation, code, fragment string }

var transientRefusals = []transientRefusal{
	// A read lagged behind a write. The next one will show who owns the resource.
	{code: "EntityAlreadyExists"},
	{code: "NoSuchEntity"},
	{code: "ResourceNotFoundException"},
	{code: "ResourceInUseException"},
	{code: "InvalidLaunchTemplateName.AlreadyExistsException"},
	{code: "InvalidLaunchTemplateId.NotFound"},
	{code: "QueueAlreadyExists"},
	{code: "QueueNameExists"},
	{code: "AWS.SimpleQueueService.NonExistentQueue"},
	{code: "QueueDoesNotExist"},
	{operation: "CreateServiceLinkedRole", code: "InvalidInput", fragment: "has been taken in this account"},
	{operation: "AddRoleToInstanceProfile", code: "LimitExceeded", fragment: "InstanceSessionsPerInstanceProfile"},

	{code: "ConcurrentModification"},
	{code: "ConcurrentModificationException"},
	{code: "ResourceContention"},
	{code: "ResourceInUse"},
	{code: "DeleteConflict"},
	{code: "AWS.SimpleQueueService.QueueDeletedRecently"},
	{code: "QueueDeletedRecently"},
	{code: "MalformedPolicyDocument", fragment: "Invalid principal in policy"},
	{code: "InvalidParameterValue", fragment: "Invalid IAM Instance Profile name"},
	{code: "InvalidParameterException", fragment: "invalid principal"},
	{code: "InvalidParameterException", fragment: "Role provided in the request does not exist"},
	{code: "InvalidParameterException", fragment: "Trust policy of the role provided is invalid"},
	{operation: "CreateNodegroup", code: "InvalidParameterException", fragment: "not found in the trust relationships"},
	{operation: "CreateNodegroup", code: "InvalidParameterException", fragment: "the Amazon EKS Managed Policies"},
	{operation: "CreateNodegroup", code: "InvalidParameterException", fragment: "cannot be found"},
	{operation: "CreateAddon", code: "InvalidParameterException", fragment: "does not exist"},
	{operation: "CreateAddon", code: "InvalidParameterException", fragment: "CREATE_FAILED"},
	{operation: "UpdateAddon", code: "InvalidParameterException", fragment: "does not exist"},
	{code: "InvalidParameterException", fragment: "Launch template could not be found"},
	{operation: "CreateAccessEntry", code: "InvalidRequestException", fragment: "authentication mode"},
	{operation: "DeleteRule", code: "ValidationException", fragment: "has targets"},
	// Auto Scaling has no code of its own for a group that has been deleted since it was read.
	{operation: "CreateOrUpdateTags", code: "ValidationError", fragment: "not found"},
	{operation: "DeleteTags", code: "ValidationError", fragment: "not found"},
}

func isTransient(operation string, answer smithy.APIError) bool {
	return slices.ContainsFunc(transientRefusals, func(r transientRefusal) bool {
		return r.code == answer.ErrorCode() && (r.operation == "" || r.operation == operation) && strings.Contains(answer.ErrorMessage(), r.fragment)
	})
}

var (
	removingOperation = regexp.MustCompile(`^(Delete|Detach|Disassociate|Remove|Untag)`)
	notFoundCode      = regexp.MustCompile(`NotFound(Exception)?$`)
	refusedAMIRelease = regexp.MustCompile(`release version \S+ is (invalid|not valid)`)
)

// isAlreadyGone tells that a removal came too late. The refusal goes on record, and the next observation ends the step.
func isAlreadyGone(operation string, answer smithy.APIError) bool {
	return removingOperation.MatchString(operation) && (IsAbsent(answer) || notFoundCode.MatchString(answer.ErrorCode()))
}

var (
	deniedCodes = []string{"AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "AuthorizationError"}
	absentCodes = []string{
		"NoSuchEntity", "ResourceNotFoundException", "NotFoundException", "ParameterNotFound",
		"InvalidLaunchTemplateName.NotFoundException", "InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateId.VersionNotFound",
		"InvalidAMIID.NotFound", "InvalidAMIID.Unavailable",
	}
	quotaCodes = []string{"LimitExceeded", "LimitExceededException", "ResourceLimitExceededException", "TagLimitExceeded"}
	// These mean that the service failed, though they come with a 4xx or, from EventBridge, inside a 200.
	outageCodes = []string{"RequestTimeout", "RequestTimeoutException", "OpenIdIdpCommunicationError", "InternalException"}
)

// Classify explains an error. It returns false for one that did not come from a call to AWS.
func Classify(err error) (Failure, bool) {
	call := innermostCall(err)
	if call == nil {
		return Failure{}, false
	}
	action := actionOf(call)
	var answer smithy.APIError
	if !errors.As(call, &answer) {
		return classifyUnanswered(action, call.Err), true
	}

	code := answer.ErrorCode()
	failure := Failure{Message: fmt.Sprintf("%s answered %s: %s", action, code, answer.ErrorMessage()), Refused: true}
	var response *smithyhttp.ResponseError
	switch {
	case isTransient(call.Operation(), answer), isAlreadyGone(call.Operation(), answer):
		failure.Class, failure.Remedy = Wait, "Check what that answer names."
	case slices.Contains(quotaCodes, code):
		failure.Remedy = "Free some of that quota in the account, or have AWS raise it."
	case isThrottling(code):
		failure.Class, failure.Remedy = Retry, "Try again when the account is less busy."
	case slices.Contains(outageCodes, code), errors.As(call, &response) && response.HTTPStatusCode() >= http.StatusInternalServerError:
		failure.Class, failure.Refused, failure.Remedy = Retry, false, "Try again when the service has recovered."
	case slices.Contains(deniedCodes, code):
		failure.Denied, failure.Remedy = true, remedyForDenial(action, answer.ErrorMessage())
	case code == "InvalidRequestException" && strings.Contains(answer.ErrorMessage(), "not authorized to launch instances"):
		// EKS tries a group's launch template with the caller's permissions.
		failure.Denied, failure.Remedy = true, remedyForDenial("ec2:RunInstances and ec2:CreateTags", answer.ErrorMessage())
	case code == "InvalidParameterException" && refusedAMIRelease.MatchString(answer.ErrorMessage()):
		failure.Remedy = "EKS may accept an AMI release only some time after SSM names it. Retry later, or name another AMI release in the spec."
	case slices.Contains(invalidCredentialCodes, code):
		failure.Remedy = "Check that the AWS credentials of the Fitout server are current, and that the cluster's account has the region enabled. " +
			"Fitout's own account needs it too, unless the server's AWS_REGION is one that it has."
	case code == "RegionDisabledException":
		failure.Remedy = "Activate STS for that region, in the IAM settings of the role's account."
	default:
		failure.Remedy = "Fix what that answer names, in the spec or in the account."
	}
	return failure, true
}

func classifyUnanswered(action string, cause error) Failure {
	var (
		unsent    *smithyhttp.RequestSendError
		cutOff    *smithyhttp.ResponseError
		cancelled *smithy.CanceledError
	)
	switch {
	case errors.As(cause, &unsent):
		cause = unsent.Err
	case errors.As(cause, &cutOff):
		cause = cutOff.Err
	case errors.As(cause, &cancelled), errors.Is(cause, context.DeadlineExceeded):
	default:
		return Failure{
			Message: fmt.Sprintf("%s could not be sent: %v", action, cause),
			Remedy:  "Check the AWS credentials and settings of the Fitout server.",
			Refused: true,
		}
	}
	return Failure{
		Class:   Retry,
		Message: fmt.Sprintf("%s got no answer: %v", action, cause),
		Remedy:  "Check the network between Fitout and AWS.",
	}
}

var accessEntryWrites = []string{
	"eks:AssociateAccessPolicy", "eks:CreateAccessEntry", "eks:DeleteAccessEntry", "eks:DisassociateAccessPolicy", "eks:UpdateAccessEntry",
}

func remedyForDenial(action, message string) string {
	switch {
	case action == "sts:AssumeRole":
		return "Check that the cluster's role exists, that it trusts Fitout's own role, and that the external id is the one it expects."
	case strings.Contains(message, "explicit deny"):
		return fmt.Sprintf("A policy explicitly denies %s. If it demands a permissions boundary, a path or tags, "+
			"the operator can set them under iam in Fitout's config.", action)
	case action == "eks:UpdateClusterVersion":
		return "Upgrades are an opt-in: set `upgrades = true` in Fitout's Terraform module, or attach deploy/iam/upgrade.json to the write role. Then retry."
	case slices.Contains(accessEntryWrites, action):
		return fmt.Sprintf("Allow %s to the role that Fitout uses in this account. For a team's access, the shipped policies need the opt-in "+
			"cluster_access (deploy/iam/cluster-access.json) to cover the principal, the access, the namespaces, and any groups and username.", action)
	default:
		return fmt.Sprintf("Allow %s to the role that Fitout uses in this account.", action)
	}
}

// innermostCall sees through a call that failed because its role could not be assumed.
func innermostCall(err error) *smithy.OperationError {
	var innermost, call *smithy.OperationError
	for errors.As(err, &call) {
		innermost, err = call, call.Err
	}
	return innermost
}

func actionOf(call *smithy.OperationError) string {
	return servicePrefix(call.Service()) + ":" + call.Operation()
}

// servicePrefix is IAM's name for what the SDK calls a service.
func servicePrefix(serviceID string) string {
	if serviceID == "EventBridge" {
		return "events"
	}
	return strings.ToLower(strings.ReplaceAll(serviceID, " ", ""))
}

// IsAbsent tells whether a read failed because the resource does not exist.
func IsAbsent(err error) bool {
	var (
		noQueue *sqstypes.QueueDoesNotExist
		answer  smithy.APIError
	)
	return errors.As(err, &noQueue) || errors.As(err, &answer) && slices.Contains(absentCodes, answer.ErrorCode())
}

// IsDenied tells whether a call failed because the caller lacks a permission.
func IsDenied(err error) bool {
	failure, _ := Classify(err)
	return failure.Denied
}

// UnlessAbsent drops an error that only says that something is not there.
func UnlessAbsent(err error) error {
	if IsAbsent(err) {
		return nil
	}
	return err
}
