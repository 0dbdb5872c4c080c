package kube

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// Classify explains an error. It returns false for one that did not come from a call to a Kubernetes API.
func Classify(err error) (cloud.Failure, bool) {
	if unanswered, ok := errors.AsType[*unansweredError](err); ok {
		return unanswered.failure(), true
	}
	if unknown, ok := errors.AsType[*unknownCallerError](err); ok {
		return unknown.failure(), true
	}
	if unserved, ok := errors.AsType[*meta.NoKindMatchError](err); ok {
		return cloud.Failure{
			Class: cloud.Wait, Refused: true, Remedy: "Install its CustomResourceDefinition.",
			Message: fmt.Sprintf("the cluster does not serve the kind %s", unserved.GroupKind),
		}, true
	}
	if redefined, ok := errors.AsType[*redefinedError](err); ok {
		return cloud.Failure{Class: cloud.Wait, Refused: true, Message: redefined.Error(), Remedy: "Check what keeps changing that definition."}, true
	}
	if errors.Is(err, errBadProxy) {
		return cloud.Failure{Message: errBadProxy.Error(), Remedy: "Have an admin correct it.", Refused: true}, true
	}
	if answer, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return classifyAnswer(answer), true
	}
	return cloud.Failure{}, false
}

var missingPermission = regexp.MustCompile(`cannot (\S+) resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?`)

func classifyAnswer(answer *apierrors.StatusError) cloud.Failure {
	status := answer.Status()
	failure := cloud.Failure{Message: "Kubernetes answered: " + status.Message, Refused: true}
	switch permission := missingPermission.FindStringSubmatch(status.Message); {
	case status.Code == http.StatusTooManyRequests: // It is also how a budget or an admission webhook says "not now".
		failure.Class, failure.Remedy = cloud.Retry, "Try again later."
	case apierrors.IsResourceExpired(answer): // A list took too long over its pages, and has to start again.
		failure.Class, failure.Remedy = cloud.Retry, "Try again when the cluster is less busy."
	case IsPremature(answer):
		failure.Class, failure.Remedy = cloud.Wait, "Check that what that answer names exists, and that its pods run."
	case IsInvalid(answer):
		failure.Remedy = "Fix what that answer names, in the spec or in the cluster."
	case permission != nil:
		failure.Denied, failure.Remedy = true, remedyForDenial(permission[1], permission[2], permission[3], permission[4])
	case status.Code == http.StatusForbidden:
		failure.Denied = true
		failure.Remedy = "Grant the permissions that the answer names to the role that Fitout uses, " +
			"or associate AmazonEKSClusterAdminPolicy with its access entry."
	case status.Code == http.StatusConflict:
		// The next observation shows what the other writer did, and whether that is a blocker.
		failure.Class, failure.Remedy = cloud.Wait, "Check what else keeps changing the object."
	case status.Code >= http.StatusInternalServerError:
		failure.Class, failure.Refused, failure.Remedy = cloud.Retry, false, "Try again when the cluster has recovered."
	default:
		failure.Remedy = "Look that answer up in the log of the cluster's API server."
	}
	return failure
}

func remedyForDenial(verb, resource, group, namespace string) string {
	if group != "" {
		resource += "." + group
	}
	where := "across the cluster"
	if namespace != "" {
		where = "in the namespace " + namespace
	}
	return fmt.Sprintf("Grant %s on %s %s to the role that Fitout uses, with RBAC or an access policy.", verb, resource, where)
}

// IsPremature tells whether a write was refused for want of something that an earlier step may bring:
// a kind or its new definition, a namespace, or an admission webhook that answers.
func IsPremature(err error) bool {
	_, redefined := errors.AsType[*redefinedError](err)
	return redefined || meta.IsNoMatchError(err) || apierrors.IsNotFound(err) ||
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) || answerHas(err, "failed calling webhook") ||
		answerHas(err, "while custom resource definition is terminating")
}

