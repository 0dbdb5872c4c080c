package web

import (
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/web/form"
)

// clusterFields is what the forms of a cluster send.
type clusterFields struct {
	Name, Region, Environment, Team string
	RoleARN                         string  `json:"role_arn"`
	ReadRoleARN                     string  `json:"read_role_arn"`
	ExternalID                      *string `json:"external_id"`
	ProxyURL                        *string `json:"proxy_url"`
	Labels                          map[string]string
}

const environmentHint = "Such as `dev` or `prod`. Rules and change windows go by it."

func registrationForm() *form.Form {
	f := form.Of("NewCluster").Without("grants")
	f.Field("region").Description = "Such as `us-west-2`."
	f.Field("environment").Description = environmentHint
	f.Field("team").Description = "The team that owns the cluster."
	return f
}

func (s *server) showClusterRegistration(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, http.StatusOK, "Register a cluster", registrationPage(registrationForm()))
}

func (s *server) registerCluster(w http.ResponseWriter, r *http.Request) error {
	var cluster targets.Cluster
	body := clusterFields{ExternalID: new(""), ProxyURL: new("")}
	sent := registrationForm().Fill(r.PostForm)
	err := sent.Decode(&body)
	if err == nil {
		cluster, err = s.services.Fleet.RegisterCluster(r.Context(), callerOf(r.Context()), fleet.NewCluster{
			Name: body.Name, Region: body.Region, Environment: body.Environment, Team: body.Team,
			Access: fleet.Access{RoleARN: body.RoleARN, ReadRoleARN: body.ReadRoleARN, ExternalID: *body.ExternalID}, ProxyURL: *body.ProxyURL, Labels: body.Labels,
		})
	}
	if err == nil {
		return redirect(w, r, "/clusters/"+cluster.ID)
	}
	status, err := s.showInForm(r, sent, err)
	if err != nil {
		return err
	}
	return s.render(w, r, status, "Register a cluster", registrationPage(sent))
}

// clusterSettings are the two forms of a cluster's settings page.
type clusterSettings struct {
	cluster         targets.Cluster
	settings, grant *form.Form
	// version is the cluster's, when the form of its settings was opened.
	version int64
}

func (s *server) openClusterSettings(r *http.Request) (clusterSettings, error) {
	cluster, err := s.services.Fleet.GetCluster(r.Context(), callerOf(r.Context()), r.PathValue("id"))
	if err != nil {
		return clusterSettings{}, err
	}
	shown, labels := map[string]any{"environment": cluster.Environment, "team": cluster.Team, "role_arn": cluster.RoleARN, "read_role_arn": cluster.ReadRoleARN}, map[string]any{}
	for key, value := range cluster.Labels {
		labels[key], shown["labels"] = value, labels
	}
	page := clusterSettings{cluster: cluster, settings: form.Of("ClusterUpdate").Without("grants").Show(shown), grant: form.Of("ClusterGrant")}
	page.version = versionIn(r.PostForm, cluster.Version)
	page.settings.Field("team").Description, page.settings.Field("team").Required = "Another team takes over the cluster with its enablements and its history.", true
	for _, name := range []string{"role_arn", "read_role_arn"} {
		page.settings.Field(name).Empty = false // A blank clears it anyway.
	}
	page.settings.Field("environment").Description, page.settings.Field("environment").Required = environmentHint, true
	// These two are secret, so they start blank, and a blank keeps them.
	for name, stored := range map[string]bool{"external_id": cluster.HasExternalID, "proxy_url": cluster.ProxyURL != ""} {
		if secret := page.settings.Field(name); stored {
			secret.TakesEmpty, secret.Default = true, "keep the one that is stored"
		}
	}
	page.settings.Field("team").Scope = "owning-"
	page.grant.Field("team").Description = "Its requesters may ask, and the team " + cluster.Team + " approves, unless a rule says otherwise."
	return page, nil
}

func (s *server) showClusterSettings(w http.ResponseWriter, r *http.Request) error {
	page, err := s.openClusterSettings(r)
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "Settings of "+page.cluster.Name, clusterSettingsPage(page))
}

// refuseSettings shows the page again, with an error in the form that was sent.
func (s *server) refuseSettings(w http.ResponseWriter, r *http.Request, page clusterSettings, sent *form.Form, err error) error {
	status, err := s.showInForm(r, sent, err)
	if err != nil {
		return err
	}
	return s.render(w, r, status, "Settings of "+page.cluster.Name, clusterSettingsPage(page))
}

func (s *server) updateCluster(w http.ResponseWriter, r *http.Request) error {
	page, err := s.openClusterSettings(r)
	if err != nil {
		return err
	}
	body := clusterFields{Labels: map[string]string{}}
	if err = page.settings.Fill(r.PostForm).Decode(&body); err == nil {
		update := fleet.ClusterUpdate{
			Version: page.version, Environment: &body.Environment, Team: &body.Team, ExternalID: body.ExternalID, ProxyURL: body.ProxyURL, Labels: body.Labels,
		}
		// A cluster that cannot be reached just now can still get other labels.
		if body.RoleARN != page.cluster.RoleARN || body.ReadRoleARN != page.cluster.ReadRoleARN {
			update.RoleARN, update.ReadRoleARN = &body.RoleARN, &body.ReadRoleARN
		}
		_, err = s.services.Fleet.UpdateCluster(r.Context(), callerOf(r.Context()), page.cluster.ID, update)
	}
	if err != nil {
		return s.refuseSettings(w, r, page, page.settings, err)
	}
	return redirect(w, r, "/clusters/"+page.cluster.ID)
}

// grantKey names a grant by what it gives, since its place in the list may have changed while a page was open.
func grantKey(grant store.Grant) string {
	return grant.Team + ":" + strings.Join(grant.Kinds, ",") + ":" + strings.Join(grant.Namespaces, ",")
}

func (s *server) addGrant(w http.ResponseWriter, r *http.Request) error {
	page, err := s.openClusterSettings(r)
	if err != nil {
		return err
	}
	var grant store.Grant
	if err = page.grant.Fill(r.PostForm).Decode(&grant); err != nil {
		return s.refuseSettings(w, r, page, page.grant, err)
	}
	err = s.services.Fleet.AddGrant(r.Context(), callerOf(r.Context()), page.cluster.ID, grant)
	if errs, invalid := errors.AsType[input.Errors](err); invalid {
		for i := range errs { // The form is one of the list's items.
			errs[i].Pointer = "/" + path.Base(errs[i].Pointer)
		}
	}
	if err != nil {
		return s.refuseSettings(w, r, page, page.grant, err)
	}
	return redirect(w, r, "/admin/clusters/"+page.cluster.ID+"#grants")
}

func (s *server) removeGrant(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	cluster, err := s.services.Fleet.GetCluster(ctx, callerOf(ctx), r.PathValue("id"))
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(cluster.Grants, func(grant store.Grant) bool { return grantKey(grant) == r.PostForm.Get("grant") }); i >= 0 {
		if err := s.services.Fleet.RemoveGrant(ctx, callerOf(ctx), cluster.ID, cluster.Grants[i]); err != nil {
			return err
		}
	}
	return redirect(w, r, "/admin/clusters/"+cluster.ID+"#grants")
}

func (s *server) unregisterCluster(w http.ResponseWriter, r *http.Request) error {
	if _, err := s.services.Fleet.UnregisterCluster(r.Context(), callerOf(r.Context()), r.PathValue("id")); err != nil {
		return err
	}
	return redirect(w, r, "/admin")
}
