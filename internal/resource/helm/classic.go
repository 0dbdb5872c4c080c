package helm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	repo "helm.sh/helm/v4/pkg/repo/v1"
	"sigs.k8s.io/yaml"
)

// classicRepository is an index.yaml, and the archives that it points to. Helm's own client would put both on disk.
type classicRepository struct {
	*Sources
	address, chart string
}

func (r classicRepository) entries(ctx context.Context) (repo.ChartVersions, error) {
	return cached(r.Sources, "index "+r.chart, indexTTL, func() (repo.ChartVersions, error) {
		text, err := r.get(ctx, r.address+"/index.yaml", http.Header{})
		if err != nil {
			return nil, err
		}
		var index repo.IndexFile
		if err := yaml.Unmarshal(text, &index); err != nil {
			return nil, fmt.Errorf("reading index.yaml: %w", err)
		}
		entries := slices.DeleteFunc(index.Entries[r.chart], func(entry *repo.ChartVersion) bool {
			return entry == nil || entry.Metadata == nil || len(entry.URLs) == 0
		})
		if len(entries) == 0 {
			return nil, errors.New("its index does not list the chart")
		}
		return entries, nil
	})
}

func (r classicRepository) versions(ctx context.Context) ([]Version, error) {
	entries, err := r.entries(ctx)
	var versions []Version
	for _, entry := range entries {
		versions = append(versions, versionOf(entry.Metadata))
	}
	return versions, err
}

func (r classicRepository) names(ctx context.Context) ([]string, error) {
	entries, err := r.entries(ctx)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Version)
	}
	return names, err
}

func (r classicRepository) pull(ctx context.Context, version string) (archive, error) {
	entries, err := r.entries(ctx)
	if err != nil {
		return archive{}, err
	}
	i := slices.IndexFunc(entries, func(entry *repo.ChartVersion) bool { return SameVersion(entry.Version, version) })
	if i < 0 {
		return archive{}, errNoSuchVersion
	}
	address, err := repo.ResolveReferenceURL(r.address, entries[i].URLs[0])
	if err != nil {
		return archive{}, err
	}
	if listed := strings.TrimPrefix(entries[i].Digest, "sha256:"); listed != "" {
		return r.archiveWith(digest.NewDigestFromEncoded(digest.SHA256, listed), func() ([]byte, error) { return r.download(ctx, address) })
	}
	return cached(r.Sources, "download "+address, indexTTL, func() (archive, error) {
		data, err := r.download(ctx, address)
		return archive{data, digest.FromBytes(data)}, err
	})
}

// download asks for an archive as Helm does. Some servers call its gzip a Content-Encoding, which Go would undo unless
// the request names an encoding. Others answer with a description of the file unless it names a type.
func (r classicRepository) download(ctx context.Context, address string) ([]byte, error) {
	return r.get(ctx, address, http.Header{"Accept": {"application/gzip,application/octet-stream"}, "Accept-Encoding": {"identity"}})
}

func (r classicRepository) get(ctx context.Context, address string, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	if err := r.authorise(request); err != nil {
		return nil, err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response.StatusCode)
	}
	return readBounded(response.Body)
}

// authorise reads the file each time, so that a changed password needs no restart. As in Helm, credentials go to
// another host than the repository's only where their entry says so.
func (r classicRepository) authorise(request *http.Request) error {
	if r.settings.RepositoryConfig == "" {
		return nil
	}
	file, err := repo.LoadFile(r.settings.RepositoryConfig)
	if err != nil {
		return fmt.Errorf("reading repository_config: %w", err)
	}
	home, err := url.Parse(r.address)
	if err != nil {
		return err
	}
	isHome := home.Scheme == request.URL.Scheme && home.Host == request.URL.Host
	for _, entry := range file.Repositories {
		if entry != nil && strings.TrimSuffix(entry.URL, "/") == r.address && entry.Username != "" && (isHome || entry.PassCredentialsAll) {
			request.SetBasicAuth(entry.Username, entry.Password)
		}
	}
	return nil
}
