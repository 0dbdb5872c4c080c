package adot

import (
	"strconv"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// The removal rules know a resource only by its key, so each key that build makes has to be recognised.
func TestEveryKeyIsOfTheRightPart(t *testing.T) {
	parts := map[string]part{
		purposeOperator: partOperator, purposeCertManager: partCertManager, purposeCertManagerNamespace: partCertManager,
		purposeNamespace: partNamespace, purposeAddonRBAC: partAddonRBAC,
		"metrics collector": partCollector, "traces collector": partCollector, "logs collector": partCollector,
	}
	for name, fields := range map[string]string{
		"the add-on": "addon_config: {create_rbac: true}, collectors: {metrics: {}, traces: {}, logs: {}}",
		"the chart":  byChart + "helm_config: {namespace: opentelemetry-operator}, collectors: {traces: {}, identity: irsa}",
	} {
		t.Run(name, func(t *testing.T) {
			desired := buildWith(t, fields)
			bt.Equal(t, "whether the build stopped", desired.Incomplete, false)
			for _, wanted := range desired.Resources {
				bt.Equal(t, string(wanted.Resource.Key()), partOf(wanted.Resource.Key()), parts[wanted.Purpose])
			}
		})
	}
}

func rulesFor(t *testing.T, records ...plan.Key) removalRules {
	in := bt.Input(t)
	in.Records = bt.Created(records...)
	return removalRules{b: &kit.Builder{Input: in}}
}

func ownAddon(preserved bool) *ekstypes.Addon {
	addon := &ekstypes.Addon{Tags: bt.Owner.Tags()}
	addon.Tags["fitout:preserve"] = strconv.FormatBool(preserved)
	return addon
}

func user(objectKind, name string, edits ...edit) []unstructured.Unstructured {
	return []unstructured.Unstructured{*object(objectKind, "default", name, edits...)}
}

func TestCheckDeletion(t *testing.T) {
	theirs := user(collectorKind, "theirs")
	for name, c := range map[string]struct {
		key            plan.Key
		awsOnly        bool
		facts          removalFacts
		findings, says string
	}{
		"an operator with only our collectors": {key: chartKey, facts: removalFacts{users: user(collectorKind, "adot-traces", ours)}},
		"an operator with their collector":     {key: chartKey, facts: removalFacts{users: theirs}, findings: "blocker in_use", says: "default/theirs"},
		"an add-on with their collector":       {key: addonKey, facts: removalFacts{addon: ownAddon(false), users: theirs}, findings: "blocker in_use"},
		"an add-on with its own collector":     {key: addonKey, facts: removalFacts{addon: ownAddon(false), users: user(collectorKind, "a", fromAddon)}},
		"a preserved add-on":                   {key: addonKey, facts: removalFacts{addon: ownAddon(true), users: theirs}},
		"an add-on that is in Git": {
			key: addonKey, facts: removalFacts{addon: ownAddon(false), operator: runningOperator(inGit)}, findings: "blocker gitops_managed", says: "delete it",
		},
		"an add-on, without the cluster": {key: addonKey, awsOnly: true, facts: removalFacts{addon: ownAddon(false)}, findings: "warning check_skipped"},
		"a collector":                    {key: collectorKey(traces)},
		"a collector with no operator": {
			key: collectorKey(traces), facts: removalFacts{operatorNotReady: "it is scaled to zero"},
			findings: "blocker operator_missing", says: "kubectl patch otelcol -n opentelemetry-operator-system adot-traces",
		},
	} {
		t.Run(name, func(t *testing.T) {
			rules := rulesFor(t, c.key, namespaceKey)
			if c.awsOnly {
				rules = rulesFor(t, c.key)
			}
			bt.WantFindings(t, rules.checkDeletion(plan.Record{Key: c.key}, c.facts), c.findings, c.says)
		})
	}
}

func TestWhyKept(t *testing.T) {
	const running = "the operator goes on running"
	certificate := user("Certificate", "opentelemetry-operator-serving-cert", fromAddon)
	preserved := removalFacts{addon: ownAddon(true), operator: runningOperator(), users: certificate}
	stopped := removalFacts{addon: ownAddon(false), operator: runningOperator(), users: certificate}
	for name, c := range map[string]struct {
		key   plan.Key
		facts removalFacts
		want  string
	}{
		"cert-manager, as the operator stops":    {certManagerKey, stopped, ""},
		"cert-manager, for a preserved add-on":   {certManagerKey, preserved, "it serves Certificate default/opentelemetry-operator-serving-cert"},
		"its namespace, for someone's issuer":    {certManagerNamespaceKey, removalFacts{users: user("Issuer", "theirs")}, "it serves Issuer default/theirs"},
		"cert-manager, as its last user goes":    {certManagerKey, removalFacts{users: user("Issuer", "theirs", deleted)}, ""},
		"the namespace, as the operator stops":   {namespaceKey, stopped, ""},
		"the namespace of a preserved add-on":    {namespaceKey, preserved, running},
		"a namespace that the operator isn't in": {"kube.object/Namespace/otel", preserved, ""},
		"the RBAC of a preserved add-on":         {addonRoleKey, preserved, running},
		"a collector":                            {collectorKey(logs), preserved, ""},
	} {
		t.Run(name, func(t *testing.T) {
			bt.Equal(t, "why it stays", rulesFor(t, addonKey).whyKept(plan.Record{Key: c.key}, c.facts), c.want)
		})
	}
}

// The input has no clients, so any read would panic.
func TestWhatAnApplyKeepsTakesNoRead(t *testing.T) {
	for name, c := range map[string]struct {
		fields string
		key    plan.Key
		want   string
	}{
		"what is handed over":          {"manage_kubernetes: false", namespaceKey, "manage_kubernetes is false"},
		"a cert-manager that's in use": {"enable_cert_manager: false", certManagerKey, "the operator relies on it"},
		"an upgraded add-on's RBAC":    {"", addonRoleKey, ""},
	} {
		t.Run(name, func(t *testing.T) {
			desired := buildWith(t, c.fields, recorded(addonKey, c.key), withCertManager(bt.Owner.Shared(), "controller"))
			why, err := desired.KeepRule(t.Context(), plan.Record{Key: c.key})
			if why != c.want || err != nil {
				t.Errorf("got %q and %v, want %q", why, err, c.want)
			}
		})
	}
}

func TestARemovalRemembersAPreservedAddon(t *testing.T) {
	in := bt.Input(t)
	in.LastPins = buildWith(t, "addon_config: {preserve: true}").Pins
	desired, err := Kind{}.Build(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	bt.Equal(t, "the resources", bt.Keys(desired), nil)
	bt.Equal(t, "the pins", desired.Pins, plan.Pins{preservePin: "true"})
}
