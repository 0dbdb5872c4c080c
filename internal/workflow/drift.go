package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// CheckDrift plans the spec last applied, and keeps the result on the enablement. It writes nothing to the account.
func (s *Service) CheckDrift(ctx context.Context, caller auth.Caller, id string) (EnablementView, error) {
	view, err := s.openEnablement(ctx, caller, id, "check", auth.Requester)
	if err != nil {
		return view, err
	}
	view.Drift, err = s.checkDrift(ctx, caller, view.Enablement, visit{objectID: id})
	return view, err
}

func (s *Service) checkDrift(ctx context.Context, caller auth.Caller, enablement store.Enablement, as visit) (*store.Drift, error) {
	if enablement.State != store.EnablementActive {
		return nil, Refuse(Conflict, "The enablement is %s. Only one whose last run succeeded can be checked for drift.", enablement.State)
	}
	site, err := s.loadSite(ctx, enablement.ID, as)
	if err != nil {
		return nil, err
	}
	applied, err := s.queries.GetLastPlan(ctx, enablement.ID)
	if err != nil {
		return nil, fmt.Errorf("reading the plan that was applied: %w", err)
	}
	drift := site.drift(ctx, enablement, applied)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := s.notePresence(ctx, site.cluster, site.presence); err != nil {
		return nil, err
	}
	return drift, s.inTxn(ctx, caller, func(t *txn) error { return t.saveDrift(ctx, site.cluster, enablement, drift) })
}

// drift is unknown also where it could look at less than the plan that was applied could.
func (s *site) drift(ctx context.Context, enablement store.Enablement, applied plan.Plan) *store.Drift {
	ctx, cancel := withLookTimeout(ctx)
	defer cancel()
	s.brief.Pins = s.brief.LastPins // A newer version on offer is no drift.
	drift := &store.Drift{State: store.InSync, CheckedAt: time.Now()}
	found, _, err := s.plan(ctx, enablement.Spec)
	if err != nil {
		found = plan.Blocked(lookFailed(ctx, err))
	}
	drift.Steps, drift.Findings = found.Changes(), found.Findings
	if _, blocked := plan.FirstBlocker(found.Findings); len(drift.Steps) > 0 || found.ChangesOutputs() {
		drift.State = store.Drifted
	} else if blocked || found.SkipsMoreThan(applied) {
		drift.State = store.DriftUnknown
	}
	return drift
}

// saveDrift tells of drift once, however many checks find it or fail in between, and once more when it has gone.
func (t *txn) saveDrift(ctx context.Context, cluster store.Cluster, checked store.Enablement, drift *store.Drift) error {
	if _, err := t.LockCluster(ctx, cluster.ID); err != nil {
		return fmt.Errorf("locking the cluster: %w", err)
	}
	enablement, err := t.GetEnablement(ctx, checked.ID)
	if err != nil {
		return fmt.Errorf("reading the enablement: %w", err)
	} else if !enablement.UpdatedAt.Equal(checked.UpdatedAt) {
		return Refuse(Conflict, "A run changed the enablement during the check. Check again.")
	}
	before := cmp.Or(enablement.Drift, &store.Drift{State: store.InSync})
	if before.CheckedAt.After(drift.CheckedAt) {
		*drift = *before
		return nil
	}
	var news api.EventType
	switch {
	case drift.State == store.Drifted && before.Since == nil:
		news, drift.Since = api.EventTypeEnablementDrifted, &drift.CheckedAt
	case drift.State != store.InSync:
		drift.Since = before.Since
	case before.Since != nil:
		news = api.EventTypeEnablementInSync
	}
	if err := t.SaveDrift(ctx, enablement.ID, drift); err != nil {
		return fmt.Errorf("storing the check: %w", err)
	}
	if t.actor.ID == auth.System.ID && drift.State == before.State {
		return nil // A scheduled check with nothing new would only bury the history.
	}
	changes := plan.Summarise(drift.Steps)
	details := audit.Details{"enablement": enablement.ID, "drift": string(drift.State), "changes": strings.Join(changes, ", ")}
	if err := t.audit(ctx, "enablement.checked", enablementSubject(enablement), details); err != nil || news == "" {
		return err
	}
	return t.publish(ctx, news, audience{teams: []string{enablement.Team, enablement.Holder}, clusterIDs: []string{cluster.ID}}, func(data *api.EventData) error {
		data.Cluster, data.Enablement = EventCluster(cluster), &api.EventEnablement{
			ID: enablement.ID, URL: t.service.config.BaseURL + "/enablements/" + enablement.ID, Kind: api.Kind(enablement.Kind), Name: enablement.Name,
			Changes: append([]string{}, changes...),
		}
		return nil
	})
}

// RepairOf is the request that fixes an enablement's drift, or nil if it shows none.
func RepairOf(enablement store.Enablement) *plan.Proposal {
	if enablement.Drift == nil || enablement.Drift.State != store.Drifted {
		return nil
	}
	found := func(code string) bool {
		return slices.ContainsFunc(enablement.Drift.Findings, func(finding plan.Finding) bool { return finding.Code == code })
	}
	// A resource that has lost its ownership tags looks like a stranger's.
	repair := &plan.Proposal{Kind: enablement.Kind, Name: enablement.Name, Adopt: found("name_taken") || found("identity_taken"), Spec: enablement.Spec}
	// An edit in the cluster makes the field the editor's.
	var fields map[string]json.RawMessage
	if found("field_conflict") && json.Unmarshal(repair.Spec, &fields) == nil {
		fields["force_conflicts"] = json.RawMessage("true")
		repair.Spec, _ = json.Marshal(fields) // They were decoded from JSON.
	}
	return repair
}
