package e2e

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/tools"
)

const (
	acceptClients = 8
	acceptSeconds = 5
)

// Both make requests for new enablements on 1,000 clusters, in turns. The server has no workers, which pgbench lacks too.
func BenchmarkAcceptingRequests(b *testing.B) {
	server := startMeasured(b, "", "--only", "api")
	admin := server.newUser(b, "platform-admin", "admin", "platform")
	server.sql(b, strings.NewReplacer(":model", "''", ":first", "1", ":last", "0").Replace(historySQL))
	script, statements := recordAcceptance(b, admin)
	var made atomic.Int64
	var ours, theirs float64
	for b.Loop() {
		server.sql(b, "ANALYZE")
		ours += acceptRate(admin, &made)
		theirs += pgbenchRate(b, server.databaseURL, script)
	}
	report(b, map[string]float64{"requests/s": ours / float64(b.N), "pgbench/s": theirs / float64(b.N), "of-pgbench": ours / theirs, "statements": float64(statements)})
}

func acceptRate(admin user, made *atomic.Int64) float64 {
	var clients sync.WaitGroup
	began, before := time.Now(), made.Load()
	for range acceptClients {
		clients.Go(func() {
			for time.Since(began) < acceptSeconds*time.Second {
				n := made.Add(1)
				admin.call("POST", "/v1/requests", fmt.Sprintf(`{"cluster": "clu_%d", "kind": "karpenter", "name": "new-%d"}`, 1+n%1000, n))
			}
		})
	}
	clients.Wait()
	return float64(made.Load()-before) / time.Since(began).Seconds()
}

func pgbenchRate(b *testing.B, databaseURL, script string) float64 {
	output, err := exec.CommandContext(b.Context(), must(tools.Find("pgbench"))(b), "--no-vacuum", "--protocol=prepared", fmt.Sprint("--client=", acceptClients),
		fmt.Sprint("--time=", acceptSeconds), "--file="+savedAs(b, "accept.sql", script), databaseURL).CombinedOutput()
	rate := regexp.MustCompile(`tps = ([\d.]+)`).FindSubmatch(output)
	if err != nil || rate == nil {
		b.Fatalf("pgbench: %v\n%s", err, output)
	}
	return must(strconv.ParseFloat(string(rate[1]), 64))(b)
}

// statementLog is a pgx.QueryTracer.
type statementLog []pgx.TraceQueryStartData

func (l *statementLog) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	*l = append(*l, data)
	return ctx
}

func (*statementLog) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// recordAcceptance takes the statements by which the product accepts one request, and writes them as a script for pgbench.
func recordAcceptance(b *testing.B, admin user) (script string, statements int) {
	ctx, log := b.Context(), new(statementLog)
	settings := must(pgxpool.ParseConfig(admin.server.databaseURL))(b)
	settings.ConnConfig.Tracer = log
	pool := must(pgxpool.NewWithConfig(ctx, settings))(b)
	defer pool.Close()
	services := must(service.New(ctx, pool, service.Options{Config: config.Default(), Log: discardLog}))(b)
	*log = nil
	caller := must(services.Identity.Authenticate(ctx, admin.token, "", ""))(b)
	made := must(services.Requests.Submit(ctx, caller, request.NewRequest{Cluster: "clu_777", Kind: "karpenter", Name: "recorded", Spec: []byte("{}")}, ""))(b)

	conn := must(pgx.Connect(ctx, admin.server.databaseURL))(b)
	defer func() { _ = conn.Close(ctx) }()
	// pgbench takes any colon for the start of a variable, also inside a string.
	literal := strings.NewReplacer(`\`, `\\`, `'`, `\'`, ":", `\x3a`,
		"clu_777", "clu_' || :c || E'", made.ID, "req_' || :n || E'", made.EnablementID, "enb_' || :n || E'", "recorded", "new-' || :n || E'")
	script = "\\set c random(1, 1000)\n\\set n random(1000000, 1000000000000000)\n"
	for _, statement := range *log {
		if strings.HasPrefix(statement.SQL, "BEGIN;") { // Several statements in one round trip.
			script += "\\startpipeline\n" + strings.ReplaceAll(statement.SQL, "; ", ";\n") + ";\n\\endpipeline\n"
			continue
		}
		described := must(conn.Prepare(ctx, "", statement.SQL))(b)
		sql := regexp.MustCompile(`(?m)--.*$`).ReplaceAllString(statement.SQL, "")
		for i := len(described.ParamOIDs) - 1; i >= 0; i-- {
			oid, value := described.ParamOIDs[i], "NULL"
			var typeName string
			check(b, conn.QueryRow(ctx, "SELECT format_type($1, NULL)", oid).Scan(&typeName))
			if text := must(conn.TypeMap().Encode(oid, pgtype.TextFormatCode, statement.Args[i], []byte{}))(b); text != nil {
				value = "E'" + literal.Replace(string(text)) + "'"
			}
			if strings.Contains(statement.SQL, "AppendAuditEvent") && oid == pgtype.Int8OID {
				value = ":n" // Its place in the chain.
			}
			sql = strings.ReplaceAll(sql, fmt.Sprint("$", i+1), "("+value+")::"+typeName)
		}
		script += strings.TrimRight(sql, "; \n") + ";\n"
	}
	return script, len(*log)
}
