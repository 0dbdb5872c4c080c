package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	status "helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// The chart's digest is kept with the chart. Helm copies a release's labels to the next revision, whoever makes that.
const digestAnnotation = manifest.MarkPrefix + "digest"

// history is a release's revisions as Helm stores them, oldest first. It is empty where there is no release.
type history []*release.Release

func (r Release) readHistory(ctx context.Context) (history, error) {
	store, err := r.store(ctx)
	if err != nil {
		return nil, err
	}
	records, err := store.History(r.Name)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, fmt.Errorf("reading the Helm release's history: %w", err)
	}
	var revisions history
	for _, record := range records {
		revision, ok := record.(*release.Release)
		if !ok || revision.Info == nil || revision.Chart == nil || revision.Chart.Metadata == nil {
			return nil, errors.New("the Helm release's history holds a record that Helm cannot use")
		}
		revisions = append(revisions, revision)
	}
	slices.SortFunc(revisions, func(a, b *release.Release) int { return cmp.Compare(a.Version, b.Version) })
	return revisions, nil
}

func (h history) last() *release.Release { return h[len(h)-1] }

func (h history) owner(expected plan.Owner) plan.Owner {
	return manifest.OwnerOfLabels(h.last().Labels, expected)
}

// lastComplete is the index of the newest revision that was ever deployed in full, or -1.
// It stays the same until another is, so a half-made upgrade starts from where its plan did.
func (h history) lastComplete() int {
	for i, revision := range slices.Backward(h) {
		if revision.Info.Status == status.StatusDeployed || revision.Info.Status == status.StatusSuperseded {
			return i
		}
	}
	return -1
}

// objectsIn lists every object that the release may have in the cluster: those of the last complete revision,
// and of the attempts since.
func (r Release) objectsIn(h history) ([]object, error) {
	var all []object
	for _, revision := range slices.Backward(h[max(h.lastComplete(), 0):]) {
		objects, err := r.parseRevision(revision)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(objects, func(o object) bool { return hasID(all, o.id) })...)
	}
	return all, nil
}

func (r Release) parseRevision(revision *release.Release) ([]object, error) {
	objects, err := r.parseObjects(revision.Manifest)
	if err != nil {
		return nil, fmt.Errorf("reading the manifest of revision %d: %w", revision.Version, err)
	}
	return objects, nil
}

func summaryOf(revision *release.Release, owner plan.Owner) plan.Fields {
	metadata := revision.Chart.Metadata
	return summary(metadata.Name+" "+metadata.Version, metadata.Annotations[digestAnnotation], revision.Config, owner)
}

func (r Release) createRevision(revision *release.Release) plan.Write {
	return r.writeRevision("helm:CreateRevision", revision, func(store *storage.Storage) error { return store.Create(revision) })
}

func (r Release) setStatus(revision *release.Release, to status.Status, description string) plan.Write {
	changed, info := *revision, *revision.Info
	changed.Info = &info
	changed.SetStatus(to, description)
	return r.writeRevision("helm:UpdateRevision", &changed, func(store *storage.Storage) error { return store.Update(&changed) })
}

func (r Release) deleteRevision(revision *release.Release) plan.Write {
	return r.writeRevision("helm:DeleteRevision", revision, func(store *storage.Storage) error {
		_, err := store.Delete(revision.Name, revision.Version)
		return err
	})
}

func (r Release) writeRevision(operation string, revision *release.Release, call func(*storage.Storage) error) plan.Write {
	return kube.Write(operation, fmt.Sprintf("revision %d, %s", revision.Version, revision.Info.Status), func(ctx context.Context) error {
		store, err := r.store(ctx)
		if err != nil {
			return err
		}
		return call(store)
	})
}

func (r Release) store(ctx context.Context) (*storage.Storage, error) {
	client, err := r.Kube.Clientset(ctx)
	if err != nil {
		return nil, err
	}
	secrets := driver.NewSecrets(boundSecrets{client.CoreV1().Secrets(r.Namespace), ctx})
	secrets.SetLogger(slog.DiscardHandler)
	return storage.Init(secrets), nil
}

// boundSecrets gives Helm's calls the caller's context, where Helm passes one with no deadline.
type boundSecrets struct {
	typedcorev1.SecretInterface
	ctx context.Context
}

func (s boundSecrets) Get(_ context.Context, name string, options metav1.GetOptions) (*corev1.Secret, error) {
	return s.SecretInterface.Get(s.ctx, name, options)
}

func (s boundSecrets) List(_ context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	return s.SecretInterface.List(s.ctx, options)
}

func (s boundSecrets) Create(_ context.Context, secret *corev1.Secret, options metav1.CreateOptions) (*corev1.Secret, error) {
	return s.SecretInterface.Create(s.ctx, secret, options)
}

func (s boundSecrets) Update(_ context.Context, secret *corev1.Secret, options metav1.UpdateOptions) (*corev1.Secret, error) {
	return s.SecretInterface.Update(s.ctx, secret, options)
}

func (s boundSecrets) Delete(_ context.Context, name string, options metav1.DeleteOptions) error {
	return s.SecretInterface.Delete(s.ctx, name, options)
}
