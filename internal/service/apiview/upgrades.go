package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// NewUpgrade takes a body that has passed validate.Upgrade.
func NewUpgrade(body api.NewUpgrade) rollout.NewUpgrade {
	asked := rollout.NewUpgrade{Cluster: lo.FromPtr(body.Cluster), Waves: WavesOf(body.Waves), Concurrency: lo.FromPtr(body.Concurrency), Upgrade: store.Upgrade{
		To: body.To, Rollback: lo.FromPtr(body.Rollback), Preview: lo.FromPtr(body.Preview), Soak: lo.FromPtr(body.Soak), Reason: lo.FromPtr(body.Reason),
		Options: kind.UpgradeOptions{
			Adopt: lo.FromPtr(body.Adopt), Alarms: body.Alarms, Images: body.Images,
			Waivers: Each(body.Waivers, func(waiver api.Waiver) plan.Waiver {
				return plan.Waiver{Code: string(waiver.Code), Object: waiver.Object, Reason: waiver.Reason}
			}),
		},
	}}
	if body.Selector != nil {
		asked.Selector = new(SelectorOf(*body.Selector))
	}
	return asked
}

// Upgrade has no stages or findings where the view is from a list.
func Upgrade(view rollout.UpgradeView) api.Upgrade {
	spec := view.Spec
	shown := api.Upgrade{
		ID: view.ID, URL: view.URL, To: spec.To, Adopt: spec.Options.Adopt, Rollback: spec.Rollback, Preview: spec.Preview, Soak: spec.Soak, Alarms: spec.Options.Alarms,
		Reason: lo.EmptyableToPtr(spec.Reason), State: api.UpgradeState(view.State), StateDetail: lo.EmptyableToPtr(view.StateDetail),
		Digest: view.Digest, Risk: lo.EmptyableToPtr(api.Risk(view.Risk)), Requirements: Each(view.Requirements, requirementView), Wave: view.Wave, WaveCount: view.WaveCount,
		Clusters: Each(view.Clusters, upgradeClusterView), Stages: Each(view.Stages, stageView), Findings: Each(view.Findings, stageFindingView),
		Abort: Each(view.Abort, func(listed rollout.ClusterProposal) api.NewRequest {
			return *proposalView(listed.ClusterID, &listed.Proposal, "The abort of the upgrade "+view.ID)
		}),
		Skipped: Each(view.Skipped, skippedView), Hidden: &view.Hidden,
		Requester: api.Principal{ID: view.RequesterID, Name: view.RequesterName}, CreatedAt: view.CreatedAt, UpdatedAt: view.UpdatedAt,
	}
	if spec.Selector != nil {
		shown.Selector = selectorView(*spec.Selector)
	}
	return shown
}

func upgradeClusterView(cluster rollout.UpgradeCluster) api.UpgradeCluster {
	return api.UpgradeCluster{
		ID: cluster.ID, Name: cluster.Name, Environment: cluster.Environment, From: cluster.From, Wave: cluster.Wave,
		RollbackUntil: cluster.RollbackUntil, RollbackDetail: lo.EmptyableToPtr(cluster.RollbackDetail), Holds: cluster.Holds,
	}
}

func stageView(stage rollout.StageView) api.UpgradeStage {
	return api.UpgradeStage{
		Name: api.StageName(stage.Name), Title: stage.Title, ClusterID: stage.ClusterID, ClusterName: stage.ClusterName, Aborts: stage.Aborts,
		State: api.StageState(stage.State), StateDetail: lo.EmptyableToPtr(stage.StateDetail), SoakEndsAt: stage.SoakEndsAt, WaitsFor: stage.WaitsFor,
		Requests: Each(stage.Requests, func(r rollout.StageRequest) api.StageRequest {
			return api.StageRequest{
				ID: r.ID, PreviewID: lo.EmptyableToPtr(r.PreviewID), Kind: api.Kind(r.Kind), Name: r.Name, State: api.RequestState(r.State), StateDetail: lo.EmptyableToPtr(r.StateDetail),
				PlanDigest: lo.EmptyableToPtr(r.PlanDigest), Risk: lo.EmptyableToPtr(api.Risk(r.Risk)), Changes: Strings(r.Changes), Differences: r.Differences,
			}
		}),
	}
}

func stageFindingView(finding rollout.StageFinding) api.UpgradeFinding {
	return api.UpgradeFinding{
		Code: finding.Code, Severity: api.Severity(finding.Severity), Object: lo.EmptyableToPtr(finding.Object), Message: finding.Message, Remedy: lo.EmptyableToPtr(finding.Remedy),
		ClusterName: finding.ClusterName, Stage: lo.EmptyableToPtr(api.StageName(finding.Stage)), Request: proposalView(finding.ClusterID, finding.Request, "Fix what the preflight of an upgrade found"),
	}
}

// UpgradeEvent names a cluster only where the upgrade has no other, since every team with a part in it may get it.
func UpgradeEvent(view rollout.UpgradeView, only *targets.Cluster) api.EventData {
	data := api.EventData{Upgrade: &api.EventUpgrade{
		ID: view.ID, URL: view.URL, To: view.Spec.To, Rollback: view.Spec.Rollback, State: api.UpgradeState(view.State), StateDetail: lo.EmptyableToPtr(view.StateDetail),
		Requester: api.Principal{ID: view.RequesterID, Name: view.RequesterName},
	}}
	if only != nil {
		data.Cluster = eventCluster(*only)
	}
	return data
}

// parentIDs gives a request's parent as the one or the other.
func parentIDs(id string) (rolloutID, upgradeID *string) {
	if rollout.IsUpgrade(id) {
		return nil, &id
	}
	return lo.EmptyableToPtr(id), nil
}
