package preflight

import (
	"context"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

const controllersSubject = "the Cluster Autoscaler and the load balancer controller"

// controller is one that Fitout does not install, and whose version has to suit the cluster's.
type controller struct {
	Image, Title string
	// FollowsKubernetes says that its minor has to be the cluster's.
	FollowsKubernetes bool
	Limits            []limit
}

// limit says that the versions before one work only up to a version of Kubernetes, or do so with a flag.
type limit struct {
	Before, UpTo kit.Version
	WithFlag     string
}

// installed is a controller as a workload runs it. Its version is empty where the image's tag has none.
type installed struct {
	controller
	workload  *workload.Workload
	container corev1.Container
	version   kit.Version
}

func checkControllers(_ context.Context, u *kind.Upgrade) {
	snapshot, err := u.Workloads()
	if !u.CheckRan("", controllersSubject, err) {
		return
	}
	for _, found := range findControllers(snapshot.Workloads) {
		switch {
		case found.version == "" && !u.Underway: // Under way, it would keep every gate shut.
			u.Skip(found.workload.String(), "the version of the "+found.Title+" "+found.workload.String(), "the tag of its image names none",
				"Check that it suits Kubernetes "+u.To+", or give the image its release's tag.")
		case found.version == "":
		case found.FollowsKubernetes:
			found.follow(u)
		case looksAhead(u):
			found.checkLimits(u)
		}
	}
}

func findControllers(workloads []*workload.Workload) (found []installed) {
	for _, w := range workloads {
		if isScaledToZero(w) || !w.Serves() {
			continue
		}
		for _, container := range w.Sample.Spec.Containers {
			image, _, _ := strings.Cut(container.Image, "@")
			repository, tag, _ := strings.Cut(path.Base(image), ":")
			repository = strings.TrimSuffix(strings.TrimSuffix(repository, "-amd64"), "-arm64")
			if i := slices.IndexFunc(known.Controllers, func(c controller) bool { return c.Image == repository }); i >= 0 {
				found = append(found, installed{known.Controllers[i], w, container, known.Controllers[i].versionIn(tag)})
			}
		}
	}
	return found
}

// versionIn takes no date, build number or chart's version for one.
func (c controller) versionIn(tag string) kit.Version {
	version := kit.Version(tag)
	if !strings.Contains(tag, ".") || version.Minor() == "" || c.FollowsKubernetes && !strings.HasPrefix(string(version.Minor()), "1.") {
		return ""
	}
	return version
}

// follow waits for it in the stage of the add-ons, which is after the control plane on the way up, and before it on the way back.
// A waiver ends the wait, as is needed while the new minor has no release.
func (c installed) follow(u *kind.Upgrade) {
	minor, target := c.version.Minor(), kit.Version(u.To)
	if minor == target || u.Rollback && minor.Before(target) {
		return
	}
	when := "after the control plane has moved"
	if u.Rollback {
		when = "before the control plane goes back"
	}
	finding := plan.Warning("controller_unsupported", c.workload.String(), "The %s %s is for Kubernetes %s, and has to be set to a release of %s %s.",
		c.Title, c.workload, minor, target, when).
		WithRemedy("Change its image %s, and its RBAC if the release notes say so. The upgrade waits for that.", c.where()).Waivable(u.Options.Waivers)
	if slices.ContainsFunc(u.Options.Waivers, func(given plan.Waiver) bool { return given.Matches(finding) }) {
		u.Advise(kind.Offer{}, finding.WithRemedy("Change its image %s. The upgrade does not wait for that.", c.where()))
	} else {
		u.Await(plan.StageAddons, kind.Offer{}, finding)
	}
}

func (c installed) checkLimits(u *kind.Upgrade) {
	i := slices.IndexFunc(c.Limits, func(l limit) bool {
		return c.version.Before(l.Before) && l.UpTo.Before(kit.Version(u.To)) && (l.WithFlag == "" || flagOf(c.container, l.WithFlag) == "true")
	})
	if i >= 0 {
		u.Advise(kind.Offer{}, plan.Blocker("controller_unsupported", c.workload.String(), "The %s %s runs %s, which as it is set up works only up to Kubernetes %s.",
			c.Title, c.workload, c.version, c.Limits[i].UpTo).
			WithRemedy("Upgrade it to %s or later, %s.", c.Limits[len(c.Limits)-1].Before, c.where()).Waivable(u.Options.Waivers))
	}
}

func (c installed) where() string {
	if c.workload.GitOps != "" {
		return "in Git, for " + c.workload.GitOps
	}
	return "with the tool that installed it"
}
