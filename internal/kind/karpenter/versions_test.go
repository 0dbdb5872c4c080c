package karpenter

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestAnUnsetVersionStaysWhileItRuns(t *testing.T) {
	for _, c := range []struct {
		kubernetes, last, want version
		findings               string
	}{
		{"1.23", "", "0.37", ""}, {"1.25", "", "1.4", ""}, {"1.26", "", "1.16", ""}, {"1.37", "", "1.16", ""},
		{"1.38", "", "1.16", "warning kubernetes_version_unknown"},
		{"1.34", "1.6", "1.6", ""}, {"1.35", "1.6", "1.16", ""}, {"1.36", "1.14.1", "1.14.1", ""}, {"1.37", "1.14", "1.16", ""},
		{"1.37", "1.17", "1.17", "warning karpenter_version_unknown"},
	} {
		t.Run(fmt.Sprintf("on %s after %q", c.kubernetes, c.last), func(t *testing.T) {
			chosen := chooseVersion(spec{}, c.kubernetes, c.last)
			wantEqual(t, "the version", chosen, c.want)
			wantFindings(t, checkVersion(chosen, c.kubernetes), c.findings)
		})
	}
}

func TestTheVersionIsPinned(t *testing.T) {
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"the last one stays":    {scene{last: `{karpenter_version: "1.6"}`}, "1.6"},
		"an approved one binds": {scene{in: func(in *kind.Input) { in.Pins = plan.Pins{versionPin: "1.14"} }}, "1.14"},
		"no v1 permissions":     {scene{spec: `{enable_v1_permissions: false}`, in: onKubernetes("1.30")}, "0.37"},
	} {
		t.Run(name, func(t *testing.T) {
			desired := c.build(t)
			wantEqual(t, "the pin and the output", []string{desired.Pins[versionPin], *outputsOf(desired).KarpenterVersion}, []string{c.want, c.want})
		})
	}
}

func TestVersionFindings(t *testing.T) {
	const v0 = `{karpenter_version: "0.37"}`
	old := onKubernetes("1.30")
	runs := func(v version) func(*facts) { return func(f *facts) { f.install.running = v } }
	driftAfterUpgrade := func(in *kind.Input) { in.Cluster.Version, in.Pins = new("1.35"), plan.Pins{versionPin: "1.6"} }
	runFindingCases(t, map[string]findingCase{
		"too old for the cluster": {
			scene: scene{spec: `{karpenter_version: "0.36"}`, in: old},
			want:  "blocker karpenter_version_unsupported", says: []string{"0.37 to 1.16"},
		},
		"too early a patch": {
			scene: scene{spec: `{karpenter_version: "1.0.4"}`, in: onKubernetes("1.31")},
			want:  "blocker karpenter_version_unsupported",
		},
		"a pin that the cluster has outgrown": {
			scene: scene{in: driftAfterUpgrade},
			want:  "blocker karpenter_version_unsupported", says: []string{"Karpenter 1.6"},
		},
		"newer than the table": {
			scene: scene{spec: `{karpenter_version: "1.99"}`},
			want:  "warning karpenter_version_unknown",
		},
		"across 1.12": {
			scene: scene{spec: `{karpenter_version: "1.14.1", install: {ami_alias: al2023@v20251120}}`, facts: runs("1.11.0")},
			want:  "warning nodes_replaced", says: []string{"1.11.0 to 1.14.1"},
		},
		"a faulty patch": {scene: scene{spec: `{karpenter_version: "1.8.4"}`}, want: "warning karpenter_version_faulty"},
		"past 1.0": {
			scene: scene{spec: `{karpenter_version: "1.14"}`, in: old, last: v0},
			want:  "blocker karpenter_upgrade_path", says: []string{`karpenter_version "1.0"`},
		},
		"to 1.0": {
			scene: scene{spec: `{karpenter_version: "1.0"}`, in: old, last: v0},
			want:  "warning controller_must_follow",
		},
		"an install to 1.0": {
			scene: scene{spec: `{karpenter_version: "1.0", install: {}}`, in: old, facts: runs("0.37.7")},
		},
		"an install back to 0.37": {
			scene: scene{spec: `{karpenter_version: "0.37", install: {}}`, in: old, facts: runs("1.14.1")},
			want:  "blocker karpenter_upgrade_path", says: []string{"cannot go back"},
		},
		"an install back within v1": {
			scene: scene{spec: `{karpenter_version: "1.13", install: {}}`, facts: runs("1.14.1")},
			want:  "warning karpenter_downgrade",
		},
	})
}

func TestAVersionHasTheActionsOfItsTime(t *testing.T) {
	for action, span := range map[string][2]version{
		"ec2:DescribeAvailabilityZones": {"0.33", "1.0"}, "ec2:DescribeCapacityReservations": {"1.3", "1.16"}, "iam:ListInstanceProfiles": {"1.7", "1.16"},
		"ec2:DescribePlacementGroups": {"1.11", "1.16"}, "ec2:DescribeInstanceStatus": {"1.12", "1.16"}, "ec2:TerminateInstances": {"0.33", "1.16"},
	} {
		t.Run(action, func(t *testing.T) {
			var having []version
			for _, known := range table().Versions {
				for _, row := range table().Permissions {
					if row.includes(known.Version) && slices.Contains(row.Actions, action) {
						having = append(having, known.Version)
					}
				}
			}
			if got := [2]version{having[0], having[len(having)-1]}; got != span {
				t.Errorf("%s is granted from %s to %s, want %v", action, got[0], got[1], span)
			}
		})
	}
}
