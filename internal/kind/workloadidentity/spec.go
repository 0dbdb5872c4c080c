package workloadidentity

import (
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const specSchema input.Schema = "WorkloadIdentitySpec"

// mode is how pods get their role.
type mode string

const (
	podIdentity mode = "pod_identity"
	irsa        mode = "irsa"
)

func (m mode) other() mode {
	if m == irsa {
		return podIdentity
	}
	return irsa
}

func (m mode) title() string {
	if m == irsa {
		return "IRSA"
	}
	return "Pod Identity"
}

// The presets that have settings. The others are data alone.
const (
	presetS3  = "s3"
	presetEBS = "ebs-csi"
)

// The fields whose ARNs have rules of their own.
const (
	policiesField = "policies"
	ebsKeysField  = "ebs_csi.kms_key_arns"
)

// spec is WorkloadIdentitySpec of api/openapi.yaml, with its defaults filled in.
type spec struct {
	Namespace      string          `json:"namespace"`
	ServiceAccount string          `json:"service_account"`
	Mode           mode            `json:"mode"`
	Preset         string          `json:"preset"`
	S3             *s3Settings     `json:"s3"`
	EBS            *ebsSettings    `json:"ebs_csi"`
	Policies       []string        `json:"policies"`
	Statements     []kit.Statement `json:"statements"`
	RoleName       string          `json:"role_name"`
	TrustAny       bool            `json:"trust_any_association"`
	Restart        bool            `json:"restart_workloads"`
	Tags           tagset.Tags     `json:"tags"`
	kit.InCluster
}

type s3Settings struct {
	Buckets []string `json:"buckets"`
	Access  string   `json:"access"`
	KeyARN  string   `json:"kms_key_arn"`
}

type ebsSettings struct {
	KeyARNs []string `json:"kms_key_arns"`
}

func parseSpec(raw json.RawMessage) spec {
	var s spec
	specSchema.Fill(raw, &s)
	return s
}

// subject is the service account, as namespace/name.
func (s spec) subject() string { return s.Namespace + "/" + s.ServiceAccount }

// isAWSOnly tells whether the spec leaves nothing to find out, and nothing to do, in Kubernetes.
func (s spec) isAWSOnly() bool { return s.Mode == podIdentity && !s.Restart }

func (s spec) validate() input.Errors {
	var errs input.Errors
	errs.Merge("", kind.ValidateTags("tags", s.Tags, nil))
	errs.Merge("", kit.ValidateStatements("statements", s.Statements, map[string]bool{}))
	errs.Merge("", kit.ValidateSize("statements", s.Statements))
	switch {
	case s.Preset == presetS3 && s.S3 == nil:
		errs.Add("/s3", "is required with the preset s3, to name the buckets")
	case s.Preset != presetS3 && s.S3 != nil:
		errs.Add("/s3", "is of use only with the preset s3")
	}
	if s.Preset != presetEBS && s.EBS != nil {
		errs.Add("/ebs_csi", "is of use only with the preset ebs-csi")
	}
	if s.Restart && !s.Manage {
		errs.Add("/restart_workloads", "needs the Kubernetes API, and manage_kubernetes is false")
	}
	return errs
}
