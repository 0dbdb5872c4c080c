// Package assess says what needs attention on a cluster, whoever set it up. It only reads.
package assess

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Subject is a cluster that is there, and what Fitout has on it.
type Subject struct {
	AWS     cloud.Target
	Cluster *ekstypes.Cluster
	// Kube dials the cluster's Kubernetes API on first use.
	Kube *kube.Cluster
	// Owner has the installation and the cluster, and no enablement.
	Owner       plan.Owner
	Enablements []Enablement
}

// Enablement is one that holds something. Spec is nil until a run has succeeded.
type Enablement struct {
	Kind, Name string
	Spec       json.RawMessage
}

// Cluster runs the checks of every kind that has some. One that cannot run says so, and the others go on.
func Cluster(ctx context.Context, subject Subject, kinds []kind.Kind) []plan.Advice {
	advice := make([][]plan.Advice, len(kinds))
	var looks sync.WaitGroup
	for i, one := range kinds {
		name := one.Describe().Name
		if assessor, assesses := one.(kind.Assessor); assesses {
			looks.Go(func() {
				assessment := subject.assessmentBy(name, assessor)
				assessment.Ran("", "all that concerns "+name, look(ctx, assessor, assessment))
				advice[i] = assessment.Advice
			})
		}
	}
	looks.Wait()
	return slices.Concat(advice...)
}

func (s Subject) assessmentBy(kindName string, assessor kind.Assessor) *kind.Assessment {
	specs := map[string]json.RawMessage{}
	for _, enablement := range s.Enablements {
		if enablement.Kind == kindName {
			specs[enablement.Name] = enablement.Spec
		}
	}
	return &kind.Assessment{Input: kind.Input{AWS: s.AWS, Cluster: s.Cluster, Kube: s.Kube, Owner: s.Owner}, Kind: assessor, KindName: kindName, Specs: specs}
}

// look fails only by a panic, which one odd cluster must not bring on the whole sweep.
func look(ctx context.Context, assessor kind.Assessor, assessment *kind.Assessment) (err error) {
	defer panics.Recover(&err)
	assessor.Assess(ctx, assessment)
	return nil
}
