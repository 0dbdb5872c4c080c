package plan

import "fmt"

// TagPrefix starts the key of every ownership tag. No spec may use it.
const TagPrefix = "fitout:"

const (
	installationTag = TagPrefix + "installation"
	clusterTag      = TagPrefix + "cluster"
	enablementTag   = TagPrefix + "enablement"
)

// Owner says whose a resource is. The zero Owner is someone other than Fitout.
type Owner struct {
	Installation string
	// Cluster is the id of the registration, so a later cluster of the same name is another owner.
	Cluster string
	// Enablement is "kind/name", or "shared".
	Enablement string
}

// OwnerOf reads the owner from a resource's tags.
func OwnerOf(tags map[string]string) Owner {
	return Owner{Installation: tags[installationTag], Cluster: tags[clusterTag], Enablement: tags[enablementTag]}
}

// Tags are the tags that mark a resource as the owner's.
func (o Owner) Tags() map[string]string {
	return map[string]string{installationTag: o.Installation, clusterTag: o.Cluster, enablementTag: o.Enablement}
}

// Shared is the owner of what the enablements of o's cluster hold together.
func (o Owner) Shared() Owner {
	o.Enablement = "shared"
	return o
}

// Within tells whether the owner is of the same installation and cluster as another.
func (o Owner) Within(other Owner) bool { return o.Shared() == other.Shared() }

// Describe names the owner to someone who holds the other claim. A team with only a grant is not told the enablement.
func (o Owner) Describe(to Owner, isGuest bool) string {
	switch {
	case o.Installation == "":
		return "was not made by Fitout"
	case o.Installation != to.Installation:
		return "belongs to another Fitout installation"
	case o.Cluster == "" || o.Enablement == "":
		return fmt.Sprintf("has lost its tag %s or %s, which would say whose it is", clusterTag, enablementTag)
	case o.Cluster != to.Cluster:
		return fmt.Sprintf("belongs to the cluster %s, which is another or an earlier one of this name", o.Cluster)
	case isGuest:
		return "belongs to another enablement on this cluster"
	default:
		return fmt.Sprintf("belongs to this cluster's enablement %s", o.Enablement)
	}
}
