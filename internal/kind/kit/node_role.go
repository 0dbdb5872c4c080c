package kit

import (
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// PurposeIPv6Policy is that of the policy which WantIPv6Policy wants.
const PurposeIPv6Policy = "IPv6 CNI policy"

// NodeTrust lets EC2 assume a role for its instances.
func NodeTrust(in kind.Input) policydoc.Document {
	return policydoc.New(policydoc.Statement{
		Effect: policydoc.Allow, Principal: policydoc.Principals{"Service": {in.AWS.EC2Principal()}}, Action: policydoc.Values{"sts:AssumeRole"},
	})
}

// WantIPv6Policy stands in for AmazonEKS_CNI_IPv6_Policy, which AWS does not provide despite its name.
func (b *Builder) WantIPv6Policy(name, path string, tags tagset.Tags) iam.Policy {
	policy := iam.Policy{
		AWS: b.AWS, Name: name, Path: path, Description: "Lets the VPC CNI assign IPv6 addresses", Tags: tags,
		Document: policydoc.New(
			policydoc.Statement{Effect: policydoc.Allow, Resource: policydoc.Values{"*"}, Action: policydoc.Values{
				"ec2:AssignIpv6Addresses", "ec2:DescribeInstances", "ec2:DescribeInstanceTypes", "ec2:DescribeNetworkInterfaces",
				"ec2:DescribeSecurityGroups", "ec2:DescribeSubnets", "ec2:DescribeTags",
			}},
			policydoc.Statement{
				Effect: policydoc.Allow, Action: policydoc.Values{"ec2:CreateTags"},
				Resource: policydoc.Values{"arn:" + b.AWS.Partition + ":ec2:*:*:network-interface/*"},
			}),
	}
	b.Report(b.IAM.Conform(policy.Key(), policy.Path, &policy.Tags)...)
	b.Want(PurposeIPv6Policy, plan.Exclusive, policy)
	return policy
}
