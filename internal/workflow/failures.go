package workflow

import (
	"cmp"
	"strings"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// explain classifies an error from a look at the account or the cluster, or from a write to either.
func explain(err error) cloud.Failure {
	// AWS comes first, since a call to Kubernetes may have failed for want of a token.
	for _, classify := range []func(error) (cloud.Failure, bool){cloud.Classify, kube.Classify, helm.Classify} {
		if failure, known := classify(err); known {
			return failure
		}
	}
	return cloud.Failure{Class: cloud.Final, Message: err.Error(), Remedy: "Fitout did not expect this; please report it."}
}

func checkFailed(failure cloud.Failure) plan.Finding {
	code := "check_failed"
	if failure.Denied {
		code = "access_denied"
	}
	return plan.Blocker(code, "", "Fitout could not look at the cluster: %s", sentence(failure.Message)).WithRemedy("%s", failure.Remedy)
}

func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }

func describeFailure(failure cloud.Failure) string {
	return sentence(failure.Message) + " " + failure.Remedy
}

// withSentences adds some to a text that lacks them.
func withSentences(text, more string) string {
	if text == "" || strings.Contains(text, more) {
		return cmp.Or(text, more)
	}
	return sentence(text) + " " + more
}
