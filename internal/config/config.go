// Package config reads the operator's settings for the server.
package config

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

// Config is the operator's settings.
type Config struct {
	// PlanLifetime is how long a plan waits for approval.
	PlanLifetime time.Duration
	IAM          kind.IAMRules
	Charts       helm.Settings
	// Rules is never nil.
	Rules  *rules.Rules
	SignIn auth.SignIn
	// BaseURL starts every link to the UI. It is the public URL, or else the server fills in its own address.
	BaseURL string
	Callers
	Notifications Notifications
	Schedule      Schedule
	Retention     Retention
	// AWSRates are those that differ from the defaults.
	AWSRates cloud.Rates
	// Keys encrypt the secrets in the database. They come from a file of their own.
	Keys secret.Keys
}

// Names are the teams and the environments that it speaks of.
func (c Config) Names() rules.Names {
	names := c.Rules.Names()
	for _, trust := range c.Pipelines {
		names.Teams = append(names.Teams, trust.Team)
	}
	for _, portal := range c.Portals {
		names.Teams = append(names.Teams, portal.Teams...)
	}
	if c.SignIn.OIDC != nil {
		for _, mapping := range c.SignIn.OIDC.Groups {
			names.Teams = append(names.Teams, mapping.Team)
		}
	}
	return names
}

// Notifications limit where admins can have events sent.
type Notifications struct {
	// AllowedHosts are host names, in which a leading *. stands for any subdomain. With none, nothing can be sent.
	AllowedHosts []string `json:"allowed_hosts"`
}

// Default is the settings of a server without a config file.
func Default() Config {
	return Config{
		PlanLifetime: 3 * input.Day, Rules: rules.Default(), SignIn: auth.SignIn{SessionLifetime: 12 * time.Hour},
		Callers:  Callers{CallsPerMinute: defaultCallsPerMinute},
		Schedule: Schedule{Drift: 6 * time.Hour, Assessment: input.Day, AuditHeads: input.Day},
	}
}

//go:embed schema.yaml
var schema []byte

// configFile is the file's content, once it has passed that schema.
type configFile struct {
	PlanExpiresAfter string           `json:"plan_expires_after"`
	PublicURL        string           `json:"public_url"`
	SignIn           signInSection    `json:"sign_in"`
	IAM              iamSection       `json:"iam"`
	Charts           helm.Settings    `json:"charts"`
	Notifications    Notifications    `json:"notifications"`
	Schedule         scheduleSection  `json:"schedule"`
	Retention        retentionSection `json:"retention"`
	AWSRates         cloud.Rates      `json:"aws_rates"`
	rules.Settings
	Callers
}

type iamSection struct {
	PermissionsBoundary string            `json:"permissions_boundary"`
	Path                string            `json:"path"`
	Tags                map[string]string `json:"tags"`
	AllowedPolicies     []string          `json:"allowed_policies"`
}

// Load reads a YAML file. An empty path gives the defaults.
func Load(path string) (Config, error) { return load(path, readSecret) }

func load(path string, loadSecret secretReader) (Config, error) {
	if path == "" {
		return Default(), nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("reading the config: %w", err)
	}
	config, err := parse(data, loadSecret)
	if err != nil {
		return Config{}, fmt.Errorf("reading the config %s: %w", path, err)
	}
	return config, nil
}

// Parse reads a config file's content. Its error lists every problem, with its line.
func Parse(data []byte) (Config, error) { return parse(data, readSecret) }

// LoadRules validates a file as Load does, away from the server and the files of secrets that it has.
func LoadRules(path string) (*rules.Rules, error) {
	config, err := load(path, func(string) (string, error) { return "", nil })
	return config.Rules, err
}

func parse(data []byte, loadSecret secretReader) (Config, error) {
	document, err := input.ReadDocument(data)
	if err != nil {
		return Config{}, err
	} else if document.Value == nil {
		return Default(), nil
	}
	errs, err := input.ValidateConfig(schema, document.Value)
	if err != nil {
		return Config{}, fmt.Errorf("reading the config's schema: %w", err)
	}
	// The schema has reported what cannot be decoded, and the rest is validated further.
	var file configFile
	text, _ := json.Marshal(document.Value)
	_ = json.Unmarshal(text, &file)

	config := Default()
	config.Charts, config.AWSRates = file.Charts, file.AWSRates
	config.IAM = file.IAM.read(&errs)
	config.Rules = rules.New(file.Settings, &errs)
	config.SignIn.PublicURL = file.publicURL(&errs)
	config.BaseURL, config.Notifications = config.SignIn.PublicURL, file.Notifications
	config.Callers = file.read(&errs, config.BaseURL)
	config.SignIn.OIDC = file.SignIn.OIDC.read(&errs, loadSecret)
	file.Schedule.read(&errs, &config.Schedule)
	config.Retention = file.Retention.read(&errs)
	readDuration(&errs, "/plan_expires_after", file.PlanExpiresAfter, &config.PlanLifetime)
	readDuration(&errs, "/sign_in/session_expires_after", file.SignIn.SessionExpiresAfter, &config.SignIn.SessionLifetime)
	if len(errs) > 0 {
		return Config{}, errs.ByLine(document)
	}
	return config, nil
}

// readDuration leaves the default where the text is empty.
func readDuration(errs *input.Errors, pointer, text string, into *time.Duration) {
	if text == "" {
		return
	}
	var err error
	if *into, err = input.ParseDuration(text); err != nil {
		errs.Add(pointer, "%v", err)
	}
}

func (s iamSection) read(errs *input.Errors) kind.IAMRules {
	iam := kind.IAMRules{Boundary: s.PermissionsBoundary, Path: s.Path, Tags: s.Tags, AllowedPolicies: s.AllowedPolicies}
	if boundary := iam.BoundaryIn(cloud.Place{Partition: "aws", Account: "000000000000"}); boundary != "" {
		errs.Merge("/iam/permissions_boundary", input.Schema("PolicyARN").Validate(boundary))
	}
	errs.Merge("/iam", kind.ValidateTags("tags", s.Tags, nil))
	return iam
}