// IsInvalid tells whether the cluster refuses an object for what it holds, whoever sends it.
func IsInvalid(err error) bool {
	forbiddenByAdmission := apierrors.IsForbidden(err) && !IsPremature(err) &&
		!missingPermission.MatchString(err.Error()) && !answerHas(err, "attempting to grant RBAC permissions")
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err) || forbiddenByAdmission ||
		answerHas(err, "denied the request") && !apierrors.IsTooManyRequests(err) ||
		// An unknown field, a wrong type, or a value that does not parse comes as a 500.
		answerHas(err, "failed to create typed patch object") || answerHas(err, "unable to convert unstructured object")
}

// RefusedFields lists the paths that the API server has refused. The error's own message may quote their values.
func RefusedFields(err error) (paths []string) {
	if answer, ok := errors.AsType[*apierrors.StatusError](err); ok && answer.Status().Details != nil {
		for _, cause := range answer.Status().Details.Causes {
			paths = append(paths, cause.Field)
		}
	}
	return lo.Without(sets.List(sets.New(paths...)), []string{""}...)
}

// Conflicts lists the fields that an apply would have taken from other managers, each with its manager.
func Conflicts(err error) []string {
	answer, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || answer.Status().Details == nil {
		return nil
	}
	var conflicts []string
	for _, cause := range answer.Status().Details.Causes {
		if cause.Type == metav1.CauseTypeFieldManagerConflict {
			manager, _, _ := strings.Cut(strings.TrimPrefix(cause.Message, "conflict with "), " using ")
			conflicts = append(conflicts, fmt.Sprintf("%s (set by %s)", strings.TrimPrefix(cause.Field, "."), manager))
		}
	}
	return conflicts
}

func answerHas(err error, fragment string) bool {
	answer, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && strings.Contains(answer.Status().Message, fragment)
}

// redefinedError stands for a refusal that may rest on a definition that has just been replaced.
type redefinedError struct{ kind string }

func (e *redefinedError) Error() string {
	return fmt.Sprintf("the definition of %s has only just changed", e.kind)
}

// unansweredError is a call to which no whole answer came.
type unansweredError struct {
	endpoint           string
	connected, proxied bool
	cause              error
}

func (e *unansweredError) Unwrap() error { return e.cause }

func (e *unansweredError) Error() string {
	if e.connected {
		return fmt.Sprintf("the Kubernetes API at %s gave no answer: %v", e.endpoint, e.cause)
	}
	return fmt.Sprintf("the Kubernetes API at %s cannot be reached: %v", e.endpoint, e.cause)
}

func (e *unansweredError) failure() cloud.Failure {
	failure := cloud.Failure{Class: cloud.Retry, Message: e.Error(), Refused: !e.connected}
	switch {
	case e.connected:
		failure.Remedy = "Check the network between Fitout and the cluster."
	case e.proxied:
		failure.Remedy = "Check that the cluster's proxy_url is right, and that the proxy can reach the endpoint."
	default:
		failure.Remedy = "The endpoint may be private, or closed to Fitout's address. " +
			"Open the network from Fitout to it on port 443, or have an admin set the cluster's proxy_url."
	}
	return failure
}

// unknownCallerError is a 401.
type unknownCallerError struct {
	principal, cluster, region string
	awsAuthOnly                bool
}

func (e *unknownCallerError) Error() string {
	return fmt.Sprintf("the cluster's Kubernetes API does not know %s", e.principal)
}

func (e *unknownCallerError) failure() cloud.Failure {
	failure := cloud.Failure{Message: e.Error(), Denied: true, Refused: true}
	if e.awsAuthOnly {
		failure.Remedy = fmt.Sprintf("Map it in the aws-auth ConfigMap: "+
			"`eksctl create iamidentitymapping --region %s --cluster %s --arn %s --username fitout --group system:masters`.",
			e.region, e.cluster, cloud.WithoutPath(e.principal))
		return failure
	}
	partition, _, _ := strings.Cut(strings.TrimPrefix(e.principal, "arn:"), ":")
	entry := fmt.Sprintf("--region %s --cluster-name %s --principal-arn %s", e.region, e.cluster, e.principal)
	failure.Remedy = fmt.Sprintf("Give it an access entry: `aws eks create-access-entry %s`, then `aws eks associate-access-policy %s "+
		"--policy-arn arn:%s:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy --access-scope type=cluster`.", entry, entry, partition)
	return failure
}
