package rollout

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/withhold"
	"github.com/fitout-eks/fitout/internal/store"
)

// UpgradeView is an upgrade as one caller sees it. It belongs to no team: whoever has a part in one of its clusters sees it.
type UpgradeView struct {
	ID, URL string
	// Spec has no selector, images or waivers where they could tell of another team's clusters.
	Spec                       store.Upgrade
	RequesterID, RequesterName string
	State                      store.RolloutState
	StateDetail                string
	// Digest and Risk are empty while it is being planned. The digest covers the hidden clusters too.
	Digest string
	Risk   plan.Risk
	// Requirements are those of the plans that await approval.
	Requirements    []request.Requirement
	Wave, WaveCount int
	// HaltedByCheck says that a gate has halted it, past which a person can let it go.
	HaltedByCheck        bool
	CreatedAt, UpdatedAt time.Time

	// These leave out other teams' clusters, which Hidden counts.
	Clusters []UpgradeCluster
	Stages   []StageView
	Findings []StageFinding
	Abort    []ClusterProposal
	Skipped  []store.Skipped
	Hidden   int

	snapshot Snapshot
	tracks   []*track
	parts    parts
}

// UpgradeCluster is one of an upgrade's.
type UpgradeCluster struct {
	ID, Name, Environment, From string
	Wave                        int
	RollbackUntil               *time.Time
	RollbackDetail              string
	Holds                       []string
}

// ClusterProposal is a request that an abort may make.
type ClusterProposal struct {
	plan.Proposal
	ClusterID, ClusterName string
}

// StageFinding is one of the preflight, which has no stage, or of a stage's plan.
type StageFinding struct {
	plan.Advice
	ClusterID, ClusterName string
	Stage                  plan.Stage
}

// upgradeView has all but what addStages adds.
func (s *Service) upgradeView(caller auth.Caller, snapshot Snapshot) UpgradeView {
	r := snapshot.row
	v := UpgradeView{
		ID: r.ID, URL: s.db.Config.BaseURL + "/upgrades/" + r.ID, Spec: *r.Upgrade, RequesterID: r.RequesterID, RequesterName: r.RequesterName,
		State: r.State, StateDetail: upgradeDetail(r, snapshot.tracks), Wave: int(r.Wave), CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, snapshot: snapshot,
		HaltedByCheck: r.State == store.RolloutHalted && slices.ContainsFunc(snapshot.tracks, func(t *track) bool { return t.Progress.Gate.MaySkip }),
	}
	var shown []waves.Cluster
	for _, t := range snapshot.tracks {
		v.WaveCount = max(v.WaveCount, int(t.Wave))
		if object := t.object(); object.IsVisibleTo(caller) {
			v.tracks, v.parts.shown, shown = append(v.tracks, t), append(v.parts.shown, object), append(shown, waves.Cluster{Name: t.ClusterName, Team: t.Team})
			v.Clusters = append(v.Clusters, UpgradeCluster{
				ID: t.ClusterID, Name: t.ClusterName, Environment: t.Environment, From: t.Standing.Hop.From, Wave: int(t.Wave),
				RollbackUntil: t.Standing.RollbackUntil, RollbackDetail: t.rollbackDetail(time.Now()),
				Holds: lo.Ternary(r.State.IsFinished(), t.Standing.Holds, t.holds()),
			})
		}
	}
	v.Hidden = len(snapshot.tracks) - len(v.tracks)
	v.parts.hidden = v.Hidden
	var showsSelector bool
	if v.Skipped, showsSelector = skippedShownTo(caller, r, shown, v.Hidden); !showsSelector {
		v.Spec.Selector, v.Spec.Options.Images, v.Spec.Options.Waivers = nil, nil, nil
	}
	if isPlanned(snapshot.tracks) {
		v.Digest, v.Risk = upgradeDigest(snapshot.tracks), highestRisk(v.tracks)
	}
	return v
}

func isPlanned(tracks []*track) bool {
	return !slices.ContainsFunc(tracks, func(t *track) bool {
		return t.Standing.Digest == "" || slices.ContainsFunc(t.members, func(member Member) bool { return member.Preview && member.PlanDigest == "" })
	})
}

// upgradeDigest covers the outlines, the previews, and each plan that needs an approval of its own. So it stays the same through an ordinary run.
func upgradeDigest(tracks []*track) string {
	digests := map[string][]string{}
	for _, t := range tracks {
		digests[t.ClusterID] = append(lo.FilterMap(t.members, func(member Member, _ int) (string, bool) {
			return member.PlanDigest, member.Preview || member.State == store.AwaitingApproval || len(member.Differences) > 0
		}), t.Standing.Digest)
	}
	return "sha256:" + state.Fingerprint(digests)
}

func highestRisk(tracks []*track) plan.Risk {
	for _, risk := range []plan.Risk{plan.RiskHigh, plan.RiskMedium} {
		has := func(member Member) bool { return member.Outline != nil && member.Outline.Risk == risk }
		if slices.ContainsFunc(tracks, func(t *track) bool { return slices.ContainsFunc(t.members, has) }) {
			return risk
		}
	}
	return plan.RiskLow
}

