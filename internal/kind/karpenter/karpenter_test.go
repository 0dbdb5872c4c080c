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
	"github.com/fitout-eks/fitout/internal/kind/kit"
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

func TestAnUnsetVersionStaysWhileItRuns(t *testing.T) {
	for _, c := range []struct {
		kubernetes, last version
		want             string
	}{
		{"1.23", "", "0.37"}, {"1.25", "", "1.4"}, {"1.26", "", "1.16"}, {"1.37", "", "1.16"}, {"1.38", "", "1.16 kubernetes_version_unknown"},
		{"1.34", "1.6", "1.6"}, {"1.36", "1.14.1", "1.14.1"}, {"1.37", "1.14", "1.16"}, {"1.37", "1.17", "1.17 karpenter_version_unknown"},
	} {
		chosen := chooseVersion(spec{}, c.kubernetes, c.last)
		got := string(chosen)
		for _, finding := range checkVersion(chosen, c.kubernetes) {
			got += " " + finding.Code
		}
		if got != c.want {
			t.Errorf("on %s after %q: got %s, want %s", c.kubernetes, c.last, got, c.want)
		}
	}
}

func TestEveryFieldTakesEffectOrSaysWhyNot(t *testing.T) {
	fieldtest.Covers(t, specSchema, designIn("1", "us-west-2", "orders", "default").ignoredFields(), strings.Fields(`
		karpenter_version enable_v1_permissions create cluster_name region cluster_ip_family tags create_iam_role namespace service_account
		enable_spot_termination create_spot_service_linked_role create_node_iam_role create_instance_profile create_access_entry enable_access_entries
		create_discovery_tags subnet_ids security_group_ids waivers manage_kubernetes install.scheduling install.values install.create_node_pool`)...)
}

func TestAReleaseHasTheActionsOfItsTime(t *testing.T) {
	for action, span := range map[string][2]version{
		"ec2:DescribeAvailabilityZones": {"0.33", "1.0"}, "ec2:DescribeCapacityReservations": {"1.3", "1.16"}, "iam:ListInstanceProfiles": {"1.7", "1.16"},
		"ec2:DescribePlacementGroups": {"1.11", "1.16"}, "ec2:DescribeInstanceStatus": {"1.12", "1.16"}, "ec2:TerminateInstances": {"0.33", "1.16"},
	} {
		var having []version
		for _, release := range table().Releases {
			for _, row := range table().Permissions {
				if row.holds(release.Version) && slices.Contains(row.Actions, action) {
					having = append(having, release.Version)
				}
			}
		}
		if got := [2]version{having[0], having[len(having)-1]}; got != span {
			t.Errorf("%s is granted from %s to %s, want %v", action, got[0], got[1], span)
		}
	}
}

func designIn(account, region, cluster, name string) *design {
	target := cloud.Target{Place: cloud.Place{Partition: "aws", Account: account, Region: region}, Cluster: cluster}
	return &design{Builder: kit.Builder{Input: kind.Input{AWS: target, Name: name}}, spec: readSpec([]byte("{}"))}
}

// Users' resources have these names, so a change would replace them all.
func TestDerivedNamesNeverChange(t *testing.T) {
	d := designIn("123456789012", "us-west-2", "orders-dev", "default")
	want := []string{"KarpenterController-orders-dev-f5c19d97", "Karpenter-orders-dev-167dfa54"}
	if diff := cmp.Diff(want, []string{d.controllerRole().Name, d.nodeRoleName()}); diff != "" {
		t.Error(diff)
	}
}

func TestDerivedNamesFitAndDiffer(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		stem := rapid.StringMatching(`[a-z][a-z0-9_-]{0,98}`).Draw(r, "cluster")
		seen := map[string]bool{}
		for _, d := range []*design{
			designIn("1", "us-west-2", stem+"a", "default"), designIn("1", "us-west-2", stem+"A", "default"),
			designIn("1", "us-east-1", stem+"a", "default"), designIn("1", "us-west-2", stem+"a", "batch"),
		} {
			for _, name := range []string{d.controllerRole().Name, d.nodeRoleName()} {
				if len(name) > kind.MaxRoleName || seen[strings.ToLower(name)] {
					r.Fatalf("%s is too long, or is another's too", name)
				}
				seen[strings.ToLower(name)] = true
			}
		}
	})
}
