// Package buildtest helps to test a kind's decisions with tables of hand-made facts. It needs no sandbox.
package buildtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// Place is where the cluster of Input is.
var Place = cloud.Place{Partition: "aws", Region: "us-west-2", Account: "123456789012"}

// Owner is the enablement of Input.
var Owner = plan.Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: "test/default"}

// Input is a first request for the cluster "orders", with no spec. It has no clients, so a build that makes a call panics.
func Input(t testing.TB) kind.Input {
	t.Helper()
	charts, err := helm.NewSources(helm.Settings{Repository: "https://charts.invalid"})
	if err != nil {
		t.Fatal(err)
	}
	return kind.Input{
		AWS: cloud.Target{Place: Place, Cluster: "orders"}, Charts: charts, Name: "default", Owner: Owner, Run: plan.NoRun{},
		Cluster: &ekstypes.Cluster{
			Name: new("orders"), Arn: new(Place.ARN("eks", "cluster/orders")), Version: new("1.34"),
			Identity: &ekstypes.Identity{Oidc: &ekstypes.OIDC{Issuer: new("https://oidc.eks.us-west-2.amazonaws.com/id/AB12")}},
		},
	}
}

// Validate takes a spec as YAML or JSON, and gives it as a request would store it, with the errors that the API would find.
func Validate(t testing.TB, of kind.Kind, spec string) (json.RawMessage, input.Errors) {
	t.Helper()
	var tree any
	if err := yaml.Unmarshal([]byte(spec), &tree, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }); err != nil {
		t.Fatal(err)
	}
	errs := of.Describe().Spec.Validate(tree)
	text, _ := json.Marshal(tree) // It was decoded from JSON.
	errs.Merge("", of.Validate(text))
	return text, errs
}

// Spec is Validate for a spec that has to be valid.
func Spec(t testing.TB, of kind.Kind, spec string) json.RawMessage {
	t.Helper()
	valid, errs := Validate(t, of, spec)
	if len(errs) > 0 {
		t.Fatalf("the spec %s is refused: %v", spec, errs)
	}
	return valid
}

// Parse decodes an object from YAML.
func Parse[Object any](t testing.TB, text string) *Object {
	t.Helper()
	var object Object
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return &object
}

// Created are the records of resources that an enablement has made.
func Created(keys ...plan.Key) (records []plan.Record) {
	for _, key := range keys {
		records = append(records, plan.Record{Key: key, Ownership: plan.Created})
	}
	return records
}

// Keys lists the desired resources in order.
func Keys(desired plan.DesiredState) (keys []plan.Key) {
	for _, wanted := range desired.Resources {
		keys = append(keys, wanted.Resource.Key())
	}
	return keys
}

// Desired finds a desired resource by its key.
func Desired(t testing.TB, desired plan.DesiredState, key plan.Key) plan.DesiredResource {
	t.Helper()
	i := slices.Index(Keys(desired), key)
	if i < 0 {
		t.Fatalf("%s is not among %v", key, Keys(desired))
	}
	return desired.Resources[i]
}

// Resource is Desired for the resource itself, with its type.
func Resource[Type plan.Resource](t testing.TB, desired plan.DesiredState, key plan.Key) Type {
	t.Helper()
	found := Desired(t, desired, key).Resource
	typed, ok := found.(Type)
	if !ok {
		t.Fatalf("%s is a %T, want a %T", key, found, typed)
	}
	return typed
}

// Equal fails the test unless two values are equal. Nil and empty are the same.
func Equal[Value any](t testing.TB, what string, got, want Value) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains fails the test unless a text has all the fragments.
func Contains(t testing.TB, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%q is missing from:\n%s", fragment, text)
		}
	}
}

// WantFindings fails the test unless the findings are exactly those listed, in any order, as in "blocker in_use, info sdk_unchecked".
// Their messages and remedies must have all the fragments.
func WantFindings(t testing.TB, findings []plan.Finding, want string, fragments ...string) {
	t.Helper()
	var got []string
	var text strings.Builder
	for _, finding := range findings {
		got = append(got, fmt.Sprint(finding.Severity, " ", finding.Code))
		fmt.Fprintln(&text, finding.Message, finding.Remedy)
	}
	slices.Sort(got)
	if strings.Join(got, ", ") != strings.Join(slices.Sorted(strings.SplitSeq(want, ", ")), ", ") {
		t.Errorf("the findings are %q, want %q:\n%s", got, want, &text)
	}
	Contains(t, text.String(), fragments...)
}
