package cloud

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
)

// Attempt is one call that was sent to AWS. A read that is retried makes several.
type Attempt struct {
	// Service is its prefix in IAM.
	Service, Operation string
	// Account is empty for Fitout's own credentials.
	Account, Region string
	Background      bool
	// Queued is when the call was ready, and Sent when its rate let it go.
	Queued, Sent time.Time
	Outcome      Outcome
	// ErrorCode and RequestID are AWS's.
	ErrorCode, RequestID string
}

// Outcome is how an attempt ended.
type Outcome string

// The outcomes. "Not found" is an ordinary answer to a read, so it does not count as an error.
const (
	Answered   Outcome = "ok"
	Absent     Outcome = "absent"
	Throttled  Outcome = "throttled"
	Denied     Outcome = "denied"
	Failed     Outcome = "error"
	Unanswered Outcome = "unanswered"
	Cancelled  Outcome = "cancelled"
)

// The answers to credentials that have ended early, as when their role was deleted and made again.
var invalidCredentialCodes = []string{"InvalidClientTokenId", "UnrecognizedClientException", "AuthFailure", "ExpiredToken", "ExpiredTokenException"}

// attemptMiddleware rate-limits and reports every attempt of a session's clients.
type attemptMiddleware struct {
	connector  *Connector
	account    string
	background bool
	// assumed is nil for Fitout's own credentials.
	assumed *aws.CredentialsCache
}

// addTo puts the middleware after the credentials, whose own call is limited too, and before the signature, which ages.
func (m attemptMiddleware) addTo(stack *middleware.Stack) error {
	return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("FitoutAttempt", m.rateLimitAndReport), "Signing", middleware.Before)
}

func (m attemptMiddleware) rateLimitAndReport(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	attempt := Attempt{
		Service: servicePrefix(awsmiddleware.GetServiceID(ctx)), Operation: awsmiddleware.GetOperationName(ctx),
		Account: m.account, Region: awsmiddleware.GetRegion(ctx), Background: m.background, Queued: time.Now(),
	}
	limiter := m.connector.limiterFor(attempt)
	if isWrite(ctx) {
		// A write has a deadline that its lease depends on, so it does not wait. The read before it has waited its turn.
		limiter.bucket(m.background).charge()
	} else if err := limiter.bucket(m.background).wait(ctx); err != nil {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, err
	}

	attempt.Sent = time.Now()
	out, metadata, err := next.HandleFinalize(ctx, in)
	attempt.Outcome, attempt.ErrorCode = outcomeOf(err)
	attempt.RequestID, _ = awsmiddleware.GetRequestIDMetadata(metadata)
	if attempt.Outcome == Throttled {
		limiter.throttled(m.background)
	}
	if m.assumed != nil && slices.Contains(invalidCredentialCodes, attempt.ErrorCode) {
		m.assumed.Invalidate()
	}
	m.connector.onAttempt(ctx, attempt)
	return out, metadata, err
}

func outcomeOf(err error) (_ Outcome, code string) {
	var answer smithy.APIError
	switch {
	case err == nil:
		return Answered, ""
	case errors.Is(err, context.Canceled):
		return Cancelled, ""
	case !errors.As(err, &answer):
		return Unanswered, ""
	}
	switch code = answer.ErrorCode(); {
	case isThrottling(code):
		return Throttled, code
	case IsAbsent(err):
		return Absent, code
	case slices.Contains(deniedCodes, code):
		return Denied, code
	}
	return Failed, code
}

// isThrottling leaves out a full quota, which the SDK takes for throttling.
func isThrottling(code string) bool {
	_, throttling := retry.DefaultThrottleErrorCodes[code]
	return throttling && !slices.Contains(quotaCodes, code)
}
