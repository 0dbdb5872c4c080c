package helm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Settings are the operator's. A requester picks a version and values, never a source.
type Settings struct {
	// Repositories maps a chart's name to where it is: a classic repository, or oci://host/path without the chart's name.
	Repositories map[string]string `json:"repositories,omitempty"`
	// Repository serves every chart that Repositories does not name, in place of its upstream.
	Repository string `json:"repository,omitempty"`
	// RepositoryConfig and RegistryConfig are files of credentials, as `helm repo add` and `helm registry login` write them.
	// Without them, charts are pulled anonymously.
	RepositoryConfig string `json:"repository_config,omitempty"`
	RegistryConfig   string `json:"registry_config,omitempty"`
	// CAFile holds certificate authorities to trust beside the system's.
	CAFile  string  `json:"ca_file,omitempty"`
	Mirrors Mirrors `json:"image_mirrors,omitempty"`
}

// The charts that have an upstream.
const (
	CertManager           = "cert-manager"
	OpenTelemetryOperator = "opentelemetry-operator"
	Karpenter             = "karpenter"
	KarpenterCRD          = "karpenter-crd"
)

var upstreams = map[string]string{
	CertManager:           "https://charts.jetstack.io",
	OpenTelemetryOperator: "https://open-telemetry.github.io/opentelemetry-helm-charts",
	Karpenter:             "oci://public.ecr.aws/karpenter",
	KarpenterCRD:          "oci://public.ecr.aws/karpenter",
}

func (s Settings) repositoryOf(chart string) string {
	return strings.TrimSuffix(cmp.Or(s.Repositories[chart], s.Repository, upstreams[chart]), "/")
}

func (s Settings) validate() error {
	var problems []error
	for chart, repository := range s.Repositories {
		problems = append(problems, validateRepository("the repository of "+chart, repository))
	}
	if s.Repository != "" {
		problems = append(problems, validateRepository("the chart repository", s.Repository))
	}
	for prefix, mirror := range s.Mirrors {
		if prefix == "" || mirror == "" || strings.Contains(prefix+mirror, "://") {
			problems = append(problems, fmt.Errorf("the image mirror for %q must map one registry prefix to another, with no scheme", prefix))
		}
	}
	return errors.Join(problems...)
}

func validateRepository(what, repository string) error {
	parsed, err := url.Parse(repository)
	switch {
	case err != nil || parsed.Host == "" || !slices.Contains([]string{"https", "http", "oci"}, parsed.Scheme):
		return fmt.Errorf("%s must be an https, http or oci URL", what)
	case parsed.User != nil || parsed.RawQuery != "":
		// Findings name the repository.
		return fmt.Errorf("%s may hold no credentials or query; put credentials in repository_config or registry_config", what)
	}
	return nil
}
