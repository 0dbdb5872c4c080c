package karpenter

import (
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/fieldtest"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func jsonNames[T any]() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return slices.Sorted(slices.Values(names))
}

func TestTheSpecReadsEveryFieldOfItsSchema(t *testing.T) {
	if diff := cmp.Diff(jsonNames[api.KarpenterSpec](), jsonNames[spec]()) + cmp.Diff(jsonNames[api.KarpenterInstall](), jsonNames[install]()); diff != "" {
		t.Error(diff)
	}
}

func TestEveryFieldTakesEffectOrSaysWhyNot(t *testing.T) {
	fieldtest.Covers(t, specSchema, ignoredFields(params{}, facts{}), strings.Fields(`
		karpenter_version enable_v1_permissions create cluster_name region cluster_ip_family tags create_iam_role namespace service_account
		enable_spot_termination create_spot_service_linked_role create_node_iam_role create_instance_profile create_access_entry enable_access_entries
		create_discovery_tags subnet_ids security_group_ids waivers manage_kubernetes install.scheduling install.values install.create_node_pool`)...)
}

func paramsIn(account, region, cluster, name string) params {
	target := cloud.Target{Place: cloud.Place{Partition: "aws", Account: account, Region: region}, Cluster: cluster}
	return params{in: kind.Input{AWS: target, Name: name}, spec: readSpec([]byte("{}"))}
}

// Users' resources have these names, so a change would replace them all.
func TestDerivedNamesNeverChange(t *testing.T) {
	p := paramsIn("123456789012", "us-west-2", "orders-dev", "default")
	want := []string{"KarpenterController-orders-dev-f5c19d97", "Karpenter-orders-dev-167dfa54"}
	if diff := cmp.Diff(want, []string{p.controllerRoleName(), p.nodeRoleName()}); diff != "" {
		t.Error(diff)
	}
}

func TestDerivedNamesFitAndDiffer(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		stem := rapid.StringMatching(`[a-z][a-z0-9_-]{0,98}`).Draw(r, "cluster")
		seen := map[string]bool{}
		for _, p := range []params{
			paramsIn("1", "us-west-2", stem+"a", "default"), paramsIn("1", "us-west-2", stem+"A", "default"),
			paramsIn("1", "us-east-1", stem+"a", "default"), paramsIn("1", "us-west-2", stem+"a", "batch"),
		} {
			for _, name := range []string{p.controllerRoleName(), p.nodeRoleName()} {
				if len(name) > kind.MaxRoleName || seen[strings.ToLower(name)] {
					r.Fatalf("%s is too long, or is another's too", name)
				}
				seen[strings.ToLower(name)] = true
			}
		}
	})
}
