package addon

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// chooseVersion moves a version only where the spec asks for that.
func chooseVersion(r *request) string {
	offer, asked := r.facts.offer, r.spec.Version
	// A run goes by its plan, and to a drift check a newer version on offer is no drift.
	if pinned := readPin[settings](r.in.Pins, settingsPin); pinned != nil && (r.in.Run.InProgress() || asked != "") {
		return pinned.Version
	}
	switch last := lo.FromPtr(r.last).Version; {
	case compat.IsAlias(asked):
		return compat.Resolve(asked, offer, r.in.Pins[versionPin])
	case asked != "":
		return asked
	case slices.Contains(offer.Versions, last):
		return last
	case r.isInstalled():
		return r.facts.have.Version
	}
	return nearest(offer, r.copyVersion())
}

// nearest is the version in which to take over a copy: its own, or one of its minor, or else the default unless that is older.
func nearest(offer eks.Offer, running string) string {
	if slices.Contains(offer.Versions, running) {
		return running
	}
	same := newestOfMinor(offer.Versions, kit.Version(running).Minor())
	if same == "" && kit.Version(offer.DefaultOrLatest()).Before(kit.Version(running)) {
		return offer.Latest()
	}
	return cmp.Or(same, offer.DefaultOrLatest())
}

func newestOfMinor(newestFirst []string, minor kit.Version) string {
	found, _ := lo.Find(newestFirst, func(listed string) bool { return minor != "" && kit.Version(listed).Minor() == minor })
	return found
}

// runningVersion is empty where nothing runs, or a copy's image does not tell.
func (r *request) runningVersion() string {
	if r.isInstalled() {
		return cmp.Or(r.versionAhead(), r.facts.have.Version)
	}
	return cmp.Or(r.versionAhead(), r.copyVersion())
}

// versionAhead is, in a preview, the version that an earlier request of the upgrade names for the add-on.
func (r *request) versionAhead() string {
	isEarlier := func(request plan.Proposal) bool { return request.Kind == kindName && request.Name == r.in.Name }
	if !slices.ContainsFunc(lo.FromPtr(r.in.Ahead).Earlier, isEarlier) {
		return ""
	}
	asked := parseSpec(r.in.LastSpec).Version
	return lo.Ternary(compat.IsAlias(asked), "", asked)
}

func (r *request) copyVersion() string {
	for _, workload := range r.facts.workloads() {
		if _, tag := r.spec.known().imageIn(workload.template().Spec); r.hasCopy() && semver.IsValid(tag) {
			return tag
		}
	}
	return ""
}

// minorOf is 0 for what is no version.
func minorOf(text string) int {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return 0
	}
	return int(parsed.Minor())
}

// between lists the newest version of each minor that lies between two versions, in the order from the one to the other.
func between(newestFirst []string, from, to string) []string {
	low, high := min(minorOf(from), minorOf(to)), max(minorOf(from), minorOf(to))
	via := lo.UniqBy(lo.Filter(newestFirst, func(listed string, _ int) bool { return low < minorOf(listed) && minorOf(listed) < high }), minorOf)
	if minorOf(from) < minorOf(to) {
		slices.Reverse(via)
	}
	return via
}

// decideSteps gives the versions on the way, for an add-on that moves one minor at a time.
func decideSteps(b *kit.Builder, r *request, from, to string) []string {
	if !r.spec.known().OneMinorAtATime || from == "" {
		return nil
	}
	offered := r.facts.offer.Versions
	via := between(offered, from, to)
	// A release that has come out since the preview is not what was approved.
	previewed := strings.Fields(r.in.Pins[viaPin])
	if len(previewed) > 0 && lo.Every(offered, previewed) && slices.EqualFunc(via, previewed, func(a, b string) bool { return minorOf(a) == minorOf(b) }) {
		via = previewed
	}
	switch finding, skips := skipsMinor(r.spec.Addon, offered, from, to, r.in.KubernetesVersion()); {
	case !skips:
	case r.hasCopy() && r.versionAhead() == "": // EKS installs any version over a copy.
		finding.Severity = plan.SeverityWarning
		b.Report(finding.WithRemedy("To be safe, bring it to a version that is listed from its own manifests first."))
	default:
		b.Report(b.Waivable(finding))
	}
	return via
}

// skipsMinor finds a minor on the way that EKS does not list.
func skipsMinor(addon string, offered []string, from, to, kubernetes string) (_ plan.Finding, skips bool) {
	distance := minorOf(to) - minorOf(from)
	finding := plan.Blocker("addon_skips_minor", addon,
		"%s should move one minor at a time, and EKS does not list each one between %s and %s for Kubernetes %s.", addon, from, to, kubernetes).
		WithRemedy("Bring it to a version that is listed from its own manifests first. EKS may refuse the jump.")
	return finding, max(distance, -distance) > len(between(offered, from, to))+1
}

// describeVersion is for the approver, to whom `latest` says nothing, and who may not open the steps.
func describeVersion(r *request, to string, via []string) []plan.Finding {
	var move string
	switch from := r.runningVersion(); {
	case r.isInstalled() && from == to:
		return nil
	case from == "" || from == to:
		move = "is installed at " + to
	default:
		move = "goes from " + from + " to " + to
	}
	if len(via) > 0 {
		move += ", by way of " + strings.Join(via, ", ")
	}
	return []plan.Finding{plan.Info("addon_version", r.spec.Addon, "%s %s.", r.spec.Addon, move)}
}

func notListed(in kind.Input, addon, version string) plan.Finding {
	return plan.Warning("addon_unsupported", addon, "The add-on %s is at %s, which EKS does not list for Kubernetes %s.", addon, version, in.KubernetesVersion()).
		WithRemedy("Give it a version that is listed, such as `default`.")
}
