package launch

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/plan"
)

// With fewer free addresses than this, a node that starts leaves next to none for its pods.
const fewAddresses = 8

func (s Subnet) usesNAT() bool { return strings.HasPrefix(s.Default, "nat-") }

func (s Subnet) isPublic() bool {
	return strings.HasPrefix(s.Default, "igw-") || s.Table == "" && s.AssignsPublic
}

// hasSubnet tells whether the VPC has a subnet. Like hasGroup, it is true where that could not be read.
func (f *Facts) hasSubnet(id string) bool {
	_, found := f.Subnets[id]
	return found || f.Subnets == nil
}

// Zones lists the availability zones of some subnets.
func (f *Facts) Zones(ids []string) (zones []string) {
	for _, id := range ids {
		if subnet, found := f.Subnets[id]; found {
			zones = append(zones, subnet.Zone)
		}
	}
	return sets.List(sets.New(zones...))
}

func (f *Facts) checkSubnets(s Settings) (findings []plan.Finding) {
	for _, id := range s.Subnets {
		findings = append(findings, f.checkSubnet(s, id)...)
	}
	if f.Subnets == nil || slices.ContainsFunc(s.Subnets, func(id string) bool { return !f.hasSubnet(id) }) {
		return findings
	}
	if len(s.Subnets) == 0 {
		return []plan.Finding{plan.Blocker("network_not_found", "subnet_ids", "The cluster has no subnet left to use.").WithRemedy("Set subnet_ids.")}
	}
	return append(findings, f.checkFreeAddresses(s)...)
}

func (f *Facts) checkSubnet(s Settings, id string) []plan.Finding {
	subnet := f.Subnets[id]
	remedy := func(text string) string { return suggestWorking(text, lo.Without(f.workingSubnets(), id)) }
	switch {
	case !f.hasSubnet(id):
		code := "network_not_found"
		if s.Managed {
			code = "subnet_unusable"
		}
		return []plan.Finding{plan.Blocker(code, id, "The cluster's VPC %s has no subnet %s.", f.Cluster.VPC, id).
			WithRemedy("%s", remedy("Correct subnet_ids."))}
	case f.Subnets == nil || subnet.Table == "" && !f.knows(PartRoutes):
		return nil // The check is reported as skipped.
	case s.Managed && subnet.isPublic() && !subnet.AssignsPublic && !s.getsPublicAddress(subnet):
		return []plan.Finding{f.blockUnlessUsed(id,
			plan.Blocker("subnet_unusable", id, "The subnet %s is public and assigns no public addresses, so EKS would fail the group.", id).
				WithRemedy("%s", remedy("Give private subnets in subnet_ids, or turn on its MapPublicIpOnLaunch.")))}
	}
	switch outcome, why := f.egress(s, subnet); {
	case outcome == fails:
		return []plan.Finding{f.block(
			plan.Blocker("no_route_out", id, "Nodes in the subnet %s would not join the cluster: %s.", id, why).
				WithRemedy("%s", remedy("Give its nodes a route to the cluster and to AWS, or give other subnets in subnet_ids.")), f.isProven(id))}
	case outcome == undecided && !f.isProven(id):
		return []plan.Finding{plan.Warning("route_unverified", id, "Fitout cannot tell whether nodes in the subnet %s would join the cluster: %s.", id, why).
			WithRemedy("%s", remedy(probeRemedy))}
	}
	return nil
}

// blockUnlessUsed is block for a blocker that cannot be waived.
func (f *Facts) blockUnlessUsed(subnet string, finding plan.Finding) plan.Finding {
	if f.isProven(subnet) {
		return f.block(finding, true)
	}
	return finding
}

func (s Settings) getsPublicAddress(subnet Subnet) bool {
	if s.PublicAddress != nil {
		return *s.PublicAddress
	}
	return subnet.AssignsPublic
}

// isProven tells whether a node has joined from a subnet, or from a private one with the same routes.
func (f *Facts) isProven(id string) bool {
	subnet := f.Subnets[id]
	joined := append(lo.Filter(f.Karpenter, func(node Node, _ int) bool { return node.Joined }), f.Working...)
	return slices.ContainsFunc(joined, func(node Node) bool {
		return node.Subnet == id || subnet.Table != "" && subnet.Table == f.Subnets[node.Subnet].Table && !node.HasPublic
	})
}

func (f *Facts) checkFreeAddresses(s Settings) (findings []plan.Finding) {
	var free int32
	for _, id := range s.Subnets {
		free += f.Subnets[id].Free
	}
	const remedy = "Add a subnet to subnet_ids."
	if free < s.Count {
		return []plan.Finding{
			plan.Blocker("no_free_addresses", "subnet_ids",
				"The subnets have %d free addresses, and %d more nodes have to run at once, with their pods.", free, s.Count).WithRemedy(remedy),
		}
	}
	for _, id := range s.Subnets {
		switch own := f.Subnets[id].Free; {
		case free == 0:
			full := plan.Blocker("subnet_full", id, "The subnet %s has no free address for a node.", id).WithRemedy(remedy)
			findings = append(findings, f.block(full, f.isProven(id)))
		case own < fewAddresses:
			findings = append(findings,
				plan.Warning("subnet_full", id, "The subnet %s has %d free addresses, for new nodes and all their pods.", id, own).WithRemedy(remedy))
		}
	}
	return findings
}
