package karpenterpool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// isOfKarpenterKind tells what a karpenter enablement has made.
func isOfKarpenterKind(owner plan.Owner) bool {
	return strings.HasPrefix(owner.Enablement, "karpenter/")
}

// exampleClasses are those from which a pool learns its role and network, the best first: the install's own, or else those that
// most others agree with. One that a karpenter-pool has made is no example, since it may have what only that team should.
func exampleClasses(state karpenter.State, own, family string) []*karpenter.NodeClass {
	classes := lo.Filter(state.Classes, func(class *karpenter.NodeClass, _ int) bool {
		isOthersMaking := manifest.OwnerOf(class) == plan.Owner{} ||
			slices.ContainsFunc(class.Spec.SubnetSelectorTerms, func(term karpenter.Term) bool { return term.ID == "" }) // It was adopted.
		return (isOthersMaking || isOfKarpenterKind(manifest.OwnerOf(class))) && class.Name != own && class.DeletionTimestamp == nil &&
			len(class.Status.Subnets) > 0 && len(class.Status.SecurityGroups) > 0 &&
			karpenter.IsWindows(class.Spec.Family()) == karpenter.IsWindows(family)
	})
	if installed, found := lo.Find(classes, func(class *karpenter.NodeClass) bool { return isOfKarpenterKind(manifest.OwnerOf(class)) }); found {
		return []*karpenter.NodeClass{installed}
	}
	agreeing := lo.CountValuesBy(classes, launchSettings)
	rank := func(class *karpenter.NodeClass) int {
		return 2*agreeing[launchSettings(class)] + lo.Ternary(class.Name == "default", 1, 0)
	}
	slices.SortFunc(classes, func(a, b *karpenter.NodeClass) int { return cmp.Or(rank(b)-rank(a), cmp.Compare(a.Name, b.Name)) })
	return classes
}

func launchSettings(class *karpenter.NodeClass) string {
	return fmt.Sprint(class.Spec.Role, class.Spec.InstanceProfile, class.SubnetIDs(), class.SecurityGroupIDs())
}

// karpentersChoice is what the cluster's Karpenter uses, by a class or else by the tags of its enablement. It may be empty.
func karpentersChoice(examples []*karpenter.NodeClass, network *launch.Facts, what launch.Resource) launch.Choice {
	if len(examples) == 0 {
		return network.TaggedByEnablement(what)
	}
	return choiceOf(examples[0], what)
}

func choiceOf(class *karpenter.NodeClass, what launch.Resource) launch.Choice {
	return launch.Choice{Source: launch.FromClass(class.Name), IDs: lo.Ternary(what == launch.Subnets, class.SubnetIDs(), class.SecurityGroupIDs())}
}

// chooseNetwork takes the spec's subnets and security groups, else those that the pool has while they work, else Karpenter's.
// From there it goes on as every kind that launches nodes does.
func chooseNetwork(b *kit.Builder, p params, f facts) (subnets, groups launch.Choice) {
	settings := launch.Settings{MayUseProxy: p.spec.UserData != "" || p.spec.ImageID != ""}
	choose := func(what launch.Resource, section string, by func(launch.Settings, []string, launch.Choice) launch.Choice, given []string) launch.Choice {
		switch {
		case f.keeps(section):
			return choiceOf(f.base, what)
		case f.network == nil: // A run has its plan's.
			return launch.PinChoice(b, what, launch.Choice{})
		}
		had := launch.ChoiceIn(p.LastPins, what)
		if len(had.IDs) == 0 || had.Source == launch.FromSpec {
			return launch.PinChoice(b, what, by(settings, given, karpentersChoice(f.examples(), f.network, what)))
		}
		chosen := by(settings, given, had)
		if len(given) == 0 && !slices.Equal(chosen.IDs, had.IDs) {
			before := launch.Settings{Subnets: lo.Ternary(what == launch.Subnets, had.IDs, settings.Subnets)}
			before.Groups = launch.ChoiceIn(p.LastPins, launch.SecurityGroups).IDs
			b.Report(launch.ChoiceChanged(what, f.network.Check(before)))
		}
		return launch.PinChoice(b, what, chosen)
	}
	subnets = choose(launch.Subnets, subnetsSection, f.network.ChooseSubnets, p.spec.Subnets)
	settings.Subnets = subnets.IDs
	return subnets, choose(launch.SecurityGroups, groupsSection, f.network.ChooseGroups, p.spec.SecurityGroups)
}

func checkNetwork(p params, f facts, d design) []plan.Finding {
	findings := f.network.Check(pools.LaunchSettings(d.Class.Spec, d.subnets.IDs, d.groups.IDs))
	if !f.keeps(subnetsSection) {
		findings = append(findings, f.network.CheckDefaults(d.subnets, d.groups)...)
	}
	examples := f.examples()
	if p.LastSpec != nil || len(examples) == 0 || !slices.Contains([]launch.Source{d.subnets.Source, d.groups.Source, f.role.source}, launch.FromClass(examples[0].Name)) {
		return findings
	}
	others := lo.FilterMap(examples, func(other *karpenter.NodeClass, _ int) (string, bool) {
		return other.Name, launchSettings(other) != launchSettings(examples[0])
	})
	if len(others) > 0 {
		findings = append(findings, plan.Warning("node_classes_differ", examples[0].Name,
			"The pool follows the EC2NodeClass %s. These have another role, other subnets or other security groups: %s.", examples[0].Name, english.Some(others)).
			WithRemedy("Set node_role_arn, subnet_ids and security_group_ids, to say which the pool should have."))
	}
	return findings
}
