package helm

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"helm.sh/helm/v4/pkg/storage/driver"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// sourceError is a failure to get a chart, or the list of its versions.
type sourceError struct {
	chart, repository string
	cause             error
}

func (e *sourceError) Unwrap() error { return e.cause }

func (e *sourceError) Error() string {
	cause := e.cause
	// These name the URL that a redirect led to, which may be signed.
	if unanswered, ok := errors.AsType[*url.Error](cause); ok {
		cause = unanswered.Err
	} else if status := statusOf(cause); status != 0 {
		cause = statusError(status)
	}
	return fmt.Sprintf("getting the chart %s from %q: %v", e.chart, e.repository, cause)
}

type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("it answered %d %s", int(e), http.StatusText(int(e)))
}

// statusOf is 0 for an error that is not a repository's answer.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return answer.StatusCode
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		return http.StatusUnauthorized
	}
	status, _ := errors.AsType[statusError](err)
	return int(status)
}

// Classify explains an error from a chart's repository or from Helm's records. It returns false for any other.
func Classify(err error) (cloud.Failure, bool) {
	if errors.Is(err, driver.ErrReleaseExists) || errors.Is(err, driver.ErrReleaseNotFound) {
		return cloud.Failure{
			Class: cloud.Wait, Refused: true, Message: "the Helm release's history changed while Fitout was writing it",
			Remedy: "Check who else runs Helm on it.",
		}, true
	}
	source, ok := errors.AsType[*sourceError](err)
	if !ok {
		return cloud.Failure{}, false
	}
	failure := cloud.Failure{Message: source.Error(), Refused: true}
	_, unanswered := errors.AsType[*url.Error](err)
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Remedy = "Have the operator check the repository's credentials in Fitout's config."
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		failure.Class, failure.Remedy = cloud.Retry, "Try again later, or have the operator set a mirror of the chart in Fitout's config."
	case unanswered || errors.Is(err, io.ErrUnexpectedEOF):
		failure.Class = cloud.Retry
		failure.Remedy = "Open the network from Fitout to the repository, or have the operator set a mirror of the chart in Fitout's config."
	default:
		failure.Remedy = "Have the operator check the chart's repository in Fitout's config."
	}
	return failure, true
}
