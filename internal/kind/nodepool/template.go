package nodepool

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const maxTemplateName = 128

func (d *design) templateName(group string) string {
	return d.DerivedName("fitout-"+group, maxTemplateName, "launch template of "+group)
}

func (d *design) hasOwnTemplate(m *member) bool {
	return m.template != nil && aws.ToString(m.LaunchTemplate.Name) == d.templateName(m.name)
}

// chooseTemplate sets only what is worth restarting nodes for. completeTemplate has the rest.
func (d *design) chooseTemplate(ctx context.Context, old shape) error {
	if d.spec.KeepTemplate {
		return nil
	}
	template := &d.want.template
	if d.spec.UserData != nil {
		template.UserData = lo.EmptyableToPtr(base64.StdEncoding.EncodeToString([]byte(*d.spec.UserData)))
	} else if from, to := imageOf(old.AMIType).family, imageOf(d.want.AMIType).family; from != to && old.template.Script() != "" {
		d.Report(plan.Blocker("user_data_not_portable", "user_data", "The group's user data was written for its %s image, and nodes with the %s one may not join with it.", from, to).
			WithRemedy(`Give user_data for the new image, or "" for none. On al2023, kubelet settings go into a NodeConfig part, and bootstrap.sh is gone.`))
	}
	template.MetadataOptions = cmp.Or(template.MetadataOptions, &ec2types.LaunchTemplateInstanceMetadataOptionsRequest{})
	template.MetadataOptions.HttpTokens, template.MetadataOptions.HttpPutResponseHopLimit = ec2types.LaunchTemplateHttpTokensStateRequired, &d.spec.HopLimit
	return d.chooseDisks(ctx, old)
}

// completeTemplate adds what goes into a version that is being written anyway.
func (d *design) completeTemplate() {
	template := &d.want.template
	template.InstanceType = "" // The group lists them.
	template.MetadataOptions.HttpEndpoint = ec2types.LaunchTemplateInstanceMetadataEndpointStateEnabled
	// EKS's tags have a slash in their keys, with which instances that serve them do not launch.
	template.MetadataOptions.InstanceMetadataTags = ec2types.LaunchTemplateInstanceMetadataTagsStateDisabled

	for _, resource := range []ec2types.ResourceType{ec2types.ResourceTypeInstance, ec2types.ResourceTypeVolume} {
		var old tagset.Tags
		template.TagSpecifications = slices.DeleteFunc(template.TagSpecifications, func(specification ec2types.LaunchTemplateTagSpecificationRequest) bool {
			if specification.ResourceType == resource {
				old = tagset.Merge(old, ec2.TagsOf(specification.Tags))
			}
			return specification.ResourceType == resource
		})
		if tags := layOver(old, d.last.Tags, d.spec.Tags, func(string) bool { return false }).Set; len(tags) > 0 {
			template.TagSpecifications = append(template.TagSpecifications, ec2types.LaunchTemplateTagSpecificationRequest{ResourceType: resource, Tags: ec2.TagList(tags)})
		}
	}
}

func (d *design) clusterSecurityGroup() string {
	return aws.ToString(d.Cluster.ResourcesVpcConfig.ClusterSecurityGroupId)
}

func securityGroupsOf(template ec2.Content) []string {
	if len(template.NetworkInterfaces) > 0 && len(template.NetworkInterfaces[0].Groups) > 0 {
		return template.NetworkInterfaces[0].Groups
	}
	return template.SecurityGroupIds
}

// setSecurityGroups puts them on the interfaces where the template has any, since EC2 then takes none beside those.
func setSecurityGroups(template *ec2.Content, groups []string) {
	if template.SecurityGroupIds = groups; len(template.NetworkInterfaces) > 0 {
		template.SecurityGroupIds = nil
	}
	for i := range template.NetworkInterfaces {
		template.NetworkInterfaces[i].Groups = groups
	}
}

// keepAccess gives a successor the key and the security groups that all the old nodes really have.
func (d *design) keepAccess(ctx context.Context) error {
	template, sshGroup := &d.want.template, ""
	if ssh := d.base.RemoteAccess; ssh != nil {
		template.KeyName = ssh.Ec2SshKey
		if d.base.Resources != nil {
			sshGroup = aws.ToString(d.base.Resources.RemoteAccessSecurityGroup)
		}
		d.Report(plan.Warning("ssh_closed", d.base.name, "The new nodes keep the SSH key, but the security group that opens port 22 is EKS's, and goes with %s.", d.base.name).
			WithRemedy("If you need SSH, put a group of your own into security_group_ids."))
	}
	instances, err := d.oldInstances(ctx)
	if len(d.spec.SecurityGroups) > 0 || len(instances) == 0 {
		return err
	}
	holders := map[string]int{}
	for _, instance := range instances {
		for _, group := range instance.SecurityGroups {
			holders[aws.ToString(group.GroupId)]++
		}
	}
	groups := slices.Clone(securityGroupsOf(*template))
	for id, count := range holders {
		if count == len(instances) && id != sshGroup {
			groups = append(groups, id)
		}
	}
	if groups = sets.List(sets.New(groups...)); len(groups) > 0 && (len(securityGroupsOf(*template)) > 0 || !slices.Equal(groups, []string{d.clusterSecurityGroup()})) {
		setSecurityGroups(template, groups)
	}
	return nil
}
