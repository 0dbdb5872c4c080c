package helm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/fitout-eks/fitout/internal/certs"
)

const (
	downloadTimeout = 30 * time.Second
	maxDownloadSize = 64 << 20
	// What a name or a version stands for may change. What a digest stands for cannot.
	indexTTL   = time.Minute
	archiveTTL = 24 * time.Hour
	cacheSize  = 256
)

// Sources fetches charts, and keeps them in memory. One serves the whole process.
type Sources struct {
	settings Settings
	client   *http.Client
	cache    *cache.LRUExpireCache
}

// NewSources checks the settings, and makes no call.
func NewSources(settings Settings) (*Sources, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if settings.CAFile != "" {
		roots, err := certs.RootsWith(settings.CAFile)
		if err != nil {
			return nil, fmt.Errorf("reading the charts' certificate authorities: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return &Sources{
		settings: settings, client: &http.Client{Transport: transport, Timeout: downloadTimeout}, cache: cache.NewLRUExpireCache(cacheSize),
	}, nil
}

// Repository is where a chart comes from.
func (s *Sources) Repository(chartName string) string { return s.settings.repositoryOf(chartName) }

// Mirrors are the operator's image mirrors.
func (s *Sources) Mirrors() Mirrors { return s.settings.Mirrors }

// Version is one version of a chart.
type Version struct {
	Version    string
	AppVersion string
	// KubeVersion is a constraint, or empty.
	KubeVersion string
}

func versionOf(metadata *chart.Metadata) Version {
	return Version{Version: metadata.Version, AppVersion: metadata.AppVersion, KubeVersion: metadata.KubeVersion}
}

// Fits tells whether the chart accepts a Kubernetes version, such as "1.33" or "v1.33.4-eks-b707fbb".
func (v Version) Fits(kubernetesVersion string) bool {
	release, _, _ := strings.Cut(kubernetesVersion, "-") // A constraint would take EKS's suffix for a pre-release.
	return v.KubeVersion == "" || chartutil.IsCompatibleRange(v.KubeVersion, release)
}

// Versions lists a chart's versions, newest first, without pre-releases. From an OCI registry it gives the newest 30.
func (s *Sources) Versions(ctx context.Context, chartName string) ([]Version, error) {
	versions, err := ask(s, chartName, func(from repository) ([]Version, error) { return from.versions(ctx) })
	return newestFirst(versions, func(v Version) string { return v.Version }), err
}

// VersionNames lists all of a chart's versions in the same order, with no more than one call.
func (s *Sources) VersionNames(ctx context.Context, chartName string) ([]string, error) {
	names, err := ask(s, chartName, func(from repository) ([]string, error) { return from.names(ctx) })
	return newestFirst(names, func(name string) string { return name }), err
}

func newestFirst[Item any](items []Item, versionOf func(Item) string) []Item {
	items = slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		version, err := semver.StrictNewVersion(strings.TrimPrefix(versionOf(item), "v"))
		return err != nil || version.Prerelease() != ""
	})
	slices.SortStableFunc(items, func(a, b Item) int { return semver.MustParse(versionOf(b)).Compare(semver.MustParse(versionOf(a))) })
	return items
}

// archive is a packed chart.
type archive struct {
	data   []byte
	digest digest.Digest
}

// repository is where one chart comes from: a classic repository, or an OCI registry.
type repository interface {
	versions(ctx context.Context) ([]Version, error)
	names(ctx context.Context) ([]string, error)
	// pull returns errNoSuchVersion for a version that is not there.
	pull(ctx context.Context, version string) (archive, error)
}

var errNoSuchVersion = errors.New("there is no such version")

func (s *Sources) pull(ctx context.Context, chartName, version string) (archive, error) {
	return ask(s, chartName, func(from repository) (archive, error) { return from.pull(ctx, version) })
}

func ask[Answer any](s *Sources, chartName string, question func(repository) (Answer, error)) (answer Answer, err error) {
	address := s.Repository(chartName)
	switch {
	case address == "":
		err = errors.New("no repository is set for it")
	case strings.HasPrefix(address, "oci://"):
		answer, err = question(registry{s, strings.TrimPrefix(address, "oci://") + "/" + chartName})
	default:
		answer, err = question(classicRepository{s, address, chartName})
	}
	if err != nil {
		return answer, &sourceError{chart: chartName, repository: address, cause: err}
	}
	return answer, nil
}

// cached does not remember a failure.
func cached[Value any](s *Sources, key string, ttl time.Duration, load func() (Value, error)) (Value, error) {
	if known, found := s.cache.Get(key); found {
		return known.(Value), nil
	}
	value, err := load()
	if err == nil {
		s.cache.Add(key, value, ttl)
	}
	return value, err
}

// archiveWith downloads what a digest names, unless it is in memory, and checks that it is what it should be.
func (s *Sources) archiveWith(expected digest.Digest, download func() ([]byte, error)) (archive, error) {
	return cached(s, "archive "+expected.String(), archiveTTL, func() (archive, error) {
		data, err := download()
		if err != nil {
			return archive{}, err
		}
		if found := digest.FromBytes(data); found != expected {
			return archive{}, fmt.Errorf("the download has the digest %s, and the repository lists %s", found, expected)
		}
		return archive{data, expected}, nil
	})
}

func readBounded(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxDownloadSize+1))
	if len(data) > maxDownloadSize {
		return nil, fmt.Errorf("the download is larger than %d MiB", maxDownloadSize>>20)
	}
	return data, err
}

// SameVersion overlooks the v that some charts put first.
func SameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }
