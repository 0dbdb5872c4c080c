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
	for _, c := range []struct{ name, settings, reason string }{
		{"no address", "--listen=", "a host and a port"},
		{"a port alone", "--listen=8080", "a host and a port"},
		{"an address in use", "--listen=" + taken.Addr().String(), "already in use"},
		{"a bad port for metrics", "--metrics-listen=127.0.0.1:99999", "invalid port"},
		{"an address in use for metrics", "--metrics-listen=" + taken.Addr().String(), "already in use"},
		{"an unknown half", "--only=ui", "api or workers"},
		{"an unknown log format", "--log-format=xml", "text or json"},
		{"an unknown log level", "--log-level=loud", "debug or info"},
		{"a delay with no unit", "--shutdown-delay=5", "missing unit"},
		{"a negative delay", "--shutdown-delay=-5s", "negative"},
		{"a certificate alone", "--tls-cert=" + cert, "together"},
		{"a key alone", "--tls-key=" + key, "together"},
		{"another certificate's key", "--tls-cert=" + cert + " --tls-key=" + oldKey, "does not match"},
		{"a missing certificate", "--tls-key=" + key + " --tls-cert=" + filepath.Join(dir, "none"), "no such file"},
		{"an expired certificate", "--tls-key=" + oldKey + " --tls-cert=" + oldCert, "expired"},
		{"a missing config", "--config=" + filepath.Join(dir, "none"), "no such file"},
		{"a rate of zero", "--config=" + file("rate", "aws_rates: {iam: {per_second: 0, burst: 1}}"), "/aws_rates/iam/per_second"},
		{"a rate for an unknown service", "--config=" + file("service", "aws_rates: {s3: {}}"), "/aws_rates/s3"},
		{"a bad chart repository", "--config=" + file("charts", "charts: {repository: nowhere}"), "oci URL"},
		{"no database", "FITOUT_DATABASE_URL= --data-dir=", "private PostgreSQL"},
		{"a file for the data directory", "FITOUT_DATABASE_URL= --data-dir=" + file("plain", ""), "not a directory"},
		{"a bad database URL", "FITOUT_DATABASE_URL=postgres://fitout:" + secret + "@[", "not valid"},
		{"a database that is not there", "FITOUT_DATABASE_URL=postgres://fitout:" + secret + "@/fitout?host=" + dir, "no such file"},
		{"a chart repository with credentials", "FITOUT_CHART_REPOSITORY=https://user:" + secret + "@127.0.0.1", "no credentials"},
		{"headers that are no pairs", tracing + "OTEL_EXPORTER_OTLP_HEADERS=" + secret, "key=value"},
	} {
		t.Run(c.name, func(t *testing.T) {
			args, env := []string{"serve", "--listen=127.0.0.1:0"}, map[string]string{"FITOUT_DATABASE_URL": database}
			var name, value string
			for setting := range strings.FieldsSeq(c.settings) {
				if name, value, _ = strings.Cut(setting, "="); strings.HasPrefix(name, "--") {
					args = append(args, setting)
				} else {
					env[name] = value
				}
			}
			ended := startJob(t.Context(), env, "", args...).wait()
			equal(t, "the exit code", ended.code, 1)
			contains(t, ended.out+ended.err, name, c.reason)
			lacks(t, ended.out+ended.err, secret)
		})
	}
	// The SDK reads these from the process's own environment.
	for name, reason := range map[string]string{"AWS_PROFILE": "no profile", "AWS_ENDPOINT_URL": "an address", "AWS_USE_FIPS_ENDPOINT": "true, false"} {
		t.Run("a wrong "+name, func(t *testing.T) {
			contains(t, runProgram(t, database, []string{"HOME=" + dir, name + "=wrong"}, "serve", "--listen=127.0.0.1:0").exited(t, 1).err, name, reason)
		})
	}
	t.Run("a command before the first migration", func(t *testing.T) {
		contains(t, (&fitout{databaseURL: database}).command(t, "", "", "token", "list").exited(t, 1).err, "fitout migrate")
	})
	equal(t, "the database afterwards", dump(t, database), empty)
}

func TestADatabaseFromANewerReleaseIsLeftUntouched(t *testing.T) {
	t.Parallel()
	// In each case the other set of migrations is behind, and would be run if it were looked at first.
	for name, newer := range map[string]string{
		"Fitout's migrations": `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true);
		 DELETE FROM river_migration WHERE version = (SELECT max(version) FROM river_migration)`,
		"River's migrations": `DROP TABLE goose_db_version; INSERT INTO river_migration (line, version) VALUES ('main', 9999)`,
	} {
		t.Run(name, func(t *testing.T) {
			database := &fitout{databaseURL: pgtest.NewDatabase(t)}
			database.command(t, "", "", "migrate").exited(t, 0)
			database.sql(t, newer)
			before := dump(t, database.databaseURL)
			for _, command := range []string{"serve --listen 127.0.0.1:0", "migrate", "token create --name admin --role admin --team platform"} {
				contains(t, database.command(t, "", "", strings.Fields(command)...).exited(t, 1).err, "version 9999, from a newer Fitout")
			}
			contains(t, runProgram(t, database.databaseURL, nil, "doctor").exited(t, 3).out, "from a newer Fitout")
			equal(t, "the database afterwards", dump(t, database.databaseURL), before)
		})
	}
}
