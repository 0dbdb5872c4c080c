package cli

import (
	"fmt"
	"testing"
)

func TestUpgradeCheck(t *testing.T) {
	const (
		blocker = `{"code": "skew", "severity": "blocker", "message": "It lags.", "remedy": "Catch up.", "request": {"cluster": "clu_orders", "kind": "addon", "name": "proxy"}}`
		warning = `{"code": "odd", "severity": "warning", "message": "It is odd."}`
		skipped = `{"code": "check_skipped", "severity": "warning", "message": "It may not."}`
		noHop   = `422 {"detail": "/to: use 1.35", "errors": [{"pointer": "/to", "detail": "use 1.35"}]}`
	)
	checked := func(name, state, findings string) string {
		return fmt.Sprintf(`{"cluster_id": "clu_%s", "cluster_name": %[1]q, "environment": "dev", "from": "1.33", "to": "1.34", "state": %q, "findings": [%s]}`, name, state, findings)
	}
	// fleet has a cluster that is ready, one that is gone, and orders, which has a version and an answer.
	fleet := func(version, answer string) answers {
		cluster := func(name, fields string) string {
			return fmt.Sprintf(`{"id": "clu_%s", "name": %[1]q, "arn": "arn:%[1]s", "environment": "dev", %s}`, name, fields)
		}
		return answers{
			"GET /v1/clusters":                       page(cluster("orders", `"kubernetes_version": "`+version+`"`), cluster("billing", `"team": "a"`), cluster("old", `"gone_at": "`+before+`"`)),
			"POST /v1/clusters/orders/upgrade-check": {answer}, "POST /v1/clusters/clu_orders/upgrade-check": {answer},
			"POST /v1/clusters/clu_billing/upgrade-check": {checked("billing", "ready", "")},
		}
	}
	blocked := fleet("1.33", checked("orders", "blocked", blocker+","+skipped))
	runCases(t, map[string]commandCase{
		"warnings": {
			args: "upgrade check orders --to 1.34 --image web=ami-12345678", answers: fleet("1.33", checked("orders", "warnings", warning)),
			stdout: []string{"orders (dev), 1.33 to 1.34: with warnings", "warning odd: It is odd."}, sent: []string{`"images":{"web":"ami-12345678"}`, `"to":"1.34"`},
		},
		"blocked":                {args: "upgrade check orders", answers: blocked, code: exitBlocked, stdout: []string{"Catch up.", "--requests prints the request, for addon/proxy"}, absent: []string{`"to":`}},
		"blocked by other codes": {args: "upgrade check orders --code odd -o json", answers: blocked, code: exitBlocked, stdout: []string{`"findings": []`}},
		"its requests":           {args: "upgrade check --all --requests", answers: blocked, code: exitBlocked, stdout: []string{"# orders: It lags.", "cluster: orders"}},
		"a check did not run":    {args: "upgrade check orders", answers: fleet("1.33", checked("orders", "warnings", skipped)), stdout: []string{"with warnings", "check_skipped"}},
		"an unset variable":      {args: "upgrade check orders --to ''", answers: fleet("1.33", noHop), code: exitError, sent: []string{`"to":""`}},
		"neither":                {args: "upgrade check", code: exitError, stderr: []string{"takes either"}},
		"no match":               {args: "upgrade check --environment prod", answers: blocked, code: exitError, stderr: []string{"select no cluster"}},
		"a selector":             {args: "upgrade check --environment dev --except 'ord*'", answers: blocked, stdout: []string{"Clusters: 1 ready."}, absent: []string{"clu_old", "clu_orders"}},
		"the blocked come first": {
			args: "upgrade check --all", answers: blocked, code: exitBlocked,
			stdout: []string{"orders   dev          1.33  1.34  blocked  1         1\nbilling", "Clusters: 1 blocked, 1 ready."},
		},
		"one out of reach": {
			args: "upgrade check --all", answers: fleet("1.33", `422 {"detail": "No answer."}`), code: exitError,
			stdout: []string{"billing (dev), 1.33 to 1.34: ready", "1 not checked, 1 ready"}, stderr: []string{"Could not check orders: No answer."},
		},
		"one that is past it":    {args: "upgrade check --all --to 1.34", answers: fleet("1.35", noHop), stdout: []string{"1 left out"}, stderr: []string{"Left out orders"}},
		"one that is far behind": {args: "upgrade check --all --to 1.34", answers: fleet("1.32", noHop), code: exitError, stdout: []string{"1 not checked"}},
		"another team's":         {args: "upgrade check --all", answers: fleet("1.33", `403 {"detail": "No."}`), stdout: []string{"1 left out"}},
		"none that is checked":   {args: "upgrade check --name orders", answers: fleet("1.37", noHop), code: exitError, stderr: []string{"1 of 1 cluster could not"}},
	})
}
