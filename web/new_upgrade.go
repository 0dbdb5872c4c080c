package web

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/validate"
	"github.com/fitout-eks/fitout/web/form"
)

const upgradeSchema input.Schema = "NewUpgrade"

// upgradeDraft is an upgrade that is being written.
type upgradeDraft struct {
	// cluster is nil where a selector chooses several.
	cluster *targets.Cluster
	form    *form.Form
	// check is set once the preflight has run.
	check *fleet.UpgradeCheck
	// automatic names the rules that could approve it without a person.
	automatic []string
}

func (d upgradeDraft) title() string {
	if d.cluster == nil {
		return "Upgrade many clusters"
	}
	return "Upgrade " + d.cluster.Name
}

// draftUpgrade gives a blank form, for a cluster, or with no reference to one for many.
func (s *server) draftUpgrade(ctx context.Context, reference string) (d upgradeDraft, err error) {
	d.form = form.Of(upgradeSchema).Without("cluster", "preview")
	d.form.Field("to").Description = "The next minor version. With a rollback, the one before."
	d.form.Field("reason").Control = form.LongText
	d.form.Field("adopt").Default, d.form.Field("rollback").Default = "false", "false"
	if reference == "" {
		describeSelection(d.form)
	} else {
		cluster, err := s.services.Fleet.ClusterForRequest(ctx, callerOf(ctx), reference)
		if err != nil {
			return d, err
		} else if !cluster.MayAssess(callerOf(ctx)) {
			return d, problem.New(problem.Forbidden, "Only the requesters of the team %s may upgrade its cluster.", cluster.Team)
		}
		d.cluster, d.form = &cluster, d.form.Without("selector", "waves", "concurrency")
	}
	d.automatic, err = s.services.Requests.MayApproveAny(ctx, callerOf(ctx))
	return d, err
}

// showEarlierUpgrade starts from what another upgrade had, but for its waves.
func (s *server) showEarlierUpgrade(w http.ResponseWriter, r *http.Request) error {
	earlier, err := s.services.Upgrades.Get(r.Context(), callerOf(r.Context()), r.Form.Get("from"))
	if err != nil {
		return err
	}
	var cluster string
	if earlier.Spec.Selector == nil && len(earlier.Clusters) == 1 {
		cluster = earlier.Clusters[0].ID
	}
	d, err := s.draftUpgrade(r.Context(), cluster)
	if err != nil {
		return err
	}
	// The fields of both have the names of the API's.
	d.form.Show(lo.Assign(asParsed(earlier.Spec).(map[string]any), asParsed(earlier.Spec.Options).(map[string]any)))
	return s.render(w, r, http.StatusOK, d.title(), newUpgradePage(d))
}

// showNewUpgrade starts from a cluster, from those of a Kubernetes version, or from many. With none of them, it asks which.
func (s *server) showNewUpgrade(w http.ResponseWriter, r *http.Request) error {
	if r.Form.Has("from") {
		return s.showEarlierUpgrade(w, r)
	}
	d, err := s.draftUpgrade(r.Context(), r.Form.Get("cluster"))
	if err != nil {
		return err
	}
	if d.cluster != nil {
		goesBack := r.Form.Get("rollback") == form.On
		d.form.Fill(url.Values{
			"to": {eks.MinorAfter(d.cluster.KubernetesVersion, lo.Ternary(goesBack, -1, 1))}, "rollback": {lo.Ternary(goesBack, "true", "")},
		})
		return s.render(w, r, http.StatusOK, d.title(), newUpgradePage(d))
	}
	clusters, err := s.visibleClusters(r.Context())
	if err != nil {
		return err
	}
	clusters = lo.Filter(clusters, func(cluster targets.Cluster, _ int) bool { return mayUpgrade(callerOf(r.Context()), cluster) })
	if !r.Form.Has("kubernetes") {
		return s.render(w, r, http.StatusOK, "New upgrade", chooseUpgradePage(clusters))
	}
	from := r.Form.Get("kubernetes")
	names := lo.FilterMap(clusters, func(cluster targets.Cluster, _ int) (string, bool) {
		return cluster.Name, from != "" && cluster.KubernetesVersion == from
	})
	d.form.Fill(url.Values{"to": {eks.MinorAfter(from, 1)}, "selector.names": {strings.Join(lo.Uniq(names), "\n")}})
	return s.render(w, r, http.StatusOK, d.title(), newUpgradePage(d))
}

// submitNewUpgrade answers a preflight with the form again. To send that again does no harm.
func (s *server) submitNewUpgrade(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	d, err := s.draftUpgrade(ctx, r.PostForm.Get("cluster"))
	if err != nil {
		return err
	}
	body, errs := d.form.Fill(r.PostForm).Body()
	if body["preview"] = r.PostForm.Get("do") == "preview"; d.cluster != nil {
		body["cluster"] = d.cluster.ID
	}
	params, failure := decodeValid[api.NewUpgrade](body, errs, func(body any) input.Errors { return validate.Body(upgradeSchema, body) })
	if failure == nil && d.cluster != nil && r.PostForm.Get("do") == "check" {
		question := fleet.UpgradeQuestion{To: params.To, Rollback: lo.FromPtr(params.Rollback), Images: params.Images}
		check, err := s.services.Fleet.CheckUpgrade(ctx, callerOf(ctx), d.cluster.ID, question)
		if failure = err; err == nil {
			d.check = &check
			return s.render(w, r, http.StatusOK, d.title(), newUpgradePage(d))
		}
	} else if failure == nil {
		made, err := s.services.Upgrades.Create(ctx, callerOf(ctx), apiview.NewUpgrade(params))
		if failure = err; err == nil {
			return redirect(w, r, upgradePath(made.ID))
		}
	}
	status, err := s.showInForm(r, d.form, failure)
	if err != nil {
		return err
	}
	return s.render(w, r, status, d.title(), newUpgradePage(d))
}
