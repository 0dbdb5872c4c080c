package karpenter

import (
	"context"
	"encoding/json"
	"errors"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// exemptAdopted lets each IAM entity that is adopted stay under the path that the spec gives.
func (d *design) exemptAdopted(ctx context.Context) error {
	s := d.spec
	return errors.Join(
		d.ExemptIfAdopted(ctx, iam.Role{AWS: d.AWS, Name: d.controllerRole().Name, Path: s.RolePath}, s.RolePath),
		d.ExemptIfAdopted(ctx, d.controllerPolicy(), s.PolicyPath),
		d.ExemptIfAdopted(ctx, iam.Role{AWS: d.AWS, Name: d.nodeRoleName(), Path: s.NodeRolePath}, s.NodeRolePath),
		d.ExemptIfAdopted(ctx, d.instanceProfile(), s.NodeRolePath))
}

// StatementsBeyond gives what a spec needs in iam_policy_statements so that the controller keeps all that a policy says now.
// It reads nothing, so it takes a spec with no version to be for the newest release.
func StatementsBeyond(present policydoc.Document, rawSpec json.RawMessage, clusterARN, nodeRoleARN string) []policydoc.Statement {
	place, _ := cloud.PlaceOf(clusterARN) // Without a place nothing is built in, and so all is kept.
	d := &design{spec: readSpec(rawSpec)}
	d.AWS, d.Cluster = cloud.Target{Place: place, Cluster: iam.NameInARN(clusterARN)}, &ekstypes.Cluster{Arn: &clusterARN}
	d.version = chooseVersion(d.spec, table().newest().NewestKubernetes, "")
	d.outputs.NodeIAMRoleARN = &nodeRoleARN
	if d.spec.EnableSpotTermination {
		d.outputs.QueueARN = new(place.ARN("sqs", d.spec.QueueName))
	}

	statements := present.Beyond(policydoc.NewIndex(policydoc.New(d.builtInStatements()...)))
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
