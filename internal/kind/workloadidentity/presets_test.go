package workloadidentity

import (
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/rules/rulestest"
)

func TestEveryPresetPassesTheDefaultGuardrail(t *testing.T) {
	files, err := presetFiles.ReadDir("presets")
	if err != nil {
		t.Fatal(err)
	}
	presets := []string{presetS3}
	for _, file := range files {
		presets = append(presets, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	for _, place := range rulestest.Places {
		for _, preset := range presets {
			key := place.ARN("kms", "key/1")
			settings := spec{Preset: preset, S3: &s3Settings{Buckets: []string{"b"}, Access: "write", KeyARN: key}, EBS: &ebsSettings{KeyARNs: []string{key}}}
			statements, err := presetStatements(cloud.Target{Place: place, Cluster: "orders"}, settings)
			if err != nil {
				t.Fatal(err)
			}
			rulestest.MustPass(t, preset, place, policydoc.New(statements...))
		}
	}
}
