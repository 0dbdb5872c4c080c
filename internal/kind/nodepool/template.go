package nodepool

import (
	"cmp"
	"encoding/base64"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const maxTemplateName = 128

// templateName is that of the launch template which Fitout makes for a group.
func templateName(in kind.Input, group string) string {
	return in.DerivedName("fitout-"+group, maxTemplateName, "launch template of "+group)
}

// chooseTemplate sets the user data and the metadata options. Like the disks, they are worth restarting nodes for.
func chooseTemplate(r *request, old shape, want *shape) {
	template := &want.template
	if r.spec.UserData != nil {
		template.UserData = lo.EmptyableToPtr(base64.StdEncoding.EncodeToString([]byte(*r.spec.UserData)))
	} else if old.family() != want.family() && old.template.Script() != "" {
		r.Report(plan.Blocker("user_data_not_portable", "user_data",
			"The group's user data was written for its %s image, and nodes with the %s one may not join with it.", old.family(), want.family()).
			WithRemedy(`Give user_data for the new image, or "" for none. On al2023, kubelet settings go into a NodeConfig part, and bootstrap.sh is gone.`))
	}
	template.MetadataOptions = cmp.Or(template.MetadataOptions, &ec2types.LaunchTemplateInstanceMetadataOptionsRequest{})
	template.MetadataOptions.HttpTokens = ec2types.LaunchTemplateHttpTokensStateRequired
	template.MetadataOptions.HttpPutResponseHopLimit = new(r.spec.HopLimit)
}

// completeTemplate adds what is not worth restarting nodes for, to a version that is being written anyway.
func completeTemplate(r *request, template *ec2.Content) {
	template.InstanceType = "" // The group lists them.
	template.MetadataOptions.HttpEndpoint = ec2types.LaunchTemplateInstanceMetadataEndpointStateEnabled
	// EKS's tags have a slash in their keys, with which instances that serve them do not launch.
	template.MetadataOptions.InstanceMetadataTags = ec2types.LaunchTemplateInstanceMetadataTagsStateDisabled

	type tagSpecification = ec2types.LaunchTemplateTagSpecificationRequest
	for _, resource := range []ec2types.ResourceType{ec2types.ResourceTypeInstance, ec2types.ResourceTypeVolume} {
		var old tagset.Tags
		template.TagSpecifications = slices.DeleteFunc(template.TagSpecifications, func(specification tagSpecification) bool {
			if specification.ResourceType == resource {
				old = tagset.Merge(old, ec2.TagsOf(specification.Tags))
			}
			return specification.ResourceType == resource
		})
		if tags := mergeEntries(old, r.last.Tags, r.spec.Tags, removesNone).Set; len(tags) > 0 {
			template.TagSpecifications = append(template.TagSpecifications, tagSpecification{ResourceType: resource, Tags: ec2.TagList(tags)})
		}
	}
}

func clusterSecurityGroup(in kind.Input) string {
	return aws.ToString(in.Cluster.ResourcesVpcConfig.ClusterSecurityGroupId)
}

func securityGroupsOf(template ec2.Content) []string {
	if len(template.NetworkInterfaces) > 0 && len(template.NetworkInterfaces[0].Groups) > 0 {
		return template.NetworkInterfaces[0].Groups
	}
	return template.SecurityGroupIds
}

// setSecurityGroups puts them on the interfaces where the template has any, since EC2 then takes none beside those.
func setSecurityGroups(template *ec2.Content, groups []string) {
	if len(template.NetworkInterfaces) == 0 {
		template.SecurityGroupIds = groups
		return
	}
	template.SecurityGroupIds = nil
	for i := range template.NetworkInterfaces {
		template.NetworkInterfaces[i].Groups = groups
	}
}

// carryOverAccess gives a successor's template the SSH key, and the security groups that all the old instances really have.
func carryOverAccess(r *request, base *nodeGroup, instances []ec2types.Instance, template *ec2.Content) {
	var sshGroup string
	if ssh := base.RemoteAccess; ssh != nil {
		template.KeyName = ssh.Ec2SshKey
		sshGroup = aws.ToString(lo.FromPtr(base.Resources).RemoteAccessSecurityGroup)
		r.Report(plan.Warning("ssh_closed", base.name,
			"The new nodes keep the SSH key, but the security group that opens port 22 is EKS's, and goes with %s.", base.name).
			WithRemedy("If you need SSH, put a group of your own into security_group_ids."))
	}
	if len(r.spec.SecurityGroups) > 0 || len(instances) == 0 {
		return
	}
	listed := securityGroupsOf(*template)
	groups := sortedSet(listed, lo.Without(commonSecurityGroups(instances), sshGroup))
	isImplied := len(listed) == 0 && slices.Equal(groups, []string{clusterSecurityGroup(r.Input)})
	if len(groups) > 0 && !isImplied {
		setSecurityGroups(template, groups)
	}
}

// commonSecurityGroups are those that every one of some instances has.
func commonSecurityGroups(instances []ec2types.Instance) (ids []string) {
	holders := map[string]int{}
	for _, instance := range instances {
		for _, group := range instance.SecurityGroups {
			holders[aws.ToString(group.GroupId)]++
		}
	}
	for id, count := range holders {
		if count == len(instances) {
			ids = append(ids, id)
		}
	}
	return ids
}
