package karpenter

import (
	"reflect"
	"slices"

	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
)

// addProbe adds the probe of a new node, if one is due.
// It comes after all else, and after the old discovery tags have gone, so that its node is launched as later ones will be.
func (b *builder) addProbe(install install) {
	due := b.spec.Probe && b.spec.canLaunch() && (b.launchesDifferently() || b.subnets.changes() || b.groups.changes())
	if due && b.spec.isForWindows() {
		b.Report(launch.NoProbeOnWindows())
		return
	}
	probe := launch.NewProbe(&b.Builder)
	probe.NodePool, probe.Timeout = install.NodePoolName, b.spec.Timeout()
	probe.Network = slices.Concat(b.subnets.chosen.IDs, b.groups.chosen.IDs)
	launch.WantProbe(&b.Builder, due, plan.DesiredResource{Resource: probe, Needs: b.Wanted(), After: b.unwantedTags()})
}

func (s spec) canLaunch() bool {
	return s.launches() && s.Install.replicas() > 0 && s.Install.CPULimit > 0 && s.Install.MemoryLimitGiB > 0
}

// launchesDifferently compares the request with the last one, in all that decides whether a node comes and works.
func (p params) launchesDifferently() bool {
	if p.in.LastSpec == nil || !p.last.canLaunch() || p.lastVersion().Minor() != p.version.Minor() {
		return true
	}
	launchFields := func(s spec) []any {
		return []any{
			s.Install.NodePoolName, s.Install.AMIAlias, s.Install.Architectures, s.Install.CapacityTypes, s.InstanceProfileName, s.CreateInstanceProfile,
			s.CreateNodeRole, s.NodeRoleARN, s.NodeRoleName, s.NodeRolePath, s.NodeRoleBoundary, s.NodeRoleAttachCNI, s.CreateAccessEntry, s.AccessEntryType,
			s.CreateRole, s.RoleName, s.RolePath, s.RoleBoundary, s.EnablePodIdentity, s.EnableIRSA, s.VolumeKeyARNs,
		}
	}
	return !reflect.DeepEqual(launchFields(p.spec), launchFields(p.last))
}
