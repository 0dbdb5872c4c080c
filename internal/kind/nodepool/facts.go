package nodepool

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
)

// facts are read when they are first needed, since most passes of a run need few. A design does one thing at a time.
type facts struct {
	types     map[string]ec2types.InstanceTypeInfo
	images    map[string]*ec2types.Image
	instances *[]ec2types.Instance
	network   *launch.Facts
	snapshot  *workload.Snapshot
	// guardBudgets are those that a guard of the pool has left. The snapshot is without them, since a run deletes them first.
	guardBudgets []*workload.Budget
	// applicationGrants and applicationPolicies are what the old nodes' role has beyond the needs of a node.
	applicationGrants   []policydoc.Grant
	applicationPolicies []string
	// inlineGrants are those of them that are in no managed policy.
	inlineGrants []policydoc.Grant
}

func (d *design) snapshot(ctx context.Context) (*workload.Snapshot, error) {
	if d.facts.snapshot == nil {
		snapshot, err := workload.ReadAhead(ctx, d.Kube)
		if err != nil {
			return nil, err
		}
		d.facts.snapshot, d.facts.guardBudgets = snapshot, snapshot.TakeGuardBudgets(drain.GuardName(d.Name))
	}
	return d.facts.snapshot, nil
}

// instanceTypes has those of the wanted ones that the region knows.
func (d *design) instanceTypes(ctx context.Context) (map[string]ec2types.InstanceTypeInfo, error) {
	if d.facts.types != nil {
		return d.facts.types, nil
	}
	input := &ec2sdk.DescribeInstanceTypesInput{Filters: []ec2types.Filter{ec2.Filter("instance-type", d.want.InstanceTypes...)}}
	found, err := cloud.All(ctx, ec2sdk.NewDescribeInstanceTypesPaginator(d.AWS.EC2, input),
		func(page *ec2sdk.DescribeInstanceTypesOutput) []ec2types.InstanceTypeInfo { return page.InstanceTypes })
	if err != nil {
		return nil, err
	}
	d.facts.types = map[string]ec2types.InstanceTypeInfo{}
	for _, info := range found {
		d.facts.types[string(info.InstanceType)] = info
	}
	return d.facts.types, nil
}

func runs(info ec2types.InstanceTypeInfo, architecture string) bool {
	return slices.Contains(info.ProcessorInfo.SupportedArchitectures, ec2types.ArchitectureType(architecture))
}

func gpusOf(info ec2types.InstanceTypeInfo) (count int64) {
	if info.GpuInfo != nil {
		for _, gpu := range info.GpuInfo.Gpus {
			if aws.ToString(gpu.Manufacturer) == "NVIDIA" {
				count += int64(aws.ToInt32(gpu.Count))
			}
		}
	}
	return count
}

// customImage is nil for no id, and for an image that the account cannot see.
func (d *design) customImage(ctx context.Context, id *string) (*ec2types.Image, error) {
	if image, read := d.facts.images[aws.ToString(id)]; read || id == nil {
		return image, nil
	}
	if d.facts.images == nil {
		d.facts.images = map[string]*ec2types.Image{}
	}
	answer, err := d.AWS.EC2.DescribeImages(ctx, &ec2sdk.DescribeImagesInput{ImageIds: []string{*id}})
	switch {
	case err != nil && !cloud.IsAbsent(err):
		return nil, err
	case err == nil && len(answer.Images) > 0:
		d.facts.images[*id] = &answer.Images[0]
	default:
		d.facts.images[*id] = nil
	}
	return d.facts.images[*id], nil
}

// oldInstances are the base's. They show what its settings and all the defaults above them have come to.
func (d *design) oldInstances(ctx context.Context) ([]ec2types.Instance, error) {
	if d.facts.instances == nil {
		instances, err := ec2.ReadInstances(ctx, d.AWS,
			ec2.Filter("tag:eks:cluster-name", d.AWS.Cluster), ec2.Filter("tag:eks:nodegroup-name", d.base.name), ec2.Filter("instance-state-name", "pending", "running"))
		if err != nil {
			return nil, err
		}
		d.facts.instances = &instances
	}
	return *d.facts.instances, nil
}
