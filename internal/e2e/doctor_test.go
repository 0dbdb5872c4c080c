package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/fitout-eks/fitout/internal/doctor"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestTheDoctorFindsWhatIsWrong(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startReplica(t, pgtest.NewDatabase(t), nil, "--only", "api").fitout, noNodes: true})
	examine := func(code int, flags ...string) (statuses []string, said string) {
		t.Helper()
		var checks []doctor.Check
		said = runProgram(t, w.server.databaseURL, nil, append([]string{"doctor", "-o", "json"}, flags...)...).exited(t, code).out
		check(t, json.Unmarshal([]byte(said), &checks))
		for _, found := range checks {
			if found.Status != doctor.OK {
				statuses = append(statuses, found.Name+" "+string(found.Status))
				equal(t, found.Name+" has a remedy", found.Remedy != "", true)
			}
		}
		return statuses, said
	}
	contains(t, runProgram(t, w.server.databaseURL, nil, "doctor", "--skip-kubernetes").exited(t, 0).out,
		"PostgreSQL 1", "database_clock", "aws_clock", "Nothing is stuck", w.cluster.ARN, w.aws.RoleARN+" can describe it")
	contains(t, runProgram(t, w.server.databaseURL, nil, "doctor", "--cluster", "ordres").exited(t, 1).err, `no cluster "ordres"`)

	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	w.server.sql(t, "UPDATE clusters SET proxy_url = '"+proxy.URL+"'")
	w.admin.command("runs", "pause", "--reason", "A restore").exited(t, 0)
	statuses, said := examine(2, "--cluster", "orders")
	equal(t, "with a pause and a broken proxy", statuses, []string{"work warning", "role_kubernetes warning"})
	contains(t, said, "fitout runs resume", "proxy")

	w.submit(`{}`)
	w.server.sql(t, "UPDATE requests SET lease_expires_at = now() - interval '2 minutes'; UPDATE clusters SET read_role_arn = role_arn || '-missing'")
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "DescribeCluster"})
	before := dump(t, w.server.databaseURL)
	statuses, said = examine(3, "--config", filepath.Join(t.TempDir(), "none"))
	equal(t, "with much more wrong", statuses, []string{"config failed", "work failed", "work warning", "role failed", "read_role failed"})
	contains(t, said, "--only api", "explicitly denies eks:DescribeCluster", "trusts Fitout's own role")
	equal(t, "the database afterwards", dump(t, w.server.databaseURL), before)

	said = runProgram(t, "postgres:///fitout?host="+t.TempDir(), []string{"AWS_ENDPOINT_URL=" + proxy.URL}, "doctor").exited(t, 3).out
	contains(t, said, "failed   database ", "FITOUT_DATABASE_URL", "failed   aws_identity", "skipped  clusters")
}
