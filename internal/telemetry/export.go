package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/fitout-eks/fitout/internal/certs"
)

const flushTimeout = 5 * time.Second

// StartTracing exports spans as the standard OTEL_ variables say. The tracer is nil unless they ask for that.
// The SDK reads the process's own environment, so getenv must agree with it.
func StartTracing(ctx context.Context, getenv func(string) string, version string, log *slog.Logger) (_ trace.Tracer, stop func(), _ error) {
	if on, err := ValidateTracing(getenv); !on || err != nil {
		return nil, func() {}, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("traces were not exported", "error", err) }))
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("setting up the export of traces: %w", err)
	}
	service, err := resource.New(ctx, resource.WithHost(), resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "fitout"), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, nil, fmt.Errorf("describing the service for its traces: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	return provider.Tracer("fitout"), func() {
		flushing, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(flushing); err != nil {
			otel.Handle(err)
		}
	}, nil
}

// ValidateTracing tells whether tracing is on. It refuses a wrong variable, where the SDK would fall back to a default.
// No message has a variable's value, which may be a secret.
func ValidateTracing(getenv func(string) string) (on bool, _ error) {
	exporter := getenv("OTEL_TRACES_EXPORTER")
	unasked := exporter+getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == ""
	if unasked || exporter == "none" || strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") {
		return false, nil
	}
	checks := map[string]func(string) error{
		"OTEL_TRACES_EXPORTER":     oneOf("otlp", "none"),
		"OTEL_TRACES_SAMPLER":      oneOf("always_on", "always_off", "traceidratio", "parentbased_always_on", "parentbased_always_off", "parentbased_traceidratio"),
		"OTEL_TRACES_SAMPLER_ARG":  validateRatio,
		"OTEL_RESOURCE_ATTRIBUTES": validatePairs,
	}
	for name, check := range map[string]func(string) error{
		"ENDPOINT": validateEndpoint, "PROTOCOL": oneOf("http/protobuf"), "HEADERS": validatePairs, "TIMEOUT": validateMilliseconds, "COMPRESSION": oneOf("gzip", "none"),
		"CERTIFICATE": validateCertificates, "CLIENT_CERTIFICATE": validateCertificates, "CLIENT_KEY": validateReadable,
	} {
		// The variable for traces overrides the one for every signal.
		if forTraces := "OTEL_EXPORTER_OTLP_TRACES_" + name; getenv(forTraces) != "" {
			checks[forTraces] = check
		} else {
			checks["OTEL_EXPORTER_OTLP_"+name] = check
		}
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		if value := strings.TrimSpace(getenv(name)); value != "" {
			if err := checks[name](value); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	return true, errors.Join(faults...)
}

func oneOf(allowed ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(allowed, value) {
			return errors.New("must be " + strings.Join(allowed, " or "))
		}
		return nil
	}
}

func validateEndpoint(value string) error {
	if parsed, err := url.Parse(value); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("must be an address such as http://collector:4318")
	}
	return nil
}

func validateRatio(value string) error {
	if ratio, err := strconv.ParseFloat(value, 64); err != nil || !(ratio >= 0 && ratio <= 1) {
		return errors.New("must be a number from 0 to 1")
	}
	return nil
}

func validateMilliseconds(value string) error {
	if _, err := strconv.ParseUint(value, 10, 32); err != nil {
		return errors.New("must be a number of milliseconds")
	}
	return nil
}

func validatePairs(value string) error {
	for pair := range strings.SplitSeq(value, ",") {
		key, _, found := strings.Cut(pair, "=")
		if _, err := url.PathUnescape(pair); err != nil || !found || len(strings.Fields(key)) != 1 {
			return errors.New("must be key=value pairs, percent-encoded, with commas between them")
		}
	}
	return nil
}

func validateCertificates(file string) error {
	_, err := certs.RootsWith(file)
	return err
}

func validateReadable(file string) error {
	if _, err := os.ReadFile(file); err != nil {
		return errors.New("must name a file that can be read") // The value may be the key itself.
	}
	return nil
}
