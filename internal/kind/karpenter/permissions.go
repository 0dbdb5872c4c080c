package karpenter

import (
	"fmt"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// A policy that does not fit is always cut before this statement, so that a later change moves no other.
const secondPolicyStart = "PassNodeRole"

// checkStatementsFit leaves out the built-in statements, which depend on the cluster. The plan counts those too.
func (s spec) checkStatementsFit() (faults input.Errors) {
	if !s.InlinePolicy {
		return kit.ValidateSize("iam_policy_statements", s.PolicyStatements)
	}
	if size := policydoc.New(kit.Policies(s.PolicyStatements)...).Size(); size > policydoc.MaxInlineSize {
		faults.Add("/iam_policy_statements", "the statements need %d characters, and a role's inline policies hold %d; give fewer or shorter ones, or set enable_inline_policy to false",
			size, policydoc.MaxInlineSize)
	}
	return faults
}

func (d *design) controllerStatements() []policydoc.Statement {
	return append(d.builtInStatements(), kit.Policies(d.spec.PolicyStatements)...)
}

// controllerDocuments is one policy where that fits, as the Terraform module has it, and else as few as will do.
func (d *design) controllerDocuments() ([]policydoc.Document, error) {
	statements := d.controllerStatements()
	whole := policydoc.New(statements...)
	if size := whole.Size(); size <= policydoc.MaxManagedSize {
		return []policydoc.Document{whole}, nil
	} else if room := iam.MaxAttachments * policydoc.MaxManagedSize; size > room {
		return nil, fmt.Errorf("they need %d characters, and a role's %d policies hold %d", size, iam.MaxAttachments, room)
	}
	cut := slices.IndexFunc(statements, func(s policydoc.Statement) bool { return s.Sid == secondPolicyStart })
	rest, err := policydoc.Split(statements[cut:])
	return append([]policydoc.Document{policydoc.New(statements[:cut]...)}, rest...), err
}

// builtInStatements adds up the table's rows for the release. A statement that ends up with no resource,
// such as the queue's where there is none, is left out.
func (d *design) builtInStatements() []policydoc.Statement {
	expand := d.expander()
	var merged []kit.Statement
	for _, row := range table().Permissions {
		if !row.holds(d.version) {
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

// expander fills in the table's $names. A list stands for a whole item, and a word for a part of one.
func (d *design) expander() func(items ...string) []string {
	target := d.AWS
	words := map[string]string{
		"cluster":    target.Cluster,
		"clusterARN": aws.ToString(d.Cluster.Arn),
		"region":     target.Region,
		"ec2":        "arn:" + target.Partition + ":ec2:" + target.Region,
		"profiles":   target.IAMARN("instance-profile/*"),
		"nodeRole":   aws.ToString(d.outputs.NodeIAMRoleARN),
	}
	lists := map[string][]string{
		// In China, EC2 passes a role under either name.
		"$ec2Principals":   sets.List(sets.New([]string{"ec2.amazonaws.com", target.EC2Principal()}...)),
		"$imageParameters": sets.List(sets.New(append([]string{"arn:" + target.Partition + ":ssm:" + target.Region + "::parameter/aws/service/*"}, d.spec.ImageParameterARNs...)...)),
		"$queue":           listOf(aws.ToString(d.outputs.QueueARN)),
		"$queueKey":        listOf(d.facts.queueKeyARN),
		"$volumeKeys":      sets.List(sets.New(d.spec.VolumeKeyARNs...)),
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

func listOf(item string) []string {
	if item == "" {
		return nil
	}
	return []string{item}
}

func builtInSids() map[string]bool {
	sids := map[string]bool{}
	for _, row := range table().Permissions {
		sids[row.Sid] = true
	}
	return sids
}
