package karpenter

import (
	"fmt"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// The Sids of two statements in controller_policy.yaml.
const (
	// A policy that does not fit is always cut before secondPolicyStart, so that a later change moves no other statement.
	secondPolicyStart = "PassNodeRole"
	readQueueSid      = "ReadQueue"
)

// validatePolicySize leaves out the built-in statements, which depend on the cluster. The plan counts those too.
func (s spec) validatePolicySize() (errs input.Errors) {
	if !s.InlinePolicy {
		return kit.ValidateSize("iam_policy_statements", s.PolicyStatements)
	}
	if size := policydoc.New(kit.Policies(s.PolicyStatements)...).Size(); size > policydoc.MaxInlineSize {
		errs.Add("/iam_policy_statements", "the statements need %d characters, and a role's inline policies hold %d; "+
			"give fewer or shorter ones, or set enable_inline_policy to false", size, policydoc.MaxInlineSize)
	}
	return errs
}

// controllerStatements are the version's statements in controller_policy.yaml, followed by the spec's.
func controllerStatements(p params, f facts) []policydoc.Statement {
	scope := policyScope{
		target: p.in.AWS, clusterARN: aws.ToString(p.in.Cluster.Arn), nodeRoleARN: p.nodeRoleARN(f.paths),
		queueKeyARN: queueKeyARN(p, f), imageParameterARNs: p.spec.ImageParameterARNs, volumeKeyARNs: p.spec.VolumeKeyARNs,
	}
	if p.spec.EnableSpotTermination {
		scope.queueARN = p.in.AWS.ARN("sqs", p.queueName())
	}
	return append(scope.statements(p.version), kit.Policies(p.spec.PolicyStatements)...)
}

// splitPolicy gives one document where that fits, as the Terraform module has it, and else as few as will do.
func splitPolicy(statements []policydoc.Statement) ([]policydoc.Document, error) {
	const maxSize = iam.MaxAttachments * policydoc.MaxManagedSize
	whole := policydoc.New(statements...)
	switch size := whole.Size(); {
	case size <= policydoc.MaxManagedSize:
		return []policydoc.Document{whole}, nil
	case size > maxSize:
		return nil, fmt.Errorf("they need %d characters, and a role's %d policies hold %d", size, iam.MaxAttachments, maxSize)
	}
	cut := slices.IndexFunc(statements, func(s policydoc.Statement) bool { return s.Sid == secondPolicyStart })
	rest, err := policydoc.Split(statements[cut:])
	return append([]policydoc.Document{policydoc.New(statements[:cut]...)}, rest...), err
}

// policyScope is the resources that the built-in statements name. An ARN is empty where there is no such resource.
type policyScope struct {
	target                                         cloud.Target
	clusterARN, nodeRoleARN, queueARN, queueKeyARN string
	imageParameterARNs, volumeKeyARNs              []string
}

// statements adds up the table's rows for a version. A statement that ends up with no resource,
// such as the queue's where there is none, is left out.
func (s policyScope) statements(v version) []policydoc.Statement {
	expand := s.expander()
	var merged []kit.Statement
	for _, row := range table().Permissions {
		if !row.includes(v) {
			continue
		}
		if len(merged) == 0 || merged[len(merged)-1].Sid != row.Sid {
			merged = append(merged, kit.Statement{Sid: row.Sid})
		}
		statement := &merged[len(merged)-1]
		statement.Actions = append(statement.Actions, row.Actions...)
		statement.Resources = append(statement.Resources, expand(row.Resources...)...)
		for _, condition := range row.Conditions {
			statement.Conditions = append(statement.Conditions,
				kit.Condition{Test: condition.Test, Variable: expand(condition.Variable)[0], Values: expand(condition.Values...)})
		}
	}
	var statements []policydoc.Statement
	for _, statement := range merged {
		if len(statement.Resources) > 0 {
			statements = append(statements, statement.Policy())
		}
	}
	return statements
}

// expander returns a function that fills in the table's $names. A list stands for a whole item, and a word for a part of one.
func (s policyScope) expander() func(items ...string) []string {
	target := s.target
	words := map[string]string{
		"cluster":    target.Cluster,
		"clusterARN": s.clusterARN,
		"region":     target.Region,
		"ec2":        "arn:" + target.Partition + ":ec2:" + target.Region,
		"profiles":   target.IAMARN("instance-profile/*"),
		"nodeRole":   s.nodeRoleARN,
	}
	publicParameters := "arn:" + target.Partition + ":ssm:" + target.Region + "::parameter/aws/service/*"
	lists := map[string][]string{
		// In China, EC2 passes a role under either name.
		"$ec2Principals":   sets.List(sets.New("ec2.amazonaws.com", target.EC2Principal())),
		"$imageParameters": sets.List(sets.New(publicParameters).Insert(s.imageParameterARNs...)),
		"$queue":           lo.Compact([]string{s.queueARN}),
		"$queueKey":        lo.Compact([]string{s.queueKeyARN}),
		"$volumeKeys":      sets.List(sets.New(s.volumeKeyARNs...)),
	}
	return func(items ...string) []string {
		var expanded []string
		for _, item := range items {
			if list, isList := lists[item]; isList {
				expanded = append(expanded, list...)
			} else {
				expanded = append(expanded, os.Expand(item, func(name string) string { return words[name] }))
			}
		}
		return expanded
	}
}

func builtInSids() map[string]bool {
	sids := map[string]bool{}
	for _, row := range table().Permissions {
		sids[row.Sid] = true
	}
	return sids
}
