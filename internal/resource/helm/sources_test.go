package helm_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/registry"

	"github.com/fitout-eks/fitout/internal/cloud"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

func threeShops(t *testing.T) []*chart.Chart {
	return []*chart.Chart{shop(t, "v1.9.0"), shop(t, "1.10.0", forFutureKubernetes), shop(t, "2.0.0-rc.1")}
}

// checkSources expects threeShops.
func checkSources(t *testing.T, sources *helm.Sources, calls *atomic.Int32) {
	t.Helper()
	for round := range 2 {
		calls.Store(0)
		want := []helm.Version{{Version: "1.10.0", AppVersion: "7", KubeVersion: ">=1.99.0"}, {Version: "v1.9.0", AppVersion: "7"}}
		if diff := cmp.Diff(want, kt.Must(sources.Versions(t.Context(), "shop"))(t)); diff != "" {
			t.Error(diff)
		}
		kt.WantText(t, kt.Must(sources.Digest(t.Context(), "shop", "1.10.0"))(t), "sha256:")
		if round == 1 && calls.Load() > 0 {
			t.Errorf("asking again made %d calls", calls.Load())
		}
	}
	kt.Must(sources.Digest(t.Context(), "shop", "1.9.0"))(t)
	_, err := sources.Digest(t.Context(), "shop", "3.0.0")
	wantFailure(t, err, cloud.Final, "no such version")
}

func wantFailure(t *testing.T, err error, class cloud.Class, fragments ...string) {
	t.Helper()
	failure, known := helm.Classify(err)
	if !known || failure.Class != class {
		t.Errorf("%v is classified as %+v", err, failure)
	}
	kt.WantText(t, failure.Message+" "+failure.Remedy, fragments...)
}

func behindPassword(next http.Handler, calls *atomic.Int32) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if user, password, _ := r.BasicAuth(); user != "fitout" || password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func writeFile(t *testing.T, text string) (name string) {
	name = filepath.Join(t.TempDir(), "file")
	kt.Check(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

func TestClassicRepository(t *testing.T) {
	var calls atomic.Int32
	dir := publish(t, threeShops(t)...)
	settings := helm.Settings{Repository: serve(t, behindPassword(http.FileServer(http.Dir(dir)), &calls))}
	_, err := kt.Must(helm.NewSources(settings))(t).Versions(t.Context(), "shop")
	wantFailure(t, err, cloud.Final, "401", "credentials")

	settings.RepositoryConfig = writeFile(t, fmt.Sprintf("repositories: [{name: own, url: %q, username: fitout, password: hunter2}]", settings.Repository))
	checkSources(t, kt.Must(helm.NewSources(settings))(t), &calls)

	kt.Check(t, os.WriteFile(filepath.Join(dir, "shop-1.10.0.tgz"), []byte("damaged"), 0o600))
	_, err = kt.Must(helm.NewSources(settings))(t).Digest(t.Context(), "shop", "1.10.0")
	wantFailure(t, err, cloud.Final, "the download has the digest")
}

func TestArchiveThatIsServedAsAnEncoding(t *testing.T) {
	files := http.FileServer(http.Dir(publish(t, shop(t, "1.0.0"))))
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			w.Header().Set("Content-Encoding", "gzip")
		}
		files.ServeHTTP(w, r)
	}))
	kt.Must(kt.Must(helm.NewSources(helm.Settings{Repository: address}))(t).Digest(t.Context(), "shop", "1.0.0"))(t)
}

func TestRepositoryOutage(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	sources := kt.Must(helm.NewSources(helm.Settings{Repository: server.URL}))(t)
	_, err := sources.Versions(t.Context(), "shop")
	wantFailure(t, err, cloud.Retry, "503")
	server.Close()
	_, err = sources.Versions(t.Context(), "shop")
	wantFailure(t, err, cloud.Retry, "Open the network")
}

