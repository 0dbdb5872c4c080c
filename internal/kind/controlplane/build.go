package controlplane

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// doubtsPin lists what the plan could not be sure of. The run goes on past those, and no others.
const doubtsPin = "doubts"

// build has no facts in a run.
func build(in kind.Input, spec spec, step eks.ClusterVersion, f *facts) (plan.DesiredState, error) {
	b := &kit.Builder{Input: in}
	b.Want("control plane", plan.OneShot, step)
	if f == nil {
		return b.DesiredState()
	}
	hop := spec.hop()
	if b.Report(step.CheckStart(f.Heading())...); b.Blocked() {
		return b.Incomplete()
	}
	if f.Heading() == hop.To {
		return b.DesiredState()
	}
	findings := slices.Concat(f.checkReadiness(spec), f.checkInsights(hop, spec.Waivers, func(i insight) bool { return i.topic() != "" }))
	b.SetPin(doubtsPin, strings.Join(lo.Map(doubtsAmong(findings), func(doubt plan.Finding, _ int) string { return doubtName(doubt) }), "\n"))
	b.Report(findings...)
	b.Report(f.checkWayBack(hop)...)
	b.Report(f.checkOptIn(plan.SeverityBlocker)...)
	b.Report(warnOfDeclaredVersion(in, hop))
	if spec.Force {
		b.Report(f.warnOfForce(hop, spec.Waivers))
	}
	return b.DesiredState()
}

// checkReadiness is what a request's plan checks, and its run again.
func (f *facts) checkReadiness(spec spec) []plan.Finding {
	return slices.Concat(f.skipped, f.checkHealth(spec.hop(), spec.Waivers), f.checkSkew(spec))
}

// doubtsAmong picks the warnings that something was not checked, or gave no answer.
func doubtsAmong(findings []plan.Finding) []plan.Finding {
	return lo.Filter(findings, func(finding plan.Finding, _ int) bool {
		return finding.Skipped != "" || slices.Contains([]string{insightsMissing, insightsStale, insightUnknown}, finding.Code)
	})
}

func doubtName(doubt plan.Finding) string { return doubt.Code + " " + doubt.Object + doubt.Skipped }

// judgeCall holds fresh facts against an approved plan. A blocker has it planned again, and that plan finds the same. A plan leaves
// some insights to the run, so an insight's error fails the run instead.
func (f *facts) judgeCall(spec spec, pins plan.Pins) (seen plan.Observation) {
	insights := f.checkInsights(spec.hop(), spec.Waivers, func(i insight) bool { return f.isExpectedAtCall(spec, i) })
	seen.Findings = f.checkReadiness(spec)
	for _, doubt := range doubtsAmong(slices.Concat(seen.Findings, insights)) {
		if !slices.Contains(strings.Split(pins[doubtsPin], "\n"), doubtName(doubt)) {
			doubt.Severity = plan.SeverityBlocker
			seen.Findings = append(seen.Findings, doubt)
		}
	}
	if spec.Rollback {
		seen.Findings = append(seen.Findings, f.checkWayBack(spec.hop())...)
	}
	seen.Findings = lo.Filter(seen.Findings, func(finding plan.Finding, _ int) bool { return finding.Severity == plan.SeverityBlocker })
	if blocker, blocked := plan.FirstBlocker(insights); blocked && len(seen.Findings) == 0 {
		seen.Wait = plan.Wait{Halt: plan.Fail, Reason: blocker.Message + " Nothing was sent. Fix it and retry, or ask anew with a waiver of " + blocker.Code + "."}
	}
	return seen
}

// checkOptIn is of the write role. A preflight only warns, since it also serves accounts that Fitout may just read.
func (f *facts) checkOptIn(severity plan.Severity) []plan.Finding {
	if f.roleWithoutOptIn == "" {
		return nil
	}
	finding := plan.Warning("upgrades_not_allowed", f.roleWithoutOptIn, "The role %s may not call eks:UpdateClusterVersion on this cluster.", f.roleWithoutOptIn).
		WithRemedy("Set `upgrades = true` in Fitout's Terraform module, or attach deploy/iam/upgrade.json to the role.")
	finding.Severity = severity
	return []plan.Finding{finding}
}

// warnOfDeclaredVersion is for every cluster, since most tools leave no tag.
func warnOfDeclaredVersion(in kind.Input, hop plan.Hop) plan.Finding {
	terraform := "In Terraform, set `kubernetes_version` of the eks module (`cluster_version` before its v21), or `version` of aws_eks_cluster, to \"" + hop.To + "\"."
	eksctl := "In eksctl's file, set `metadata.version` to \"" + hop.To + "\"."
	cloudFormation := "In CloudFormation, set `Version` of AWS::EKS::Cluster to \"" + hop.To + "\"."
	hasTag := func(part string) bool {
		return slices.ContainsFunc(lo.Keys(in.Cluster.Tags), func(key string) bool { return strings.Contains(strings.ToLower(key), part) })
	}
	tool, edits := "If Terraform, eksctl or CloudFormation manages the cluster, it", []string{terraform, eksctl, cloudFormation}
	switch {
	case hasTag("terraform"):
		tool, edits = "By its tags Terraform manages the cluster. It", []string{terraform}
	case hasTag("eksctl"):
		tool, edits = "By its tags eksctl has made the cluster. Its file", []string{eksctl}
	case hasTag("aws:cloudformation:"):
		tool, edits = "By its tags CloudFormation manages the cluster. It", []string{cloudFormation}
	}
	return plan.Warning("version_declared_elsewhere", aws.ToString(in.Cluster.Name), "%s still says %s, and applying that would %s.",
		tool, hop.From, lo.Ternary(hop.Rollback, "upgrade the cluster again", "now roll the cluster back")).
		WithRemedy("%s Merge that once the control plane has moved, and apply nothing until then.", strings.Join(edits, " "))
}

// warnOfForce names what makes it necessary.
func (f *facts) warnOfForce(hop plan.Hop, waivers []plan.Waiver) plan.Finding {
	var reasons []string
	if names := f.nodes.needingForce(hop).Names(); len(names) > 0 {
		reasons = append(reasons, "These nodes cannot go back first, and are newer than the control plane until they are replaced: "+english.Some(names)+".")
	}
	for _, waiver := range waivers {
		if waiver.Code == insightError {
			reasons = append(reasons, "The insight \""+waiver.Object+"\" is waived.")
		}
	}
	return plan.Warning("rollback_forced", aws.ToString(f.Cluster.Name), "%s",
		strings.Join(append([]string{"The call is sent with force, which has EKS skip its insights."}, reasons...), " ")).
		WithRemedy("Approve it only if those may misbehave for a while. Any other insight with an error still stops the run.")
}
