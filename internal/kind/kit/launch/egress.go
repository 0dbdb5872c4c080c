package launch

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// nodeServices are what a node calls to join, and to pull its first images. S3 has their layers.
var nodeServices = []string{"ec2", "ecr.api", "ecr.dkr", "s3"}

// egress tells whether a node reaches AWS's services and the cluster's endpoint, by the internet or else by VPC endpoints.
func (f *Facts) egress(s Settings, subnet Subnet) (_ verdict, why string) {
	outcome, why := f.internet(s, subnet)
	if outcome == works {
		return f.publicEndpointAdmits(subnet)
	}
	missing := lo.Without(nodeServices, f.Endpoints...)
	if slices.Contains(f.S3Tables, subnet.Table) {
		missing = lo.Without(missing, "s3")
	}
	switch {
	case len(missing) == 0 && f.Cluster.PrivateAccess:
		return works, ""
	case outcome == undecided || !f.knows(PartEndpoints):
		return undecided, why
	case len(missing) == 0:
		why += ", and the cluster's endpoint has no private access"
	default:
		why += ", and the VPC has no endpoint for " + strings.Join(missing, ", ")
	}
	switch {
	case subnet.OtherRoutesOut:
		return undecided, why + ", but other routes leave the VPC"
	case s.MayUseProxy:
		return undecided, why + ", but the nodes may use a proxy"
	}
	return fails, why
}

func (f *Facts) internet(s Settings, subnet Subnet) (_ verdict, why string) {
	switch {
	case subnet.Table == "":
		return undecided, "the account cannot see its route table"
	case subnet.Blackhole != "":
		return fails, "its default route leads to " + subnet.Blackhole + ", which is gone"
	case subnet.Default == "":
		return fails, "it has no default route"
	case subnet.isPublic() && !s.getsPublicAddress(subnet):
		return fails, "its default route is an internet gateway's, and the nodes get no public address"
	case subnet.isPublic():
		return works, ""
	case subnet.usesNAT():
		return f.natLeadsOut(subnet.Default)
	}
	return undecided, "its default route leads to " + subnet.Default + ", which Fitout cannot see beyond"
}

// natLeadsOut tells whether a NAT gateway leads to the internet.
// It trusts a gateway that the account cannot see, as in a shared VPC, and one that is in no subnet.
func (f *Facts) natLeadsOut(id string) (_ verdict, why string) {
	natSubnet := f.Subnets[f.NATs[id].Subnet]
	switch {
	case natSubnet.Table == "" || natSubnet.isPublic() && len(f.NATs[id].Addresses) > 0:
		return works, ""
	case natSubnet.Default == "" && !natSubnet.OtherRoutesOut || natSubnet.Default == id:
		return fails, fmt.Sprintf("its NAT gateway %s is in %s, which has no way out", id, f.NATs[id].Subnet)
	}
	return undecided, fmt.Sprintf("its NAT gateway %s does not lead straight to the internet", id)
}

// publicEndpointAdmits tells whether the cluster's endpoint admits a subnet's nodes. Without private access, they call it from a public address.
func (f *Facts) publicEndpointAdmits(subnet Subnet) (_ verdict, why string) {
	ranges := f.Cluster.PublicRanges
	if f.Cluster.PrivateAccess || len(ranges) == 0 || slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Bits() == 0 }) {
		return works, ""
	}
	const limited = "the cluster's endpoint has no private access, and its publicAccessCidrs "
	addresses := f.NATs[subnet.Default].Addresses
	if len(addresses) == 0 {
		return undecided, limited + "may not hold the nodes' public addresses"
	}
	for _, address := range addresses {
		if slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) }) {
			return works, ""
		}
	}
	return fails, fmt.Sprintf("%slack %s, the address of its NAT gateway", limited, addresses[0])
}
