package launch

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/cloud"
)

func (r *reader) readTables(ctx context.Context) (err error) {
	r.tables, err = cloud.All(ctx, sdk.NewDescribeRouteTablesPaginator(r.AWS.EC2, &sdk.DescribeRouteTablesInput{Filters: r.inVPC()}),
		func(page *sdk.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables })
	return err
}

// addRoutes gives each subnet the routes of its table.
func (r *reader) addRoutes() {
	const main = ""
	bySubnet := map[string]types.RouteTable{}
	for _, table := range r.tables {
		for _, association := range table.Associations {
			if association.SubnetId != nil || aws.ToBool(association.Main) {
				bySubnet[aws.ToString(association.SubnetId)] = table
			}
		}
	}
	for id, subnet := range r.facts.Subnets {
		table, hasOwn := bySubnet[id]
		if !hasOwn {
			table = bySubnet[main]
		}
		subnet.Table, subnet.Routes = aws.ToString(table.RouteTableId), routesOf(table)
		r.facts.Subnets[id] = subnet
	}
}

func routesOf(table types.RouteTable) (routes Routes) {
	for _, route := range table.Routes {
		target := aws.ToString(cmp.Or(route.NatGatewayId, route.GatewayId, route.TransitGatewayId, route.NetworkInterfaceId, route.InstanceId,
			route.VpcPeeringConnectionId, route.CoreNetworkArn, route.LocalGatewayId, route.CarrierGatewayId, route.EgressOnlyInternetGatewayId))
		target = cmp.Or(target, "an appliance")
		isDefault := aws.ToString(route.DestinationCidrBlock) == "0.0.0.0/0"
		switch {
		case route.State == types.RouteStateBlackhole && isDefault:
			routes.Blackhole = target
		case route.State == types.RouteStateBlackhole, target == "local":
		case isDefault:
			routes.Default = target
		case route.DestinationPrefixListId == nil || !strings.HasPrefix(target, "vpce-"): // A gateway endpoint leads to its service alone.
			routes.OtherRoutesOut = true
		}
	}
	return routes
}

func (r *reader) anySubnet(test func(Subnet) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.facts.Subnets)), test)
}

func (r *reader) readNATs(ctx context.Context) error {
	if !r.anySubnet(Subnet.usesNAT) {
		return nil
	}
	found, err := cloud.All(ctx, sdk.NewDescribeNatGatewaysPaginator(r.AWS.EC2, &sdk.DescribeNatGatewaysInput{Filter: r.inVPC()}),
		func(page *sdk.DescribeNatGatewaysOutput) []types.NatGateway { return page.NatGateways })
	r.facts.NATs = map[string]NAT{}
	for _, live := range found {
		nat := NAT{Subnet: aws.ToString(live.SubnetId)}
		for _, given := range live.NatGatewayAddresses {
			if address, err := netip.ParseAddr(aws.ToString(given.PublicIp)); err == nil {
				nat.Addresses = append(nat.Addresses, address)
			}
		}
		r.facts.NATs[aws.ToString(live.NatGatewayId)] = nat
	}
	return err
}

// readEndpoints is for a VPC in which some subnet may have to rely on them.
func (r *reader) readEndpoints(ctx context.Context) error {
	if !r.anySubnet(func(subnet Subnet) bool { return !subnet.isPublic() || !subnet.AssignsPublic }) {
		return nil
	}
	found, err := cloud.All(ctx, sdk.NewDescribeVpcEndpointsPaginator(r.AWS.EC2, &sdk.DescribeVpcEndpointsInput{Filters: r.inVPC()}),
		func(page *sdk.DescribeVpcEndpointsOutput) []types.VpcEndpoint { return page.VpcEndpoints })
	for _, endpoint := range found {
		_, service, _ := strings.Cut(aws.ToString(endpoint.ServiceName), "."+r.AWS.Region+".")
		switch {
		case !strings.EqualFold(string(endpoint.State), string(types.StateAvailable)):
		case endpoint.VpcEndpointType == types.VpcEndpointTypeInterface:
			r.facts.Endpoints = append(r.facts.Endpoints, service)
		case service == "s3":
			r.facts.S3Tables = append(r.facts.S3Tables, endpoint.RouteTableIds...)
		}
	}
	return err
}
