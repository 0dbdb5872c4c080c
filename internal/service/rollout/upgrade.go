package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Upgrades is what people do with upgrades. The Service moves them on, as it does any parent.
type Upgrades struct{ *Service }

// Upgrades shares the service's parts.
func (s *Service) Upgrades() *Upgrades { return &Upgrades{s} }

// IsUpgrade tells whether a request's parent is one.
func IsUpgrade(parentID string) bool { return store.ParentNoun(parentID) == upgradeNoun }

// Get reads an upgrade by its id.
func (u *Upgrades) Get(ctx context.Context, caller auth.Caller, id string) (UpgradeView, error) {
	return u.open(ctx, caller, id, "read")
}

func (u *Upgrades) open(ctx context.Context, caller auth.Caller, id, verb string) (UpgradeView, error) {
	snapshot, err := u.Snapshot(ctx, id)
	if err != nil {
		return UpgradeView{}, err
	}
	return u.authorize(ctx, caller, snapshot, verb)
}

// Snapshot reads an upgrade for ViewOf.
func (u *Upgrades) Snapshot(ctx context.Context, id string) (Snapshot, error) {
	snapshot, err := u.snapshot(ctx, upgradeNoun, id, func(q *store.Queries, snapshot *Snapshot) error {
		outlines, err := q.ListTrackOutlines(ctx, id)
		if err != nil {
			return fmt.Errorf("reading the upgrade's outlines: %w", err)
		}
		rows, err := q.ListMemberFindings(ctx, id)
		if err != nil {
			return fmt.Errorf("reading the upgrade's findings: %w", err)
		}
		snapshot.outlines = lo.SliceToMap(outlines, func(row store.ListTrackOutlinesRow) (string, store.Outline) {
			return row.ClusterID, lo.FromPtr(row.Outline)
		})
		snapshot.findings = map[string][]plan.Finding{}
		for _, row := range rows {
			var findings []plan.Finding
			if err := json.Unmarshal(row.Findings, &findings); err != nil {
				return fmt.Errorf("reading the findings of %s: %w", row.ID, err)
			}
			snapshot.findings[row.ID] = findings
		}
		return nil
	})
	if err == nil && slices.Contains(mayAwaitApproval, snapshot.row.State) {
		snapshot.approvers, err = u.requests.Approvers(ctx)
	}
	return snapshot, err
}

var mayAwaitApproval = []store.RolloutState{store.RolloutAwaitingApproval, store.RolloutHalted, store.RolloutPaused}

// ViewOf is Get from a snapshot.
func (u *Upgrades) ViewOf(ctx context.Context, caller auth.Caller, snapshot Snapshot) (UpgradeView, error) {
	return u.authorize(ctx, caller, snapshot, "read")
}

func (u *Upgrades) authorize(ctx context.Context, caller auth.Caller, snapshot Snapshot, verb string) (UpgradeView, error) {
	view := u.upgradeView(caller, snapshot)
	if len(view.Clusters) == 0 {
		return UpgradeView{}, u.denyAnothers(ctx, caller, verb, view.ID)
	}
	view.addStages(caller)
	return view, nil
}

// UpgradeFilter narrows List. An empty field passes everything.
type UpgradeFilter struct{ State, Cluster string }

// List gives the newest first, without their stages, findings and requirements.
func (u *Upgrades) List(ctx context.Context, caller auth.Caller, filter UpgradeFilter, paging state.Paging) (state.Page[UpgradeView], error) {
	clusterID, err := u.targets.FilterID(ctx, caller, filter.Cluster)
	if err != nil {
		return state.Page[UpgradeView]{}, err
	}
	return state.ListPage(paging, filter, func(view UpgradeView) int64 { return view.snapshot.row.Seq }, func(after int64, limit int32) (views []UpgradeView, _ error) {
		rows, err := u.db.Queries.ListUpgrades(ctx, store.ListUpgradesParams{
			After: after, RowLimit: limit, Teams: state.VisibleTeams(caller), State: filter.State, ClusterID: clusterID,
		})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			snapshot, err := readMembers(ctx, u.db.Queries, row, "")
			if err != nil {
				return nil, err
			}
			views = append(views, u.upgradeView(caller, snapshot))
		}
		return views, nil
	})
}

