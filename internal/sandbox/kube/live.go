package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/fitout-eks/fitout/internal/sandbox/controlplane"
	"github.com/fitout-eks/fitout/internal/sandbox/karpenter"
)

const (
	// startTimeout is generous because many clusters may start at once on a small machine.
	startTimeout = 3 * time.Minute
	retryDelay   = 200 * time.Millisecond
)

// liveCluster is a cluster whose Kubernetes is running. One loop runs all its stand-ins whenever anything changes.
type liveCluster struct {
	*Cluster
	log     *log.Logger
	logPath string

	plane     *controlplane.ControlPlane
	client    kubernetes.Interface
	dynamic   dynamic.Interface
	apiServer http.Handler

	woken    chan struct{}
	cleanups []func()

	// Only the loop uses these.
	caches
	builtCollectors map[types.UID]string    // The generation and image that each was last built for.
	seenNodes       map[string]bool         // Every node that the kubelet has known.
	readyAt         map[types.UID]time.Time // The pods that a fault has slowed.
	everInstalled   map[string]bool         // The add-ons that the cluster has had, managed or not.
	karpenter       *karpenter.Controller
	karpenterAlarm  *time.Timer

	provisioning sync.Mutex
	launched     map[string]Node // By name, as last declared.
	mapped       map[string]bool // What has been put into aws-auth once, and is now its editors' to keep.
	groupRoles   map[string]bool // The roles that node groups had when aws-auth was last looked at.
}

func (c *Cluster) start() (err error) {
	c.lifecycle.Lock()
	defer c.lifecycle.Unlock()
	// The zero logger keeps client-go's complaints about a cluster that is stopping out of the tests' output.
	ctx, cancel := context.WithCancel(klog.NewContext(context.Background(), klog.Logger{}))
	go func() {
		<-c.closed
		cancel()
	}()
	tooSlow := time.AfterFunc(startTimeout, cancel)
	defer tooSlow.Stop()

	l := &liveCluster{
		Cluster: c, woken: make(chan struct{}, 1),
		builtCollectors: map[types.UID]string{}, seenNodes: map[string]bool{}, readyAt: map[types.UID]time.Time{},
		launched: map[string]Node{}, mapped: map[string]bool{}, everInstalled: map[string]bool{},
	}
	defer func() {
		if err != nil {
			cancel()
			c.edit(func() { c.live = nil })
			l.cleanUp()
			err = fmt.Errorf("start Kubernetes for %s: %w", c.Name, err)
		}
	}()
	if err := l.startControlPlane(ctx); err != nil {
		return err
	}
	c.edit(func() { c.live = l }) // From here on a declaration provisions for itself.
	for _, step := range []func(context.Context) error{l.provision, l.createCopies, l.fillCaches, l.runAddons} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	var loop sync.WaitGroup
	loop.Go(func() { l.runStandIns(ctx) })
	l.cleanups = append(l.cleanups, loop.Wait)
	return nil
}

func (c *Cluster) stop() {
	c.lifecycle.Lock()
	defer c.lifecycle.Unlock()
	live := c.running()
	c.edit(func() { c.live = nil })
	if live != nil {
		live.cleanUp()
	}
}

func (l *liveCluster) cleanUp() {
	for _, cleanup := range slices.Backward(l.cleanups) {
		cleanup()
	}
}

// startControlPlane runs the real programs, and the webhooks that the API server calls.
func (l *liveCluster) startControlPlane(ctx context.Context) error {
	dir, err := os.MkdirTemp(l.host.dir, l.Name+"-")
	if err != nil {
		return fmt.Errorf("create the cluster's directory: %w", err)
	}
	l.logPath = filepath.Join(dir, "stand-ins.log")
	logFile, err := os.Create(l.logPath)
	if err != nil {
		return fmt.Errorf("create the cluster's log: %w", err)
	}
	l.log = log.New(logFile, "", log.Ltime|log.Lmicroseconds)
	l.cleanups = append(l.cleanups, func() { _ = logFile.Close() })

	credentials, err := controlplane.NewCredentials()
	if err != nil {
		return err
	}
	serverTLS, err := credentials.ServerTLS()
	if err != nil {
		return err
	}
	listener, err := listen(ctx)
	if err != nil {
		return err
	}
	webhooks, webhookURL := serve(tls.NewListener(listener, serverTLS), l.webhookRoutes(), nil), "https://"+listener.Addr().String()
	l.cleanups = append(l.cleanups, func() { _ = webhooks.Close() })

	l.plane, err = controlplane.Start(ctx, controlplane.Options{
		Dir: dir, Version: l.servedVersion(), Etcd: l.host.etcd, Credentials: credentials, AuthorizerURL: webhookURL + authorizePath,
	})
	if err != nil {
		return err
	}
	l.cleanups = append(l.cleanups, l.plane.Stop)
	if err := l.connect(l.plane.Config); err != nil {
		return fmt.Errorf("configure the clients of the API server: %w", err)
	}
	if err := l.createDefaultAccounts(ctx); err != nil {
		return err
	}
	return l.registerWebhooks(ctx, webhookURL, credentials.CA)
}

func (l *liveCluster) connect(config *rest.Config) (err error) {
	if l.client, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	if l.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	l.apiServer, err = reverseProxy(config, l.log)
	return err
}

// createDefaultAccounts lets the first request create a pod, before the controller manager is up to do this.
func (l *liveCluster) createDefaultAccounts(ctx context.Context) error {
	for _, namespace := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem} {
		_, err := l.client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
		if ignoreExisting(err) == nil {
			account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
			_, err = l.client.CoreV1().ServiceAccounts(namespace).Create(ctx, account, metav1.CreateOptions{})
		}
		if ignoreExisting(err) != nil {
			return fmt.Errorf("create the default service account of %s: %w", namespace, err)
		}
	}
	return nil
}

// provision makes what EKS itself puts into a cluster for its compute.
func (l *liveCluster) provision(ctx context.Context) error {
	l.provisioning.Lock()
	defer l.provisioning.Unlock()
	return errors.Join(l.followNodeGroups(ctx), l.unmapNodeRoles(ctx), l.mapRoles(ctx))
}

func (l *liveCluster) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

func (l *liveCluster) runStandIns(ctx context.Context) {
	standIns := []func(context.Context) error{
		l.followCustomResources, l.runFargate, l.runKubelet, l.runAddons, l.runOperator, l.runCertManager, l.runKarpenter,
	}
	for {
		for _, run := range standIns {
			if err := run(ctx); err != nil && ctx.Err() == nil {
				l.log.Print(err)
				time.AfterFunc(retryDelay, l.wake)
			}
		}
		select {
		case <-l.woken:
		case <-ctx.Done():
			return
		}
	}
}

func ignoreExisting(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func ignoreMissing(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// ignoreStale drops the errors of acting on a cache that is behind. Its catching up wakes the loop again.
func ignoreStale(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}
