package preflight

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

const (
	// A record has up to 1 MiB, and unpacks to some ten times that. One is unpacked at a time.
	recordsPerPage = 10
	maxRecordBytes = 32 << 20
)

// storedRelease is all that is kept of a release's deployed revision.
type storedRelease struct {
	revision   int
	unreadable bool
	// removed names its objects in APIs that the target does not serve.
	removed []string
}

// releaseScan has the releases by their namespace and name.
type releaseScan struct {
	gone     []removedAPI
	releases map[string]storedRelease
}

// checkReleases gives the namespace and name of each release that it reports. Helm cannot upgrade a release once the cluster lacks an API of its manifest.
func checkReleases(ctx context.Context, u *kind.Upgrade) (reported []string) {
	client, err := u.Kube.Clientset(ctx)
	if !u.CheckRan("", "Helm's releases", err) {
		return nil
	}
	scan := releaseScan{gone: goneIn(u.To), releases: map[string]storedRelease{}}
	if err := scan.readSecrets(ctx, client, metav1.NamespaceAll); apierrors.IsForbidden(err) {
		unread := "Helm's releases"
		if scan.readSecrets(ctx, client, metav1.NamespaceSystem) == nil {
			unread += " outside " + metav1.NamespaceSystem
		}
		u.Skip("", unread+" for removed APIs", "Helm keeps them in Secrets, which Fitout may not list",
			"Apply deploy/rbac/opt-in/helm-releases.yaml, which lets Fitout read every Secret. Or check the releases yourself, as with `helm mapkubeapis --dry-run`.")
	} else {
		u.CheckRan("", "Helm's releases", err)
	}
	u.CheckRan("", "Helm's releases in ConfigMaps", scan.readConfigMaps(ctx, client))
	for _, name := range slices.Sorted(maps.Keys(scan.releases)) {
		switch release := scan.releases[name]; {
		case release.unreadable:
			u.Skip(name, "the Helm release "+name, "its record is damaged, or too large", "Look through `helm get manifest` for removed APIs.")
		case len(release.removed) > 0:
			reported = append(reported, name)
			u.Advise(kind.Offer{}, release.finding(name, u.To).Waivable(u.Options.Waivers))
		}
	}
	return reported
}

func (r storedRelease) finding(name, target string) plan.Finding {
	namespace, release, _ := strings.Cut(name, "/")
	return plan.Blocker("removed_api_in_release", name, "Helm could not upgrade the release %s on Kubernetes %s, since its revision %d has %s.",
		name, target, r.revision, english.Some(r.removed)).
		WithRemedy("Upgrade it first, to a chart with the newer APIs. Where the cluster lacks an old one already, "+
			"rewrite the record with `helm mapkubeapis --namespace %s %s`.", namespace, release)
}

func deployed(options metav1.ListOptions) metav1.ListOptions {
	options.LabelSelector, options.Limit = "owner=helm,status=deployed", recordsPerPage
	return options
}

func (s releaseScan) readSecrets(ctx context.Context, client kubernetes.Interface, namespace string) error {
	return kube.EachPage(ctx, "Secrets of Helm", func(ctx context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
		return client.CoreV1().Secrets(namespace).List(ctx, deployed(options))
	}, func(page *corev1.SecretList) {
		for _, record := range page.Items {
			s.add(record.ObjectMeta, bytes.NewReader(record.Data["release"]))
		}
	})
}

func (s releaseScan) readConfigMaps(ctx context.Context, client kubernetes.Interface) error {
	return kube.EachPage(ctx, "ConfigMaps of Helm", func(ctx context.Context, options metav1.ListOptions) (*corev1.ConfigMapList, error) {
		return client.CoreV1().ConfigMaps(metav1.NamespaceAll).List(ctx, deployed(options))
	}, func(page *corev1.ConfigMapList) {
		for _, record := range page.Items {
			s.add(record.ObjectMeta, strings.NewReader(record.Data["release"]))
		}
	})
}

// add keeps a release's newest revision, since an interrupted upgrade can leave two that are marked as deployed.
func (s releaseScan) add(record metav1.ObjectMeta, data io.Reader) {
	name := record.Namespace + "/" + record.Labels["name"]
	revision, _ := strconv.Atoi(record.Labels["version"])
	if other, has := s.releases[name]; has && other.revision > revision {
		return
	}
	manifest, unpacked := manifestIn(data)
	removed, parsed := removedIn(manifest, s.gone)
	s.releases[name] = storedRelease{revision: revision, removed: removed, unreadable: !unpacked || !parsed && len(removed) == 0}
}

// manifestIn unpacks a record as Helm does, but within a limit, and without the chart and the values. It gives no error, which could quote them.
func manifestIn(record io.Reader) (_ string, ok bool) {
	decoded := bufio.NewReader(base64.NewDecoder(base64.StdEncoding, record))
	var text io.Reader = decoded
	if start, _ := decoded.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) {
		var err error
		if text, err = gzip.NewReader(decoded); err != nil {
			return "", false
		}
	}
	var release struct{ Manifest string }
	err := json.NewDecoder(io.LimitReader(text, maxRecordBytes)).Decode(&release)
	return release.Manifest, err == nil
}

// manifestObject is as much of an object, or of a list, as tells its API.
type manifestObject struct {
	APIVersion, Kind string
	Metadata         struct{ Name string }
	Items            []manifestObject
}

var (
	documentStart = regexp.MustCompile(`(?m)^---`)
	objectName    = regexp.MustCompile(`^[\w.:-]{1,253}$`)
)

// removedIn parses only the documents that mention one of the APIs.
func removedIn(manifest string, gone []removedAPI) (removed []string, parsed bool) {
	mentions := func(text string) bool {
		return slices.ContainsFunc(gone, func(api removedAPI) bool { return strings.Contains(text, api.Version) })
	}
	if !mentions(manifest) {
		return nil, true
	}
	parsed = true
	for _, document := range lo.Filter(documentStart.Split(manifest, -1), func(document string, _ int) bool { return mentions(document) }) {
		var top manifestObject
		if yaml.Unmarshal([]byte(document), &top) != nil {
			parsed = false
		}
		for _, object := range append(top.Items, top) {
			if api, isGone := lo.Find(gone, func(api removedAPI) bool {
				return api.Version == object.APIVersion && slices.Contains(api.Kinds, object.Kind)
			}); isGone {
				removed = append(removed, api.describe(object))
			}
		}
	}
	return removed, parsed
}

func (api removedAPI) describe(object manifestObject) string {
	name := lo.Ternary(objectName.MatchString(object.Metadata.Name), object.Metadata.Name, "with no valid name")
	successor := lo.Ternary(api.Use == "", "with no successor", "for "+api.Use)
	return fmt.Sprintf("the %s %s in %s (removed in %s, %s)", object.Kind, name, api.Version, api.Removed, successor)
}
