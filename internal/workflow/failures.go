package workflow

import (
	"cmp"
	"strings"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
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

// explainWrite leaves out the words with which the cluster refuses an object of a release. They may quote its values,
// and a failure goes into the history and to webhooks.
func explainWrite(key plan.Key, write plan.Write, err error) cloud.Failure {
	failure := explain(err)
	if key.Type() == helm.ReleaseType && kube.IsInvalid(err) {
		failure.Message = "Kubernetes refuses " + write.Target
		if paths := kube.RefusedFields(err); len(paths) > 0 {
			failure.Message += ", for " + english.Some(paths)
		}
		failure.Remedy = "Replan the request, whose findings then have the cluster's answer. Fix that in the spec or in the cluster."
	}
	return failure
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
