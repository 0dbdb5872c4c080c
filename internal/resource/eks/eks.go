// Package eks holds the resource types of the EKS API.
package eks

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// ARN is the value under which a resource reports the ARN that EKS gave it.
const ARN = "arn"

// NodeGroupNames lists the cluster's managed node groups.
func NodeGroupNames(ctx context.Context, target cloud.Target) ([]string, error) {
	return cloud.All(ctx, sdk.NewListNodegroupsPaginator(target.EKS, &sdk.ListNodegroupsInput{ClusterName: &target.Cluster}),
		func(page *sdk.ListNodegroupsOutput) []string { return page.Nodegroups })
}

func compareTags(seen *plan.Observation, client *sdk.Client, arn *string, have, want tagset.Tags, claim plan.Claim) {
	tagset.Compare(seen, have, want, claim, untagging(client, arn), tagging(client, arn))
}

// unlessAbsent takes the record out of a describe call's answer. It gives nil for one that does not exist.
func unlessAbsent[Answer, Record any](answer *Answer, err error, record func(*Answer) *Record) (*Record, error) {
	if cloud.IsAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return record(answer), nil
}