// addStages withholds free-form text as for a request.
func (v *UpgradeView) addStages(caller auth.Caller) {
	for _, t := range v.tracks {
		showsText := t.object().ShowsTextTo(caller)
		v.Stages = append(v.Stages, t.stageViews(v.State)...)
		for _, finding := range v.snapshot.findingsOf(t) {
			if !showsText {
				finding.Advice = withhold.Advice([]plan.Advice{finding.Advice})[0]
			}
			v.Findings = append(v.Findings, finding)
		}
		for _, listed := range v.snapshot.outlines[t.ClusterID].Abort {
			listed.Pins = nil
			if !showsText {
				listed.Spec, _ = withhold.Spec(listed.Kind, "", listed.Spec)
			}
			v.Abort = append(v.Abort, ClusterProposal{Proposal: listed, ClusterID: t.ClusterID, ClusterName: t.ClusterName})
		}
	}
	severities := []plan.Severity{plan.SeverityBlocker, plan.SeverityWarning, plan.SeverityInfo}
	slices.SortStableFunc(v.Findings, func(a, b StageFinding) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	})
	for _, member := range v.awaiting() {
		for _, requirement := range v.snapshot.tally(member).Requirements() {
			v.addRequirement(requirement)
		}
	}
}

// addRequirement keeps one of those that are alike: that of the plan with the fewest approvals.
func (v *UpgradeView) addRequirement(added request.Requirement) {
	i := slices.IndexFunc(v.Requirements, func(known request.Requirement) bool {
		return known.Rule == added.Rule && known.Approvals == added.Approvals && slices.Equal(known.Teams, added.Teams)
	})
	if i < 0 {
		v.Requirements = append(v.Requirements, added)
	} else if len(added.Given) < len(v.Requirements[i].Given) {
		v.Requirements[i] = added
	}
}

// findingsOf says each thing once. A preview's warnings stay after its turn, since they were approved.
func (s Snapshot) findingsOf(t *track) (findings []StageFinding) {
	add := func(advice plan.Advice, stage plan.Stage) {
		i := slices.IndexFunc(findings, func(known StageFinding) bool {
			return known.Code == advice.Code && known.Object == advice.Object && known.Message == advice.Message && (known.Stage == "" || known.Remedy == advice.Remedy)
		})
		if i < 0 {
			findings = append(findings, StageFinding{Advice: advice, ClusterID: t.ClusterID, ClusterName: t.ClusterName, Stage: stage})
		} else if findings[i].Stage == "" {
			findings[i].Stage = stage
		}
	}
	for _, advice := range s.outlines[t.ClusterID].Findings {
		add(advice, "")
	}
	for _, stage := range t.Progress.Stages {
		for _, member := range t.membersIn(&stage) {
			own := s.findings[member.ID]
			approved := lo.Filter(s.findings[member.PreviewID], func(finding plan.Finding, _ int) bool {
				return finding.Severity == plan.SeverityWarning && !slices.ContainsFunc(own, func(other plan.Finding) bool { return other.Code == finding.Code && other.Object == finding.Object })
			})
			for _, finding := range slices.Concat(own, approved) {
				add(plan.Advice{Finding: finding}, stage.Name)
			}
		}
	}
	return findings
}

// awaiting lists the members, of the clusters that are shown, whose plans await approval.
func (v UpgradeView) awaiting() []Member {
	return lo.FlatMap(v.tracks, func(t *track, _ int) []Member {
		return lo.Filter(t.members, func(member Member, _ int) bool {
			return member.State == store.AwaitingApproval || v.State == store.RolloutAwaitingApproval && member.Preview && !member.Preapproved
		})
	})
}

func (v UpgradeView) approvable(caller auth.Caller) []Member {
	return lo.Filter(v.awaiting(), func(member Member, _ int) bool { return v.snapshot.tally(member).WhyNotApprove(caller) == nil })
}

// previewsFor lists the previews that change something and for which a caller is an approver.
func (v UpgradeView) previewsFor(caller auth.Caller) []Member {
	return lo.FlatMap(v.tracks, func(t *track, _ int) []Member {
		return lo.Filter(t.members, func(member Member, _ int) bool {
			return member.Preview && len(member.Outline.Changes) > 0 && member.object().Allows(caller, auth.Approver)
		})
	})
}

// WhyNotApprove is nil where a caller's approval would bring one of its plans nearer to its run.
func (v UpgradeView) WhyNotApprove(caller auth.Caller) *problem.Error {
	awaiting := v.awaiting()
	switch {
	case !v.parts.anyAllows(caller, auth.Approver):
		return problem.New(problem.Forbidden, "Approving it needs the role approver for one of its clusters.")
	case len(awaiting) == 0 && v.State == store.RolloutAwaitingApproval:
		return problem.New(problem.Conflict, "The plans that await approval are other teams'.")
	case len(awaiting) == 0:
		return problem.New(problem.Conflict, "The upgrade is in the state %s, and none of its plans awaits approval.", v.State)
	case len(v.approvable(caller)) > 0:
		return nil
	}
	return v.snapshot.tally(awaiting[0]).WhyNotApprove(caller)
}

// AllowsReject tells whether a caller could reject it as it is now.
func (v UpgradeView) AllowsReject(caller auth.Caller) bool {
	return v.parts.anyAllows(caller, auth.Approver) && slices.Contains(rejectable, v.State)
}

// Allows tells whether a caller could do an action to the upgrade as it is now.
func (v UpgradeView) Allows(caller auth.Caller, action Action) bool {
	return v.parts.mayAct(caller, action) && slices.Contains(action.from, v.State) &&
		(action.to != store.RolloutAborting || whyNotAbort(v.snapshot.row, v.snapshot.tracks, time.Now()) == nil)
}
