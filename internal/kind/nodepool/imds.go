package nodepool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// isMetadataOpen tells whether pods off the host's network reach an instance's metadata service. With IMDSv1 they do, whatever the hop limit.
func isMetadataOpen(instance ec2types.Instance) bool {
	options := instance.MetadataOptions
	return options == nil || options.HttpEndpoint != ec2types.InstanceMetadataEndpointStateDisabled &&
		(options.HttpTokens != ec2types.HttpTokensStateRequired || aws.ToInt32(options.HttpPutResponseHopLimit) > 1)
}

// nextInstance has the metadata options that the group would launch with. Where its template is silent, running nodes show
// what the defaults of the image and the account come to. Without any, only AL2023 is known to be closed.
func nextInstance(group *nodeGroup, running []ec2types.Instance) ec2types.Instance {
	options := ec2types.InstanceMetadataOptionsResponse{HttpTokens: ec2types.HttpTokensStateOptional, HttpPutResponseHopLimit: aws.Int32(2)}
	switch {
	case len(running) > 0:
		options = *cmp.Or(running[max(0, slices.IndexFunc(running, isMetadataOpen))].MetadataOptions, &options)
	case traitsOf(group.AmiType).family == al2023:
		options.HttpTokens, options.HttpPutResponseHopLimit = ec2types.HttpTokensStateRequired, aws.Int32(1)
	}
	if group.template != nil && group.template.Content.MetadataOptions != nil {
		set := group.template.Content.MetadataOptions
		options.HttpEndpoint = cmp.Or(ec2types.InstanceMetadataEndpointState(set.HttpEndpoint), options.HttpEndpoint)
		options.HttpTokens = cmp.Or(ec2types.HttpTokensState(set.HttpTokens), options.HttpTokens)
		options.HttpPutResponseHopLimit = cmp.Or(set.HttpPutResponseHopLimit, options.HttpPutResponseHopLimit)
	}
	return ec2types.Instance{MetadataOptions: &options}
}

func whyMetadataIsOpen(instance ec2types.Instance) string {
	options := cmp.Or(instance.MetadataOptions, &ec2types.InstanceMetadataOptionsResponse{})
	var reasons []string
	if options.HttpTokens != ec2types.HttpTokensStateRequired {
		reasons = append(reasons, "IMDSv1 is allowed")
	}
	if hops := aws.ToInt32(options.HttpPutResponseHopLimit); hops > 1 {
		reasons = append(reasons, fmt.Sprintf("the hop limit is %d", hops))
	}
	return strings.Join(reasons, ", and ")
}
