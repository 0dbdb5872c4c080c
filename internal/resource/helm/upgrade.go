package helm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	status "helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// As many as the helm command keeps.
const maxHistory = 10

// upgrade is one observation of a release that is Fitout's, is being adopted, or does not exist yet.
//
// Its writes open a pending revision, apply and prune objects, tidy the history, and last of all mark the revision
// deployed. Wherever they stop, the next observation finds that revision, and asks for the rest of the same writes.
type upgrade struct {
	Release
	claim     plan.Claim
	wanted    *target
	revisions history
	seen      *plan.Observation
}

func (u upgrade) observe(ctx context.Context) error {
	seen := u.seen
	seen.Have, seen.Want = plan.Fields{}, u.wanted.summary(u.claim.Owner)
	if i := u.revisions.lastComplete(); i >= 0 {
		seen.Have = summaryOf(u.revisions[i], u.claim.Owner)
		seen.Have["revision"] = strconv.Itoa(u.revisions[i].Version)
		seen.Want["revision"] = seen.Have["revision"]
	}
	isRecorded, err := u.reuseLastRevision()
	if err != nil {
		return err
	}
	objects, err := u.compareObjects(ctx)
	if err != nil {
		return err
	}
	known, err := u.objectsIn(u.revisions)
	if err != nil {
		return err
	}
	surplus, err := u.planDeletion(ctx, slices.DeleteFunc(known, func(o object) bool { return hasID(u.wanted.objects, o.id) }), u.claim.Owner)
	if err != nil {
		return err
	}
	maps.Copy(seen.Have, surplus.have)
	seen.Findings = append(seen.Findings, surplus.findings...)
	if u.adopts() {
		// Only a revision of Fitout's own carries its ownership labels.
		seen.Findings, isRecorded = append(seen.Findings, u.checkAdoption(surplus)...), false
	}

	isDeployed := isRecorded && u.revisions.last().Info.Status == status.StatusDeployed
	if isDeployed && maps.Equal(seen.Have, seen.Want) {
		return u.observeReadiness(ctx, seen, objects.live)
	}
	if manager := gitOpsManagerOf(objects.live); manager != "" {
		seen.Findings = append(seen.Findings, u.gitOpsBlocker(manager))
		return nil
	}
	if _, blocked := plan.FirstBlocker(seen.Findings); blocked {
		return nil
	}

	revision, earlier, err := u.openRevision(isRecorded)
	if err != nil {
		return err
	}
	// The revision shows as a change until the last write is made, even once every object is as wanted.
	seen.Want["revision"] = strconv.Itoa(revision.Version)
	seen.Writes = slices.Concat(seen.Writes, objects.writes, surplus.writes)
	seen.Wait.Reason = cmp.Or(objects.waiting, surplus.waiting)
	if seen.Wait.Reason == "" {
		seen.Writes = append(seen.Writes, u.closeRevision(revision, earlier)...)
	}
	return nil
}

// reuseLastRevision tells whether the last revision records the target. If so, its objects stand for the fresh ones,
// so that what the chart generated for one object goes on matching the others.
func (u upgrade) reuseLastRevision() (bool, error) {
	if len(u.revisions) == 0 || !maps.Equal(summaryOf(u.revisions.last(), u.claim.Owner), u.wanted.summary(u.claim.Owner)) {
		return false, nil
	}
	recorded, err := u.parseRevision(u.revisions.last())
	if err != nil || !u.wanted.isRenderedAs(recorded, u.claim.Owner) {
		return false, err
	}
	u.wanted.objects = recorded
	return true, nil
}

// openRevision resumes an unfinished revision of the target, or else asks for a new one.
func (u upgrade) openRevision(isRecorded bool) (revision *release.Release, earlier history, err error) {
	if isRecorded {
		if last := u.revisions.last(); last.Info.Status.IsPending() || last.Info.Status == status.StatusFailed {
			return last, u.revisions[:len(u.revisions)-1], nil
		}
	}
	text, err := joinObjects(u.wanted.objects)
	if err != nil {
		return nil, nil, err
	}
	now, metadata := time.Now(), u.wanted.chart.Metadata
	if metadata.Annotations == nil {
		metadata.Annotations = map[string]string{}
	}
	metadata.Annotations[digestAnnotation] = u.wanted.digest
	revision = &release.Release{
		Name: u.Name, Namespace: u.Namespace, Version: 1, Chart: u.wanted.chart, Config: u.wanted.values, Manifest: text,
		Labels: manifest.Labels(u.claim.Owner), ApplyMethod: string(release.ApplyMethodServerSideApply),
		Info: &release.Info{FirstDeployed: now, LastDeployed: now, Status: status.StatusPendingInstall, Description: "Being applied by Fitout"},
	}
	if len(u.revisions) > 0 {
		last := u.revisions.last()
		revision.Version, revision.Info.FirstDeployed, revision.Info.Status = last.Version+1, last.Info.FirstDeployed, status.StatusPendingUpgrade
	}
	u.seen.Writes = append(u.seen.Writes, u.createRevision(revision))
	return revision, u.revisions, nil
}

func (u upgrade) closeRevision(revision *release.Release, earlier history) []plan.Write {
	var writes []plan.Write
	surplus := len(earlier) + 1 - maxHistory
	for i, old := range earlier {
		switch state := old.Info.Status; {
		case surplus > 0 && i != earlier.lastComplete():
			writes, surplus = append(writes, u.deleteRevision(old)), surplus-1
		case state == status.StatusDeployed:
			writes = append(writes, u.setStatus(old, status.StatusSuperseded, old.Info.Description))
		case state.IsPending() || state == status.StatusUninstalling:
			writes = append(writes, u.setStatus(old, status.StatusFailed, "Left "+state.String()))
		}
	}
	return append(writes, u.setStatus(revision, status.StatusDeployed, "Applied by Fitout"))
}
