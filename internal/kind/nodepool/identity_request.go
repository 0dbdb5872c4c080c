package nodepool

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// identityRemedy holds the body of a request for a workload-identity, for the workloads of one service account.
func (d *design) identityRemedy(s *survey, users []nodeUser) string {
	pod := users[0].Sample
	spec := api.WorkloadIdentitySpec{Namespace: pod.Namespace, ServiceAccount: pod.Spec.ServiceAccountName}
	var text string
	var buckets []string
	for _, user := range users {
		if user.preset != "" {
			spec.Preset = &user.preset
		} else if user.policy != "" {
			spec.Policies = sets.List(sets.New(append(spec.Policies, d.AWS.ManagedPolicyARN(user.policy))...))
		}
		text, buckets = text+user.text()+"\n", append(buckets, user.buckets...)
	}
	isKnown := spec.Preset != nil || spec.Policies != nil
	carried, rest := grantsShownBy(text, d.facts.applicationGrants)
	spec.Statements = statementsOf(carried)
	// A bucket's own policy may be what lets the node role in.
	if spec.Preset == nil && len(buckets) > 0 && !slices.ContainsFunc(carried, func(g policydoc.Grant) bool { return actionsByService(g)["s3"] != nil }) {
		spec.Preset, spec.S3 = new(api.WorkloadIdentitySpecPresetS3), &api.S3Preset{Buckets: sets.List(sets.New(buckets...)), Access: new(api.S3PresetAccessWrite)}
	}
	if !isKnown && spec.Preset == nil && len(carried) == 0 { // Nothing tells what it uses, so it may be any of it.
		spec.Policies, spec.Statements, rest = d.facts.applicationPolicies, statementsOf(d.facts.inlineGrants), nil
	}
	isEmpty := spec.Preset == nil && len(spec.Policies)+len(spec.Statements) == 0
	// A restart onto a role that lacks some of what the pod uses would itself be the outage.
	spec.RestartWorkloads = new(!isEmpty && (isKnown || len(rest) == 0))

	request := api.NewRequest{Cluster: d.AWS.Cluster, Kind: api.KindWorkloadIdentity, Spec: &api.Spec{}}
	if hasNamesake(s, pod) {
		request.Name = new(spec.Namespace + "-" + spec.ServiceAccount)
	}
	_ = request.Spec.FromWorkloadIdentitySpec(spec) // Plain data always encodes.
	body, _ := json.Marshal(request)
	switch {
	case isEmpty:
		return "Add the permissions that it needs to this identity, request it, then replan:\n" + string(body)
	case len(rest) > 0:
		return "The node role also has " + english.Some(describeGrants(rest)) + ", of which the workload shows no sign. " +
			"Add any that it needs to this identity, request it, then replan:\n" + string(body)
	}
	return "Request an identity for it, then replan:\n" + string(body)
}

func statementsOf(grants []policydoc.Grant) (statements []api.PolicyStatement) {
	orNil := func(values policydoc.Values) *[]string {
		if len(values) == 0 {
			return nil
		}
		return new([]string(values))
	}
	for _, given := range policydoc.DocumentOf(grants).Statement {
		statement := api.PolicyStatement{Actions: orNil(given.Action), NotActions: orNil(given.NotAction), Resources: orNil(given.Resource), NotResources: orNil(given.NotResource)}
		for _, test := range slices.Sorted(maps.Keys(given.Condition)) {
			for _, variable := range slices.Sorted(maps.Keys(given.Condition[test])) {
				statement.Conditions = append(statement.Conditions, api.PolicyCondition{Test: test, Variable: variable, Values: given.Condition[test][variable]})
			}
		}
		statements = append(statements, statement)
	}
	return statements
}

// hasNamesake tells that an identity could not go by its service account's name alone.
func hasNamesake(s *survey, pod *corev1.Pod) bool {
	return slices.ContainsFunc(s.Workloads, func(other *workload.Workload) bool {
		return other.Namespace != pod.Namespace && other.Sample.Spec.ServiceAccountName == pod.Spec.ServiceAccountName
	})
}
