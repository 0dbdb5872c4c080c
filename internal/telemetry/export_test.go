package telemetry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWrongTracingVariableIsRefusedByName(t *testing.T) {
	const secret = "hunter2"
	notPEM := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(notPEM, []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ value, reason string }{
		"OTEL_EXPORTER_OTLP_ENDPOINT":           {"127.0.0.1", "an address"},
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT":    {"127.0.0.1", "an address"},
		"OTEL_TRACES_EXPORTER":                  {"jaeger", "otlp or none"},
		"OTEL_EXPORTER_OTLP_PROTOCOL":           {"grpc", "http/protobuf"},
		"OTEL_EXPORTER_OTLP_HEADERS":            {secret, "key=value"},
		"OTEL_EXPORTER_OTLP_TIMEOUT":            {"5s", "milliseconds"},
		"OTEL_EXPORTER_OTLP_COMPRESSION":        {"zstd", "gzip or none"},
		"OTEL_EXPORTER_OTLP_CERTIFICATE":        {notPEM, "no certificate"},
		"OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE": {notPEM, "no certificate"},
		"OTEL_EXPORTER_OTLP_CLIENT_KEY":         {secret, "a file"},
		"OTEL_TRACES_SAMPLER":                   {"some", "always_on"},
		"OTEL_TRACES_SAMPLER_ARG":               {"10", "from 0 to 1"},
		"OTEL_RESOURCE_ATTRIBUTES":              {"prod", "key=value"},
	} {
		t.Run(name, func(t *testing.T) {
			env := map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:4318"}
			getenv := func(name string) string { return env[name] }
			if on, err := ValidateTracing(getenv); !on || err != nil {
				t.Fatalf("without the variable, got %t and %v", on, err)
			}
			env[name] = c.value
			_, err := ValidateTracing(getenv)
			if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), c.reason) || strings.Contains(err.Error(), secret) {
				t.Errorf("got %v, want an error that names it, says %q and keeps its value out", err, c.reason)
			}
		})
	}
}
