package waves

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Outline is as much of a plan as it takes to group it with others. It is stored as JSON.
type Outline struct {
	// Likeness is the same for plans that differ only in what follows from where their clusters are and what they are called.
	Likeness string    `json:"likeness"`
	Risk     plan.Risk `json:"risk"`
	Blocked  bool      `json:"blocked,omitempty"`
	Changes  []string  `json:"changes,omitempty"`
	// Findings are the codes of the blockers and the warnings.
	Findings []string `json:"findings,omitempty"`
}

// OutlineOf counts every value that a plan would write or overwrite, so that a plan with one odd value stands alone.
func OutlineOf(p plan.Plan, cluster Cluster) Outline {
	outline := Outline{Risk: p.Effects().Risk(), Changes: plan.Summarise(p.Changes())}
	for _, finding := range p.Findings {
		if finding.Severity != plan.SeverityInfo {
			outline.Findings = append(outline.Findings, finding.Code)
			outline.Blocked = outline.Blocked || finding.Severity == plan.SeverityBlocker
		}
	}
	outline.Findings = sets.List(sets.New(outline.Findings...))

	names := localNames(p, cluster)
	parts := slices.Concat(outline.Changes, outline.Findings)
	add := func(values ...any) {
		text, _ := json.Marshal(values) // Plain data always encodes.
		parts = append(parts, assignedID.ReplaceAllString(names.replaceIn(string(text)), "<id>"))
	}
	for _, step := range p.Changes() {
		add(step.Purpose, step.Action, step.ID)
		for _, change := range step.Changes {
			add(step.Purpose, change)
		}
	}
	for _, access := range p.Access {
		add(access)
	}
	slices.Sort(parts)
	outline.Likeness = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\n"))))
	return outline
}

// assignedID matches the ids that AWS gives to a cluster's network, images, endpoint and OIDC issuer.
var assignedID = regexp.MustCompile(`\b((subnet|sg|vpc|lt|ami)-[0-9a-f]{8,17}|[0-9A-F]{32})\b`)

// placeholders has one for each name that is a cluster's own.
type placeholders map[string]string

func localNames(p plan.Plan, cluster Cluster) placeholders {
	names := placeholders{}
	for _, step := range p.Steps {
		// What is only referenced, and what is inside the cluster, was chosen by someone, who may have chosen otherwise elsewhere.
		isInside := strings.HasPrefix(step.ID.Type(), "kube") || strings.HasPrefix(step.ID.Type(), "helm")
		if step.Ownership != plan.Referenced && !isInside {
			names[step.ID.Name()] = "<name>"
		}
	}
	maps.Copy(names, placeholders{cluster.ID: "<registration>", cluster.Name: "<cluster>", cluster.Account: "<account>", cluster.Region: "<region>"})
	return names
}

// replaceIn takes only whole names, so that node groups called large and xlarge do not make m5.large and m5.xlarge alike.
func (p placeholders) replaceIn(text string) string {
	// The longest first, since a resource's name often holds its cluster's.
	for _, name := range slices.SortedFunc(maps.Keys(p), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		if name != "" && strings.Contains(text, name) {
			// An OIDC issuer and an endpoint have the region after a dot.
			before := `([^A-Za-z0-9.])`
			if p[name] == "<region>" || p[name] == "<account>" {
				before = `([^A-Za-z0-9])`
			}
			text = regexp.MustCompile(before+regexp.QuoteMeta(name)+`\b`).ReplaceAllString(text, "${1}"+p[name])
		}
	}
	return text
}

// Group is the requests whose plans have one likeness.
type Group struct {
	Outline
	RequestIDs []string
}

// Groups are in the order in which they were begun.
type Groups []Group

// Add puts a request with those like it.
func (g *Groups) Add(requestID string, outline Outline) {
	i := slices.IndexFunc(*g, func(group Group) bool { return group.Likeness == outline.Likeness })
	if i < 0 {
		i, *g = len(*g), append(*g, Group{Outline: outline})
	}
	(*g)[i].RequestIDs = append((*g)[i].RequestIDs, requestID)
}

// OutliersFirst puts the blocked first, then the rarest, and last those that change nothing.
func (g Groups) OutliersFirst() Groups {
	rank := func(group Group) int {
		switch {
		case group.Blocked:
			return 0
		case len(group.Changes) > 0:
			return 1
		}
		return 2
	}
	risks := []plan.Risk{plan.RiskHigh, plan.RiskMedium, plan.RiskLow}
	return slices.SortedStableFunc(slices.Values(g), func(a, b Group) int {
		return cmp.Or(rank(a)-rank(b), len(a.RequestIDs)-len(b.RequestIDs), slices.Index(risks, a.Risk)-slices.Index(risks, b.Risk))
	})
}
