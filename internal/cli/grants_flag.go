package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/fitout-eks/fitout/api"
)

// grantsFlag has no grants, as against an empty list, until it is given.
type grantsFlag struct{ given *api.ClusterGrants }

func (*grantsFlag) String() string { return "" }
func (*grantsFlag) Type() string   { return "grant" }

func (f *grantsFlag) Set(text string) error {
	f.given = cmp.Or(f.given, &api.ClusterGrants{})
	if text == "" {
		return nil
	}
	parts := strings.Split(text, ":")
	if len(parts) != 2 && len(parts) != 3 {
		return errors.New("must be such as billing:workload-identity:billing,billing-jobs")
	}
	grant := api.ClusterGrant{Team: parts[0]}
	for name := range strings.SplitSeq(parts[1], ",") {
		grant.Kinds = append(grant.Kinds, api.Kind(name))
	}
	if len(parts) == 3 {
		grant.Namespaces = strings.Split(parts[2], ",")
	}
	*f.given = append(*f.given, grant)
	return nil
}

func formatGrant(grant api.ClusterGrant) string {
	var kinds []string
	for _, name := range grant.Kinds {
		kinds = append(kinds, string(name))
	}
	return strings.TrimSuffix(grant.Team+":"+strings.Join(kinds, ",")+":"+strings.Join(grant.Namespaces, ","), ":")
}
