package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmregistry "helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/errdef"
	orasregistry "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// Each version that is listed costs two calls, and public registries throttle.
const maxListedTags = 30

// registry is a chart in an OCI registry. Helm's own client takes no context, reads the user's Docker and Helm
// settings, and does not list tags that start with v.
type registry struct {
	*Sources
	reference string
}

func (r registry) open() (*remote.Repository, error) {
	return cached(r.Sources, "registry "+r.reference, indexTTL, func() (*remote.Repository, error) {
		remoteChart, err := remote.NewRepository(r.reference)
		if err != nil {
			return nil, err
		}
		retrying := *r.client
		retrying.Transport = retry.NewTransport(retrying.Transport) // As in Helm, since public registries throttle.
		client := &auth.Client{Client: &retrying, Cache: auth.NewCache()}
		if r.settings.RegistryConfig != "" {
			store, err := credentials.NewStore(r.settings.RegistryConfig, credentials.StoreOptions{})
			if err != nil {
				return nil, fmt.Errorf("reading registry_config: %w", err)
			}
			client.Credential = credentials.Credential(store)
		}
		remoteChart.Client = client
		return remoteChart, nil
	})
}

func (r registry) names(ctx context.Context) ([]string, error) {
	return cached(r.Sources, "tags "+r.reference, indexTTL, func() ([]string, error) {
		remoteChart, err := r.open()
		if err != nil {
			return nil, err
		}
		return orasregistry.Tags(ctx, remoteChart)
	})
}

func (r registry) versions(ctx context.Context) ([]Version, error) {
	return cached(r.Sources, "versions "+r.reference, indexTTL, func() ([]Version, error) {
		tags, err := r.names(ctx)
		if err != nil {
			return nil, err
		}
		tags = newestFirst(tags, func(tag string) string { return strings.ReplaceAll(tag, "_", "+") })
		versions := make([]Version, min(len(tags), maxListedTags))
		return versions, cloud.Each(tags[:len(versions)], func(i int, tag string) (err error) {
			versions[i], err = r.describe(ctx, tag)
			return err
		})
	})
}

// describe is remembered for long, so that a listing that was throttled gets further each time. Nothing is pinned by it.
func (r registry) describe(ctx context.Context, tag string) (Version, error) {
	return cached(r.Sources, "version "+r.reference+":"+tag, archiveTTL, func() (Version, error) {
		contents, err := r.contents(ctx, tag)
		if err != nil {
			return Version{}, err
		}
		config, err := r.blob(ctx, contents.Config)
		if err != nil {
			return Version{}, err
		}
		var metadata chart.Metadata
		if err := json.Unmarshal(config, &metadata); err != nil {
			return Version{}, fmt.Errorf("reading the metadata of %s: %w", tag, err)
		}
		return versionOf(&metadata), nil
	})
}

func (r registry) pull(ctx context.Context, version string) (archive, error) {
	tag := strings.ReplaceAll(strings.TrimPrefix(version, "v"), "+", "_") // A tag cannot hold a plus.
	contents, err := r.contents(ctx, tag)
	if errors.Is(err, errNoSuchVersion) {
		contents, err = r.contents(ctx, "v"+tag)
	}
	if err != nil {
		return archive{}, err
	}
	i := slices.IndexFunc(contents.Layers, func(layer ocispec.Descriptor) bool {
		return layer.MediaType == helmregistry.ChartLayerMediaType || layer.MediaType == helmregistry.LegacyChartLayerMediaType
	})
	if i < 0 {
		return archive{}, fmt.Errorf("%s is not a Helm chart", version)
	}
	return r.archiveWith(contents.Layers[i].Digest, func() ([]byte, error) { return r.blob(ctx, contents.Layers[i]) })
}

func (r registry) contents(ctx context.Context, tag string) (ocispec.Manifest, error) {
	return cached(r.Sources, "manifest "+r.reference+":"+tag, indexTTL, func() (contents ocispec.Manifest, err error) {
		remoteChart, err := r.open()
		if err != nil {
			return contents, err
		}
		_, text, err := oras.FetchBytes(ctx, remoteChart, tag, oras.DefaultFetchBytesOptions)
		if errors.Is(err, errdef.ErrNotFound) || errors.Is(err, errdef.ErrInvalidReference) {
			return contents, errNoSuchVersion
		} else if err != nil {
			return contents, err
		}
		err = json.Unmarshal(text, &contents)
		return contents, err
	})
}

func (r registry) blob(ctx context.Context, descriptor ocispec.Descriptor) ([]byte, error) {
	remoteChart, err := r.open()
	if err != nil {
		return nil, err
	}
	body, err := remoteChart.Blobs().Fetch(ctx, descriptor)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return readBounded(body)
}
