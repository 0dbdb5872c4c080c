package nodepool

import (
	"cmp"
	"context"
	"mime"
	"net/mail"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func (d *design) checkImage(ctx context.Context) ([]plan.Finding, error) {
	want := &d.want
	if id := want.template.ImageId; id != nil {
		image, err := d.customImage(ctx, id)
		if err == nil && (image == nil || image.State != ec2types.ImageStateAvailable) {
			return one(plan.Blocker("image_unavailable", "image_id", "The image %s is not available to this account in %s.", *id, d.AWS.Region).WithRemedy("Give another in image_id."))
		}
		return nil, err
	}
	version, cluster := kit.Version(want.Version), kit.Version(d.KubernetesVersion())
	if d.change == rolling && version != cluster && want.Version != aws.ToString(d.base.Version) {
		return one(plan.Blocker("version_unsupported", "kubernetes_version", "EKS updates a group only to its own Kubernetes %s, or to the cluster's %s.", aws.ToString(d.base.Version), cluster).
			WithRemedy("Give one of those."))
	}
	if d.spec.Release == "" && d.Pins[releasePin] != "" {
		return nil, nil
	}
	newest, err := d.newestRelease(ctx, want)
	// A release of Bottlerocket is that of the operating system.
	mismatched := imageOf(want.AMIType).family != bottlerocket && kit.Version(strings.Split(want.Release, "-")[0]).Minor() != version
	if newest != "" && d.spec.Release == want.Release && (mismatched || isOlder(newest, want.Release)) {
		return one(plan.Blocker("image_unavailable", "release_version", "%s is no release of %s for Kubernetes %s, whose newest is %s.", want.Release, want.AMIType, version, newest).
			WithRemedy("Give that, an earlier one, or latest."))
	}
	if imageOf(want.AMIType).family == al2 && newest != "" {
		return one(plan.Warning("image_unsupported", "ami_family", "Amazon Linux 2 gets no more security updates.").WithRemedy("Set ami_family to al2023 or bottlerocket."))
	}
	return nil, err
}

// architecture is empty for a custom image that cannot be read.
func (d *design) architecture(ctx context.Context) (string, error) {
	if d.want.template.ImageId == nil {
		return imageOf(d.want.AMIType).architecture(), nil
	}
	image, err := d.customImage(ctx, d.want.template.ImageId)
	if image == nil {
		return "", err
	}
	return string(image.Architecture), nil
}

func (d *design) checkInstanceTypes(ctx context.Context) ([]plan.Finding, error) {
	types, err := d.instanceTypes(ctx)
	if err != nil {
		return nil, err
	}
	architecture, err := d.architecture(ctx)
	var findings []plan.Finding
	for _, name := range d.want.InstanceTypes {
		if info, known := types[name]; !known {
			findings = append(findings, plan.Blocker("instance_type_unavailable", name, "%s has no instance type %s.", d.AWS.Region, name).WithRemedy("Correct instance_types."))
		} else if architecture != "" && !runs(info, architecture) {
			findings = append(findings, plan.Blocker("architecture_mismatch", name, "The image is for %s, which %s does not run.", architecture, name).
				WithRemedy("Choose types of that architecture. To change it, make sure that every container image has the other, and name it in ami_type."))
		}
	}
	return findings, err
}

// checkUserData finds what EKS accepts, and then fails a quarter of an hour later.
func (d *design) checkUserData(context.Context) ([]plan.Finding, error) {
	script, os := d.want.template.Script(), imageOf(d.want.AMIType).family
	invalid := func(why, remedy string) ([]plan.Finding, error) {
		return one(plan.Blocker("user_data_invalid", "user_data", "The nodes would not join: %s.", why).WithRemedy("%s", remedy))
	}
	switch {
	case os == custom && script == "" && (d.base == nil || imageOf(d.base.AmiType).family != custom):
		return invalid("EKS adds no bootstrap data to a custom image, and there is no user data", "Give user_data that joins the cluster, such as a NodeConfig on al2023.")
	case script == "" || os == custom || os == windows:
	case os == bottlerocket:
		if _, err := toml.Decode(script, new(struct{})); err != nil {
			return invalid("Bottlerocket's user data is TOML, and this is not", "Give its settings as TOML, such as a [settings.kubernetes] table.")
		}
	case !isMultipart(script):
		return invalid("EKS merges its own user data with a MIME multipart document, and this is none",
			"Start it with the header `Content-Type: multipart/mixed; boundary=\"//\"`, and put each script or NodeConfig into a part.")
	case os == al2023 && strings.Contains(script, "/etc/eks/bootstrap.sh"):
		return invalid("al2023 has no bootstrap.sh", "Put kubelet settings into a part of the type application/node.eks.aws.")
	}
	return nil, nil
}

func isMultipart(script string) bool {
	message, err := mail.ReadMessage(strings.NewReader(strings.TrimSpace(script)))
	if err != nil {
		return false
	}
	mediaType, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	return strings.HasPrefix(mediaType, "multipart/") && strings.Contains(script, "\n--"+parameters["boundary"])
}

var groupLabelInScript = regexp.MustCompile(regexp.QuoteMeta(workload.GroupLabel) + `["']?\s*[=:]\s*["']?([\w-]+)`)

// checkGroupLabel finds user data that would have the new nodes pass for another group's. A drain tells them apart by that label.
func (d *design) checkGroupLabel(context.Context) ([]plan.Finding, error) {
	named := groupLabelInScript.FindStringSubmatch(d.want.template.Script())
	if named == nil || named[1] == d.target {
		return nil, nil
	}
	return one(d.Waivable(plan.Blocker("user_data_names_group", named[1], "The user data labels its nodes %s=%s, and the new group has another name.", workload.GroupLabel, named[1]).
		WithRemedy("Give user_data without that label.")))
}

// The size of the volumes of EKS's images, in GiB.
var stockDisk = map[family]int32{al2: 20, al2023: 20, bottlerocket: 1, windows: 50}

func (d *design) checkDisk(ctx context.Context) ([]plan.Finding, error) {
	smallest := stockDisk[imageOf(d.want.AMIType).family]
	image, err := d.customImage(ctx, d.want.template.ImageId)
	if err != nil {
		return nil, err
	} else if image != nil {
		for _, volume := range image.BlockDeviceMappings {
			if volume.Ebs != nil {
				smallest = max(smallest, aws.ToInt32(volume.Ebs.VolumeSize))
			}
		}
	}
	size, iops := *cmp.Or(d.disk.VolumeSize, new(max(smallest, 20))), *cmp.Or(d.disk.Iops, aws.Int32(gp3IOPS))
	invalid := func(format string, args ...any) ([]plan.Finding, error) {
		return one(plan.Blocker("disk_invalid", "disk", format, args...).WithRemedy("Correct disk."))
	}
	switch isGP3 := d.disk.VolumeType == ec2types.VolumeTypeGp3; {
	case size < smallest:
		return invalid("The image needs a disk of %d GiB, and this has %d.", smallest, size)
	case isGP3 && iops > max(gp3IOPS, 500*size):
		return invalid("A disk of %d GiB cannot have %d IOPS.", size, iops)
	case !isGP3 && d.disk.Throughput != nil || *cmp.Or(d.disk.Throughput, aws.Int32(gp3Throughput)) > iops/4 && isGP3:
		return invalid("A %s disk of %d IOPS cannot have a throughput of %d MiB/s.", d.disk.VolumeType, iops, *d.disk.Throughput)
	}
	return d.checkDiskKey(ctx)
}

// checkDiskKey minds that Auto Scaling launches the nodes. A customer key that keeps it out ends each as it starts.
func (d *design) checkDiskKey(ctx context.Context) ([]plan.Finding, error) {
	id := aws.ToString(d.disk.KmsKeyId)
	if id == "" {
		setting, err := d.AWS.EC2.GetEbsDefaultKmsKeyId(ctx, &ec2sdk.GetEbsDefaultKmsKeyIdInput{})
		if err != nil {
			return nil, err
		}
		id = aws.ToString(setting.KmsKeyId)
	}
	if strings.Contains(id, "alias/aws/") {
		return nil, nil
	}
	key, fault, err := kit.DescribeKey(ctx, d.Input, id)
	switch {
	case cloud.IsDenied(err) && d.isAnotherAccounts(id):
		return one(d.grantNeeded(id, "KEY_ARN")) // The id may be an alias, which a grant cannot have.
	case err != nil || key != nil && key.KeyManager == kmstypes.KeyManagerTypeAws:
		return nil, err
	case fault != "":
		return one(plan.Blocker("ebs_key_unusable", id, "The disks' key %s %s.", id, fault).WithRemedy("Give another in disk.kms_key_arn, or enable the key."))
	case d.isAnotherAccounts(aws.ToString(key.Arn)):
		return one(d.grantNeeded(id, aws.ToString(key.Arn)))
	}
	if policy, _, err := kit.KeyPolicy(ctx, d.Input, aws.ToString(key.Arn)); err != nil || kit.AdmitsAll(policy, d.launcher(), kit.VolumeKeyActions) {
		return nil, err
	}
	return one(diskKeyWarning(id).WithRemedy("%s", askDiskKeyOwner(d.launcher())))
}

func (d *design) launcher() string {
	return d.AWS.IAMARN("role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling")
}

func (d *design) isAnotherAccounts(keyID string) bool {
	place, err := cloud.PlaceOf(keyID)
	return err == nil && place.Account != d.AWS.Account
}

// grantNeeded is for another account's key, whose policy alone cannot let Auto Scaling in.
func (d *design) grantNeeded(id, keyARN string) plan.Finding {
	const operations = "Encrypt Decrypt ReEncryptFrom ReEncryptTo GenerateDataKey GenerateDataKeyWithoutPlaintext DescribeKey CreateGrant"
	return diskKeyWarning(id).WithRemedy("%s. Then, in the account %s, run `aws kms create-grant --region %s --key-id %s --grantee-principal %s --operations %s`.",
		askDiskKeyOwner(d.AWS.IAMARN("root")), d.AWS.Account, d.AWS.Region, keyARN, d.launcher(), operations)
}

func diskKeyWarning(id string) plan.Finding {
	return plan.Warning("key_policy_needed", id, "Unless a grant lets Auto Scaling use the disks' key %s, nodes are terminated as they launch.", id)
}

func askDiskKeyOwner(principal string) string {
	return kit.AskKeyOwner(policydoc.Statement{
		Effect: policydoc.Allow, Principal: policydoc.Principals{"AWS": {principal}}, Action: kit.VolumeKeyActions, Resource: policydoc.Values{"*"},
	})
}

const groupQuota = 30

func (d *design) checkQuota(ctx context.Context) ([]plan.Finding, error) {
	groups, err := eks.NodeGroupNames(ctx, d.AWS)
	if len(groups) != groupQuota { // More than that shows that the quota has been raised.
		return nil, err
	}
	return one(plan.Warning("quota_reached", d.AWS.Cluster, "The cluster has %d node groups, which is EKS's default quota, and this needs one more.", groupQuota).
		WithRemedy("Delete one, or make sure that the quota has been raised."))
}
