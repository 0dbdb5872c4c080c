package fleet

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

// wantError wants an error that has a text, or none for an empty text.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func newKeys(t *testing.T) secret.Keys {
	file := filepath.Join(t.TempDir(), "key")
	lo.Must0(secret.Create(file))
	return lo.Must(secret.Load(file))
}

func TestHowADiscoveredClusterIsRegistered(t *testing.T) {
	discovery := NewDiscovery{Team: "orders", Environment: "dev", TeamTag: "Team", EnvironmentTag: "Stage", LabelTags: []string{"Tier"}}
	place := &accountRegion{region: "eu-west-1", access: Access{RoleARN: "the role"}}
	type tags = map[string]string
	for name, c := range map[string]struct {
		live         ekstypes.Cluster
		want, whyNot string
	}{
		"with no tags":           {want: "orders dev map[]"},
		"with its own tags":      {live: ekstypes.Cluster{Tags: tags{"Team": "billing", "Stage": "prod"}}, want: "billing prod map[]"},
		"with an empty tag":      {live: ekstypes.Cluster{Tags: tags{"Team": ""}}, want: "orders dev map[]"},
		"with labels":            {live: ekstypes.Cluster{Tags: tags{"Tier": "gold", "Secret": "x"}}, want: "orders dev map[Tier:gold]"},
		"while it is created":    {live: ekstypes.Cluster{Status: ekstypes.ClusterStatusCreating}, want: "orders dev map[]"},
		"with a bad team":        {live: ekstypes.Cluster{Tags: tags{"Team": "Data Science"}}, whyNot: "Its tag Team "},
		"with a bad environment": {live: ekstypes.Cluster{Tags: tags{"Stage": "in test"}}, whyNot: "Its tag Stage "},
		"while it is deleted":    {live: ekstypes.Cluster{Status: ekstypes.ClusterStatusDeleting}, whyNot: "It is DELETING."},
		"once it has failed":     {live: ekstypes.Cluster{Status: ekstypes.ClusterStatusFailed}, whyNot: "It is FAILED."},
	} {
		t.Run(name, func(t *testing.T) {
			c.live.Name = new("shop")
			got, whyNot := discovery.registrationOf(place, &c.live)
			if (whyNot == "") != (c.whyNot == "") || !strings.HasPrefix(whyNot, c.whyNot) {
				t.Fatalf("it is skipped with %q, want %q", whyNot, c.whyNot)
			}
			if got.Name != "shop" || got.Region != place.region || got.Access != place.access {
				t.Errorf("got %+v", got)
			}
			if whyNot == "" && fmt.Sprint(got.Team, " ", got.Environment, " ", got.Labels) != c.want {
				t.Errorf("got %+v, want %s", got, c.want)
			}
		})
	}
}

func TestAGrantNamesNamespacesJustWhereTheyLimitIt(t *testing.T) {
	for name, c := range map[string]struct{ kinds, namespaces, refusal string }{
		"a kind for the whole cluster": {kinds: "node-pool"},
		"a kind for a namespace":       {kinds: "workload-identity", namespaces: "shop"},
		"both":                         {kinds: "adot workload-identity", namespaces: "*"},
		"no namespace":                 {kinds: "adot workload-identity", refusal: "/grants/1/namespaces: must name the namespaces for workload-identity"},
		"a needless namespace":         {kinds: "node-pool", namespaces: "shop", refusal: "/grants/1/namespaces: would limit nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			grant := store.Grant{Team: "billing", Kinds: strings.Fields(c.kinds), Namespaces: strings.Fields(c.namespaces)}
			wantError(t, validateGrants([]store.Grant{{Team: "search", Kinds: []string{"adot"}}, grant}), c.refusal)
		})
	}
}

func TestTheRolesOfAnAccount(t *testing.T) {
	const writer, reader = "arn:aws:iam::111111111111:role/write", "arn:aws:iam::111111111111:role/read"
	for name, c := range map[string]struct {
		access  Access
		refusal string
	}{
		"Fitout's own credentials":       {},
		"a role with an external id":     {access: Access{RoleARN: writer, ExternalID: "id"}},
		"a role and a read role":         {access: Access{RoleARN: writer, ReadRoleARN: reader}},
		"an external id alone":           {Access{ExternalID: "id"}, "/external_id: is of use only with role_arn"},
		"a read role alone":              {Access{ReadRoleARN: reader}, "/read_role_arn: needs a role_arn in the same account"},
		"a read role in another account": {Access{RoleARN: "arn:aws:iam::222222222222:role/write", ReadRoleARN: reader}, "/read_role_arn"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, c.access.validate().OrNil(), c.refusal) })
	}
}

func TestWhatAnUpdateChangesOfACluster(t *testing.T) {
	keys := newKeys(t)
	service := &Service{db: &state.DB{Config: config.Config{Keys: keys}}}
	before := lo.Must(service.clusterOf(NewCluster{
		Team: "orders", Environment: "dev", Labels: map[string]string{"tier": "1"}, Access: Access{RoleARN: "role", ExternalID: "id"},
		ProxyURL: "http://user:password@proxy.example.com:3128",
	}))
	before.Changes = before.Changes.With("labels")
	const proxy = "http://proxy.example.com:3128"
	for name, c := range map[string]struct {
		update                     ClusterUpdate
		changed, proxyURL, refusal string
	}{
		"nothing":                     {proxyURL: proxy},
		"the same team":               {update: ClusterUpdate{Team: new("orders"), Version: 2}, proxyURL: proxy},
		"the team and environment":    {update: ClusterUpdate{Team: new("billing"), Environment: new("prod")}, changed: "environment team", proxyURL: proxy},
		"no labels":                   {update: ClusterUpdate{Labels: map[string]string{}}, changed: "labels", proxyURL: proxy},
		"no external id and no proxy": {update: ClusterUpdate{ExternalID: new(""), ProxyURL: new("")}, changed: "external_id proxy_url"},
		"the proxy's password":        {update: ClusterUpdate{ProxyURL: new("http://user:another@proxy.example.com:3128")}, changed: "proxy_url", proxyURL: proxy},
		"a bad proxy":                 {update: ClusterUpdate{ProxyURL: new("ftp://proxy.example.com")}, proxyURL: proxy, refusal: "/proxy_url"},
		"an earlier version":          {update: ClusterUpdate{Team: new("billing"), Version: 1}, proxyURL: proxy, refusal: "since you read it, in: labels"},
	} {
		t.Run(name, func(t *testing.T) {
			after := before
			wantError(t, service.applyUpdate(&after, c.update), c.refusal)
			if got := strings.Join(clusterChanges(before, after), " "); got != c.changed || after.ProxyURL != c.proxyURL {
				t.Errorf("it has changed %q, and has the proxy %q", got, after.ProxyURL)
			}
			if stored := fmt.Sprint(after, clusterDetails(after)); strings.Contains(stored, "user:") {
				t.Errorf("the proxy's credentials are in the clear: %s", stored)
			}
		})
	}
}
