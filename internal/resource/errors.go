package resource

import (
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// Explain classifies an error from a read or a write, whether AWS, Kubernetes or a chart's repository gave it. Any other error is final.
func Explain(err error) cloud.Failure {
	// AWS comes first, since a call to Kubernetes may have failed for want of a token.
	for _, classify := range []func(error) (cloud.Failure, bool){cloud.Classify, kube.Classify, helm.Classify} {
		if failure, known := classify(err); known {
			return failure
		}
	}
	return cloud.Failure{Class: cloud.Final, Message: err.Error(), Remedy: "Fitout did not expect this; please report it."}
}
