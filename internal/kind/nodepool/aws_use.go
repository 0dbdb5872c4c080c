package nodepool

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// use is what a pod's image and settings show of its use of AWS. Nothing in a cluster records who calls the metadata service.
type use struct {
	// sign says why it is taken to need credentials, and is empty if it is not.
	sign string
	// preset, policy and buckets suggest its identity.
	preset  api.WorkloadIdentitySpecPreset
	policy  string
	buckets []string
	// regionSetting is how it is told its region, where it would ask the node.
	regionSetting string
	needsVPC      bool
	// needsMetadata holds even with a role. inConfig finds that in its ConfigMaps. degrades says what it does without.
	needsMetadata bool
	inConfig      *regexp.Regexp
	degrades      string
}

// knownUses go by a part of the image's name. The first that matches holds.
var knownUses = []struct {
	image      string
	onEachNode bool
	use
}{
	{image: "aws-load-balancer-controller", use: use{sign: "it is the load balancer controller", preset: "load-balancer-controller", regionSetting: "its chart's region", needsVPC: true}},
	{image: "aws-ebs-csi-driver", onEachNode: true, use: use{degrades: "guesses how many volumes the node can take"}},
	{image: "aws-ebs-csi-driver", use: use{sign: "it is the EBS CSI controller", preset: "ebs-csi", regionSetting: "its chart's controller.region"}},
	{image: "aws-efs-csi-driver", use: use{sign: "it is the EFS CSI driver", policy: "service-role/AmazonEFSCSIDriverPolicy"}},
	{image: "cluster-autoscaler", use: use{sign: "it is the cluster autoscaler", preset: "cluster-autoscaler", regionSetting: "AWS_REGION, which is its chart's awsRegion,"}},
	{image: "karpenter/controller", use: use{sign: "it is Karpenter", regionSetting: "AWS_REGION"}},
	{image: "cloudwatch-agent:", onEachNode: true, use: use{sign: "it is the CloudWatch agent", policy: "CloudWatchAgentServerPolicy", needsMetadata: true}},
	{image: "aws-otel-collector", use: use{sign: "it is an ADOT collector", inConfig: containerInsights}},
	{image: "opentelemetry-collector", use: use{inConfig: containerInsights}},
	{image: "aws-for-fluent-bit", use: use{sign: "it is Fluent Bit for AWS", policy: "CloudWatchAgentServerPolicy", inConfig: awsFilter}},
	{image: "fluent-bit", use: use{inConfig: awsFilter}},
	{image: "aws-cli", use: use{sign: "it runs the AWS CLI"}},
	{image: "velero-plugin-for-aws", use: use{sign: "it is Velero for AWS", regionSetting: "AWS_REGION"}},
}

var (
	containerInsights = regexp.MustCompile(`awscontainerinsightreceiver`)
	awsFilter         = regexp.MustCompile(`(?im)^[\s-]*name:?\s+aws\s*$`)

	awsVariable = regexp.MustCompile(`(?i)^AWS_|(^|_)(S3|SQS|SNS|DYNAMO(DB)?|KINESIS|BUCKET)(_|$)`)
	// A database's or a load balancer's host name is no sign, since those take no credentials of IAM.
	awsValue    = regexp.MustCompile(`s3a?://|arn:aws|provider=aws|\b(s3|sqs|sns|dynamodb|kinesis|secretsmanager)[.-][a-z0-9.-]*amazonaws\.com`)
	bucketInURL = regexp.MustCompile(`s3a?://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])`)
	// These two match a variable, or a key in a file of any common format.
	awsKey        = regexp.MustCompile(`(?im)^[\s"'-]*(export\s+)?(aws[_.-]?region|[\w.-]*(s3[_.-]?bucket|sqs[_.-]?queue|dynamodb)[\w.-]*|s3|sqs)["']?\s*[:=]`)
	bucketSetting = regexp.MustCompile(`(?m)(?i:bucket(?:[_.-]?name)?)["']?[ \t]*[:=][ \t]*["']?([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])["',]*\s*$`)
)

func containersOf(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
}

func hasImage(pod *corev1.Pod, parts ...string) bool {
	return slices.ContainsFunc(containersOf(pod), func(container corev1.Container) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(container.Image, part) })
	})
}

// isPartOfNode tells what every node role provides for.
func isPartOfNode(pod *corev1.Pod) bool {
	return pod.Spec.HostNetwork && hasImage(pod, "amazon-k8s-cni", "eks-pod-identity-agent", "kube-proxy")
}

// useOf never repeats a setting's value, which may be a secret, except for the name of a bucket.
func useOf(w *workload.Workload, given settings) use {
	var found use
	for _, known := range knownUses {
		if hasImage(w.Sample, known.image) && (!known.onEachNode || w.Kind == workload.DaemonSet) {
			if found = known.use; found.degrades != "" {
				return found
			}
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given.variables)) {
		if awsVariable.MatchString(name) || awsValue.MatchString(given.variables[name]) {
			found.sign = cmp.Or(found.sign, "it has the variable "+name)
		}
	}
	if slices.ContainsFunc(given.arguments, awsValue.MatchString) {
		found.sign = cmp.Or(found.sign, "its arguments name something in AWS")
	}
	for _, name := range slices.Sorted(maps.Keys(given.files)) {
		if file := given.files[name]; awsValue.MatchString(file) || awsKey.MatchString(file) {
			found.sign = cmp.Or(found.sign, "it mounts the ConfigMap "+name+", which names something in AWS")
		}
	}
	if found.sign == "" {
		return found
	}
	text := given.text()
	for _, match := range slices.Concat(bucketInURL.FindAllStringSubmatch(text, -1), bucketSetting.FindAllStringSubmatch(text, -1)) {
		found.buckets = append(found.buckets, match[1])
	}
	found.buckets = sets.List(sets.New(found.buckets...))
	return found
}
