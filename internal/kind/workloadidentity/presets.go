package workloadidentity

import (
	"embed"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

//go:embed presets/*.yaml
var presetFiles embed.FS

// presetStatements are those of the spec's preset, if it has one, for one cluster.
func presetStatements(target cloud.Target, spec spec) ([]policydoc.Statement, error) {
	switch spec.Preset {
	case "":
		return nil, nil
	case presetS3:
		return spec.S3.statements(target.Partition), nil
	}
	text, err := presetFiles.ReadFile("presets/" + spec.Preset + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("finding the preset: %w", err)
	}
	placeholders := strings.NewReplacer("$PARTITION", target.Partition, "$REGION", target.Region, "$ACCOUNT", target.Account, "$CLUSTER", target.Cluster)
	var statements []policydoc.Statement
	if err := yaml.UnmarshalStrict([]byte(placeholders.Replace(string(text))), &statements); err != nil {
		return nil, fmt.Errorf("reading the preset %s: %w", spec.Preset, err)
	}
	for i := range statements {
		statements[i].Effect = policydoc.Allow
	}
	return append(statements, spec.EBS.statements(target.Region)...), nil
}

func allow(sid string, actions, resources []string) policydoc.Statement {
	return policydoc.Statement{Sid: sid, Effect: policydoc.Allow, Action: actions, Resource: resources}
}

// viaService limits the use of a key to one service. KMS spells the suffix the same in every partition.
func viaService(service, region string, statement policydoc.Statement) policydoc.Statement {
	statement.Condition.Add("StringEquals", "kms:ViaService", service+"."+region+".amazonaws.com")
	return statement
}

func (s *s3Settings) statements(partition string) []policydoc.Statement {
	var buckets, objects []string
	for _, name := range sets.List(sets.New(s.Buckets...)) {
		arn := "arn:" + partition + ":s3:::" + name
		buckets, objects = append(buckets, arn), append(objects, arn+"/*")
	}
	onBuckets := []string{"s3:GetBucketLocation", "s3:ListBucket"}
	onObjects := []string{"s3:GetObject", "s3:GetObjectTagging", "s3:GetObjectVersion"}
	if s.writes() {
		onBuckets = append(onBuckets, "s3:ListBucketMultipartUploads")
		onObjects = append(onObjects, "s3:AbortMultipartUpload", "s3:DeleteObject", "s3:ListMultipartUploadParts", "s3:PutObject", "s3:PutObjectTagging")
	}
	statements := []policydoc.Statement{allow("Buckets", onBuckets, buckets), allow("Objects", onObjects, objects)}
	if s.KeyARN != "" {
		key, _ := cloud.PlaceOf(s.KeyARN) // The schema has validated it. It is in its buckets' region, which need not be the cluster's.
		statements = append(statements, viaService("s3", key.Region, allow("Key", s.keyActions(), []string{s.KeyARN})))
	}
	return statements
}

func (s *s3Settings) writes() bool { return s.Access == "write" }

func (s *s3Settings) keyActions() []string {
	if s.writes() {
		return []string{"kms:Decrypt", "kms:GenerateDataKey"}
	}
	return []string{"kms:Decrypt"}
}

var (
	volumeKeyActions   = []string{"kms:Decrypt", "kms:DescribeKey", "kms:Encrypt", "kms:GenerateDataKey*", "kms:ReEncrypt*"}
	volumeGrantActions = []string{"kms:CreateGrant", "kms:ListGrants", "kms:RevokeGrant"}
)

func (s *ebsSettings) statements(region string) []policydoc.Statement {
	if s == nil || len(s.KeyARNs) == 0 {
		return nil
	}
	keys := sets.List(sets.New(s.KeyARNs...))
	grants := allow("KeyGrants", volumeGrantActions, keys)
	grants.Condition.Add("Bool", "kms:GrantIsForAWSResource", "true")
	return []policydoc.Statement{viaService("ec2", region, allow("Keys", volumeKeyActions, keys)), grants}
}
