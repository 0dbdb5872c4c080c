package karpenter

import (
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// StatementsBeyond lists what a spec needs in iam_policy_statements so that the controller keeps all that a policy says now.
// It is for importing Terraform's state. It reads nothing, so it takes a spec with no version to be for the newest.
func StatementsBeyond(present policydoc.Document, rawSpec json.RawMessage, clusterARN, nodeRoleARN string) []policydoc.Statement {
	s := readSpec(rawSpec)
	place, _ := cloud.PlaceOf(clusterARN) // Without a place nothing is built in, and so all is kept.
	scope := policyScope{
		target: cloud.Target{Place: place, Cluster: iam.NameInARN(clusterARN)}, clusterARN: clusterARN, nodeRoleARN: nodeRoleARN,
		imageParameterARNs: s.ImageParameterARNs, volumeKeyARNs: s.VolumeKeyARNs,
	}
	if s.EnableSpotTermination {
		scope.queueARN = place.ARN("sqs", s.QueueName)
	}
	builtIn := scope.statements(chooseVersion(s, table().newest().NewestKubernetes, ""))

	statements := present.Beyond(policydoc.NewIndex(policydoc.New(builtIn...)))
	for _, statement := range present.Statement {
		if statement.Effect == policydoc.Deny {
			statements = append(statements, statement)
		}
	}
	// They come to share one policy, in which no two may have the same sid.
	taken := builtInSids()
	for i, statement := range statements {
		if taken[statement.Sid] {
			statements[i].Sid = ""
		}
		taken[statement.Sid] = true
	}
	return statements
}