// Inbox lists the upgrades that the caller could approve now, the oldest first.
func (u *Upgrades) Inbox(ctx context.Context, caller auth.Caller) (inbox []UpgradeView, _ error) {
	if !caller.Highest().Role.Includes(auth.Approver) {
		return nil, nil
	}
	for _, in := range mayAwaitApproval {
		waiting, err := state.ListAll(ctx, caller, u.List, UpgradeFilter{State: string(in)})
		if err != nil {
			return nil, err
		}
		for _, listed := range waiting {
			view, err := u.Get(ctx, caller, listed.ID)
			if err != nil {
				return nil, err
			} else if view.WhyNotApprove(caller) == nil {
				inbox = append(inbox, view)
			}
		}
	}
	slices.SortFunc(inbox, func(a, b UpgradeView) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return inbox, nil
}

// Approve counts towards each plan that the caller could approve singly, so every cluster's rules hold. It approves none unless the digest is current.
func (u *Upgrades) Approve(ctx context.Context, caller auth.Caller, id, digest, comment string) (UpgradeView, error) {
	view, err := u.open(ctx, caller, id, "approve")
	if err != nil {
		return view, err
	}
	if refusal := view.WhyNotApprove(caller); refusal != nil {
		return view, u.refuseApproval(ctx, caller, id, refusal)
	} else if digest != view.Digest {
		return view, problem.New(problem.PlanChanged, "The upgrade now has other plans than those with that digest, so nothing was approved. Read it again.")
	}
	result, err := u.approveEach(ctx, caller, view.approvable(caller), comment)
	if err != nil {
		return view, u.refuseApproval(ctx, caller, id, err)
	}
	// The other previews get it too, which stands in for an approval that has lapsed, and counts for an abort.
	if _, err := u.approveEach(ctx, caller, lo.Reject(view.previewsFor(caller), func(preview Member, _ int) bool {
		return slices.Contains(result.Approved, preview.ID)
	}), comment); err != nil && !problem.Is(err) {
		return view, err
	}
	return u.editAndGet(ctx, caller, id, func(r *transaction) error {
		r.Resumes = r.State == store.RolloutHalted
		return r.audit(ctx, "approved", audit.Details{"digest": digest, "approved": strconv.Itoa(len(result.Approved)), "refused": strconv.Itoa(len(result.Refused)), "comment": comment})
	})
}

func (u *Upgrades) refuseApproval(ctx context.Context, caller auth.Caller, id string, err error) error {
	if refusal, refused := errors.AsType[*problem.Error](err); refused && problem.Is(err, problem.SelfApproval, problem.Forbidden) {
		return u.db.Deny(ctx, caller, "approve", state.Object{Name: "upgrade " + id}, refusal.Message, refusal)
	}
	return err
}

// Reject ends an upgrade that has not started. An approver for any of its clusters may, since it could not start without them.
func (u *Upgrades) Reject(ctx context.Context, caller auth.Caller, id, comment string) (UpgradeView, error) {
	view, err := u.open(ctx, caller, id, "reject")
	if err != nil {
		return view, err
	} else if !view.parts.anyAllows(caller, auth.Approver) {
		return view, u.deny(ctx, caller, "reject", id, "the role approver for one of its clusters")
	}
	return u.editAndGet(ctx, caller, id, func(r *transaction) error {
		if !slices.Contains(rejectable, r.State) {
			return r.wrongState("rejected")
		}
		return r.enterState(ctx, store.RolloutCancelled, request.DoneBy("rejected", caller, comment), audit.Details{"comment": comment, "rejected": "true"})
	})
}

var rejectable = []store.RolloutState{store.RolloutAwaitingApproval, store.RolloutBlocked}

// Act does an action to an upgrade. skipCheck lets a retry go on past the gate that has halted it.
func (u *Upgrades) Act(ctx context.Context, caller auth.Caller, id string, action Action, comment string, skipCheck bool) (UpgradeView, error) {
	view, err := u.open(ctx, caller, id, action.verb)
	if err != nil {
		return view, err
	} else if !view.parts.mayAct(caller, action) {
		return view, u.deny(ctx, caller, action.verb, id, "the role requester for its clusters")
	}
	return u.editAndGet(ctx, caller, id, func(r *transaction) error {
		if err := r.lockAll(ctx); err != nil {
			return err
		}
		return r.act(ctx, action, comment, skipCheck)
	})
}

func (u *Upgrades) editAndGet(ctx context.Context, caller auth.Caller, id string, work func(*transaction) error) (UpgradeView, error) {
	if err := u.edit(ctx, caller, id, work); err != nil {
		return UpgradeView{}, err
	}
	return u.advanceAndGet(ctx, caller, id)
}

// advanceAndGet has the answer show what has followed. A sweep would do it a moment later.
func (u *Upgrades) advanceAndGet(ctx context.Context, caller auth.Caller, id string) (UpgradeView, error) {
	if err := u.advance(ctx, id); err != nil {
		return UpgradeView{}, fmt.Errorf("advancing the upgrade: %w", err)
	}
	return u.Get(ctx, caller, id)
}

func (r *transaction) soakTime() (time.Duration, error) {
	return waves.Rollout{Soak: r.Upgrade.Soak}.SoakTime()
}
