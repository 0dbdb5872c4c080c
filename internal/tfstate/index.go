package tfstate

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// index finds what belongs together, so that nothing goes through the whole state for each module or group.
// Its lists are in the order of the file, unless they say otherwise.
type index struct {
	// byModule is in the order of the modules' addresses, so each module is followed by those below it.
	byModule state
	// directlyIn leaves out the modules below.
	directlyIn map[string]state

	attachments, inlinePolicies map[roleName]state
	// rolesByARN has each role with its policies. What has been listed as left is taken out of both.
	rolesByARN, templatesByID map[string]state
	// helmReleasesOn has the Helm releases of Karpenter's chart under each block that they depend on.
	helmReleasesOn map[string]state
	// adotResources has, by module, what the module adot-operator makes in the cluster.
	adotResources map[string]state
}

// roleName has the provider, since another account may have a role of the same name.
type roleName struct{ provider, name string }

func nameOf(role *instance) roleName { return roleName{role.provider, role.text("name")} }

func newIndex(s state) index {
	module := func(i *instance) string { return i.module }
	roleOf := func(i *instance) roleName { return roleName{i.provider, i.text("role")} }
	x := index{
		byModule:       slices.SortedFunc(slices.Values(s), func(a, b *instance) int { return strings.Compare(a.prefix, b.prefix) }),
		directlyIn:     groupBy(s, module),
		attachments:    groupBy(s.ofType("aws_iam_role_policy_attachment"), roleOf),
		inlinePolicies: groupBy(s.ofType("aws_iam_role_policy"), roleOf),
		rolesByARN:     map[string]state{},
		templatesByID:  groupBy(s.ofType("aws_launch_template"), func(i *instance) string { return i.text("id") }),
		helmReleasesOn: map[string]state{},
		adotResources: groupBy(s.where(func(i *instance) bool {
			return i.module != "" && i.name == "adot" && strings.HasPrefix(i.resourceType, "kubernetes_")
		}), module),
	}
	for arn, roles := range groupBy(s.ofType("aws_iam_role"), func(i *instance) string { return i.text("arn") }) {
		seen := map[roleName]bool{}
		for _, role := range roles {
			x.rolesByARN[arn] = append(x.rolesByARN[arn], role)
			if name := nameOf(role); !seen[name] {
				seen[name] = true
				x.rolesByARN[arn] = append(x.rolesByARN[arn], slices.Concat(x.attachments[name], x.inlinePolicies[name])...)
			}
		}
	}
	for _, helmRelease := range s.ofType("helm_release") {
		if iam.NameInARN(helmRelease.text("chart")) == "karpenter" {
			for _, block := range helmRelease.dependencies {
				x.helmReleasesOn[block] = append(x.helmReleasesOn[block], helmRelease)
			}
		}
	}
	return x
}

func groupBy[Key comparable](s state, keyOf func(*instance) Key) map[Key]state {
	groups := map[Key]state{}
	for _, i := range s {
		key := keyOf(i)
		groups[key] = append(groups[key], i)
	}
	return groups
}

// within gives what is in a module's instance or in one below that, in no useful order.
func (x index) within(module string) state {
	first := func(prefix string) int {
		at, _ := slices.BinarySearchFunc(x.byModule, prefix, func(i *instance, prefix string) int { return strings.Compare(i.prefix, prefix) })
		return at
	}
	return x.byModule[first(module+"."):first(module+"/")] // The slash is the character after the dot.
}

func (x index) attachmentsOf(role *instance) state { return onRole(x.attachments, role) }

func (x index) inlinePoliciesOf(role *instance) state { return onRole(x.inlinePolicies, role) }

func onRole(byRole map[roleName]state, role *instance) state {
	if role == nil {
		return nil
	}
	return slices.Clip(byRole[nameOf(role)])
}
