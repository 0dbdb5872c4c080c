package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
	"github.com/fitout-eks/fitout/internal/tools"
)

// dump is everything in a database, its sequences included.
func dump(t testing.TB, databaseURL string) string {
	t.Helper()
	return string(must(exec.CommandContext(t.Context(), must(tools.Find("pg_dump"))(t), "--restrict-key=same", databaseURL).Output())(t))
}

func TestAWrongSettingStopsTheStart(t *testing.T) {
	t.Parallel()
	database, dir := pgtest.NewDatabase(t), t.TempDir()
	empty := dump(t, database)
	file := func(name, content string) string {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return filepath.Join(dir, name)
	}
	taken := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = taken.Close() })
	cert, key := newCertificate(t, time.Hour)
	oldCert, oldKey := newCertificate(t, -time.Hour)
	const secret = "hunter2"
	tracing := "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + taken.Addr().String() + " "

	// A setting is a flag or a variable. The message has the name of the last one, and the reason.
	for settings, reason := range map[string]string{
		"--listen=":                                   "a host and a port",
		"--listen=8080":                               "a host and a port",
		"--listen=" + taken.Addr().String():           "already in use",
		"--metrics-listen=127.0.0.1:99999":            "invalid port",
		"--metrics-listen=" + taken.Addr().String():   "already in use",
		"--only=ui":                                   "api or workers",
		"--log-format=xml":                            "text or json",
		"--log-level=loud":                            "debug or info",
		"--shutdown-delay=5":                          "missing unit",
		"--shutdown-delay=-5s":                        "negative",
		"--tls-cert=" + cert:                          "together",
		"--tls-key=" + key:                            "together",
		"--tls-cert=" + cert + " --tls-key=" + oldKey: "does not match",
		"--tls-key=" + key + " --tls-cert=" + filepath.Join(dir, "none"):           "no such file",
		"--tls-key=" + oldKey + " --tls-cert=" + oldCert:                           "expired",
		"--config=" + filepath.Join(dir, "none"):                                   "no such file",
		"--config=" + file("rate", "aws_rates: {iam: {per_second: 0, burst: 1}}"):  "/aws_rates/iam/per_second",
		"--config=" + file("service", "aws_rates: {s3: {}}"):                       "/aws_rates/s3",
		"--config=" + file("charts", "charts: {repository: nowhere}"):              "oci URL",
		"FITOUT_DATABASE_URL= --data-dir=":                                         "private PostgreSQL",
		"FITOUT_DATABASE_URL= --data-dir=" + file("plain", ""):                     "not a directory",
		"FITOUT_DATABASE_URL=postgres://fitout:" + secret + "@[":                   "not valid",
		"FITOUT_DATABASE_URL=postgres://fitout:" + secret + "@/fitout?host=" + dir: "no such file",
		"FITOUT_CHART_REPOSITORY=https://user:" + secret + "@127.0.0.1":            "no credentials",
		"OTEL_EXPORTER_OTLP_ENDPOINT=127.0.0.1":                                    "an address",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=127.0.0.1":                             "an address",
		"OTEL_TRACES_EXPORTER=jaeger":                                              "otlp or none",
		tracing + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                               "http/protobuf",
		tracing + "OTEL_EXPORTER_OTLP_HEADERS=" + secret:                           "key=value",
		tracing + "OTEL_EXPORTER_OTLP_TIMEOUT=5s":                                  "milliseconds",
		tracing + "OTEL_EXPORTER_OTLP_COMPRESSION=zstd":                            "gzip or none",
		tracing + "OTEL_EXPORTER_OTLP_CERTIFICATE=" + key:                          "no certificate",
		tracing + "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=" + key:                   "no certificate",
		tracing + "OTEL_EXPORTER_OTLP_CLIENT_KEY=" + secret:                        "a file",
		tracing + "OTEL_TRACES_SAMPLER=some":                                       "always_on",
		tracing + "OTEL_TRACES_SAMPLER_ARG=10":                                     "from 0 to 1",
		tracing + "OTEL_RESOURCE_ATTRIBUTES=prod":                                  "key=value",
	} {
		args, env := []string{"serve", "--listen=127.0.0.1:0"}, map[string]string{"FITOUT_DATABASE_URL": database}
		var name, value string
		for setting := range strings.FieldsSeq(settings) {
			if name, value, _ = strings.Cut(setting, "="); strings.HasPrefix(name, "--") {
				args = append(args, setting)
			} else {
				env[name] = value
			}
		}
		ended := startJob(t.Context(), env, "", args...).wait()
		equal(t, "the exit code with "+settings, ended.code, 1)
		contains(t, ended.out+ended.err, name, reason)
		lacks(t, ended.out+ended.err, secret)
	}
	// The SDK reads these from the process's own environment.
	for name, reason := range map[string]string{"AWS_PROFILE": "no profile", "AWS_ENDPOINT_URL": "an address", "AWS_USE_FIPS_ENDPOINT": "true, false"} {
		contains(t, runProgram(t, database, []string{"HOME=" + dir, name + "=wrong"}, "serve", "--listen=127.0.0.1:0").exited(t, 1).err, name, reason)
	}
	contains(t, (&fitout{databaseURL: database}).command(t, "", "", "token", "list").exited(t, 1).err, "fitout migrate")
	equal(t, "the database afterwards", dump(t, database), empty)
}

func TestADatabaseFromANewerReleaseIsLeftUntouched(t *testing.T) {
	t.Parallel()
	database := &fitout{databaseURL: pgtest.NewDatabase(t)}
	database.command(t, "", "", "migrate").exited(t, 0)
	// In each case the other set of migrations is behind, and would be run if it were looked at first.
	for _, newer := range []string{
		`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true);
		 DELETE FROM river_migration WHERE version = (SELECT max(version) FROM river_migration)`,
		`DROP TABLE goose_db_version; INSERT INTO river_migration (line, version) VALUES ('main', 9999)`,
	} {
		database.sql(t, newer)
		before := dump(t, database.databaseURL)
		for _, command := range []string{"serve --listen 127.0.0.1:0", "migrate", "token create --name admin --role admin --team platform"} {
			contains(t, database.command(t, "", "", strings.Fields(command)...).exited(t, 1).err, "version 9999, from a newer Fitout")
		}
		contains(t, runProgram(t, database.databaseURL, nil, "doctor").exited(t, 3).out, "from a newer Fitout")
		equal(t, "the database afterwards", dump(t, database.databaseURL), before)
	}
}
