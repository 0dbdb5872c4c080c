package adot

import (
	"testing"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
)

func TestValidate(t *testing.T) {
	for name, c := range map[string]struct{ spec, want string }{
		"the add-on and the chart":      {`{enable_amazon_eks_adot: true, enable_opentelemetry_operator: true}`, "cannot be on together"},
		"nothing at all":                {`{enable_amazon_eks_adot: false}`, "nothing to enable"},
		"a chart's settings, no chart":  {`{helm_config: {namespace: otel}}`, "/helm_config: is of use only"},
		"an add-on's settings, a chart": {`{enable_opentelemetry_operator: true, addon_config: {preserve: true}}`, "/addon_config: is of use only"},
		"a repository":                  {`{helm_config: {repository: "https://example.com"}}`, "/helm_config/repository: unknown field"},
		"a version and the most recent": {`{addon_config: {addon_version: v0.141.0-eksbuild.1, most_recent: true}}`, "contradicts addon_version"},
		"a misspelt signal":             {`{collectors: {trace: {}}}`, `did you mean "traces"?`},
		"a retention that AWS lacks":    {`{collectors: {logs: {retention_days: 2}}}`, "must be one of 1 3 5"},
		"a reserved log group":          {`{collectors: {logs: {log_group_name: aws/mine}}}`, "start with aws/"},
		"metrics that go nowhere":       {`{collectors: {metrics: {cloudwatch: false}}}`, "amp_workspace_arn: is required"},
		"a request above its limit":     {`{collectors: {traces: {resources: {requests: {cpu: "2"}, limits: {cpu: "1"}}}}}`, "more than its limit"},
		"a misspelt affinity":           {`{scheduling: {affinity: {nodeAfinity: {}}}}`, "nodeAfinity"},
		"a toleration with no key":      {`{scheduling: {node_selector: {"a b": c}, tolerations: [{}]}}`, "needs a key"},
	} {
		t.Run(name, func(t *testing.T) {
			_, errs := bt.Validate(t, Kind{}, c.spec)
			bt.Contains(t, errs.Error(), c.want)
		})
	}
}