// ociRegistry serves charts as charts/shop.
func ociRegistry(t *testing.T, charts []*chart.Chart) http.Handler {
	files := map[string][]byte{}
	blob := func(mediaType string, data []byte) ocispec.Descriptor {
		files["blobs/"+digest.FromBytes(data).String()] = data
		return ocispec.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(data), Size: int64(len(data))}
	}
	tags := []string{"latest"}
	for _, c := range charts {
		packed := kt.Must(os.ReadFile(kt.Must(chartutil.Save(c, t.TempDir()))(t)))(t)
		tags = append(tags, c.Metadata.Version)
		files["manifests/"+c.Metadata.Version] = kt.Must(json.Marshal(ocispec.Manifest{
			Config: blob(registry.ConfigMediaType, kt.Must(json.Marshal(c.Metadata))(t)),
			Layers: []ocispec.Descriptor{blob(registry.ChartLayerMediaType, packed)},
		}))(t)
	}
	files["tags/list"] = kt.Must(json.Marshal(map[string][]string{"tags": tags}))(t)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, found := files[strings.TrimPrefix(r.URL.Path, "/v2/charts/shop/")]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		w.Header().Set("Docker-Content-Digest", digest.FromBytes(data).String())
		_, _ = w.Write(data)
	})
}

func throttledOnce(next http.Handler) http.Handler {
	var done atomic.Bool
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !done.Swap(true) {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func TestRegistry(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewTLSServer(behindPassword(throttledOnce(ociRegistry(t, threeShops(t))), &calls))
	defer server.Close()
	host := server.Listener.Addr().String()
	settings := helm.Settings{
		Repositories: map[string]string{"shop": "oci://" + host + "/charts"},
		CAFile:       writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))),
	}
	_, err := kt.Must(helm.NewSources(settings))(t).Versions(t.Context(), "shop")
	wantFailure(t, err, cloud.Final, "401", "credentials")

	settings.RegistryConfig = writeFile(t, fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, host, base64.StdEncoding.EncodeToString([]byte("fitout:hunter2"))))
	checkSources(t, kt.Must(helm.NewSources(settings))(t), &calls)
}

func TestSettings(t *testing.T) {
	sources := kt.Must(helm.NewSources(helm.Settings{
		Repository: "https://all.example/", Repositories: map[string]string{helm.Karpenter: "oci://one.example"},
	}))(t)
	got := []string{
		sources.Repository(helm.Karpenter), sources.Repository(helm.CertManager), kt.Must(helm.NewSources(helm.Settings{}))(t).Repository(helm.KarpenterCRD),
	}
	if diff := cmp.Diff([]string{"oci://one.example", "https://all.example", "oci://public.ecr.aws/karpenter"}, got); diff != "" {
		t.Error(diff)
	}
	for _, bad := range []helm.Settings{
		{Repository: "charts.example"}, {Repository: "https://fitout:hunter2@charts.example"},
		{Repositories: map[string]string{"shop": "file:///charts"}}, {Mirrors: helm.Mirrors{"quay.io": "https://mirror.example"}},
	} {
		if _, err := helm.NewSources(bad); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v gives %v", bad, err)
		}
	}
}

func TestVersionFits(t *testing.T) {
	for running, want := range map[string]bool{"1.33": true, "v1.33.4-eks-b707fbb": true, "1.32": false, "v1.36.0-eks-b707fbb": false} {
		if got := (helm.Version{KubeVersion: ">=1.33.0 <1.36.0"}).Fits(running); got != want {
			t.Errorf("Fits(%q) = %t", running, got)
		}
	}
}

func TestMirrors(t *testing.T) {
	mirrors := helm.Mirrors{"quay.io": "m.example/quay", "quay.io/jetstack/": "m.example/js", "docker.io": "m.example/hub", "ghcr.io/a/app": "m.example/app"}
	for image, want := range map[string]string{
		"quay.io/a/b:1":             "m.example/quay/a/b:1",
		"quay.io/jetstack/c@sha256": "m.example/js/c@sha256",
		"quay.io.example/a":         "quay.io.example/a",
		"quay.io:5000/a":            "quay.io:5000/a",
		"busybox:1":                 "m.example/hub/library/busybox:1",
		"otel/collector":            "m.example/hub/otel/collector",
		"ghcr.io/a/app:2":           "m.example/app:2",
		"ghcr.io/a/apple":           "ghcr.io/a/apple",
		"m.example/quay/a":          "m.example/quay/a",
	} {
		if got := mirrors.Rewrite(image); got != want {
			t.Errorf("Rewrite(%q) = %q, want %q", image, got, want)
		}
	}
}
