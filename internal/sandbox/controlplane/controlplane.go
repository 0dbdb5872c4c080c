// Package controlplane runs the real programs of a Kubernetes control plane on loopback: etcd, the API server, the
// controller manager and the scheduler.
package controlplane

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

// The headers by which the holder of the Credentials acts for someone else.
const (
	HeaderPrefix = "X-Remote-"
	UserHeader   = HeaderPrefix + "User"
	GroupHeader  = HeaderPrefix + "Group"
	ExtraHeader  = HeaderPrefix + "Extra-" // The name of the attribute follows.
)

// controllers leave out the node life cycle, so that a node stays Ready without a lease, and endpoints, so that the API
// server never has a pod's address to dial.
var controllers = []string{
	"clusterrole-aggregation", "daemonset", "deployment", "disruption", "garbagecollector", "job", "namespace", "podgc",
	"replicaset", "root-ca-cert-publisher", "serviceaccount", "statefulset", "ttl-after-finished",
}

// Options configure a ControlPlane.
type Options struct {
	// Dir is an existing directory for keys and logs.
	Dir string
	// Version is that of Kubernetes, such as "1.33". The programs emulate the nearest that they can.
	Version     string
	Etcd        *Etcd
	Credentials Credentials
	// AuthorizerURL answers the access reviews that RBAC does not allow. It must serve with the Credentials.
	AuthorizerURL string
}

// ControlPlane is one running cluster. Its methods must not be called concurrently.
type ControlPlane struct {
	// Config reaches the API server directly, as User, also after SwitchVersion.
	Config *rest.Config

	options             Options
	etcdURL, etcdPrefix string
	emulation           emulation
	address             atomic.Pointer[string] // The API server's.
	processes           []*process
}

// Start returns once the API server is ready. The controllers and the scheduler follow a moment later.
// The context bounds only the start.
func Start(ctx context.Context, o Options) (*ControlPlane, error) {
	etcdURL, err := o.Etcd.ensureRunning(ctx)
	if err != nil {
		return nil, err
	}
	err = writeFiles(o.Dir, map[string][]byte{
		"ca.crt": o.Credentials.CA, "tls.crt": o.Credentials.Certificate, "tls.key": o.Credentials.Key,
		"authorizer.kubeconfig": kubeconfig(o.AuthorizerURL),
	})
	if err != nil {
		return nil, err
	}
	c := &ControlPlane{options: o, etcdURL: etcdURL, etcdPrefix: "/" + rand.Text()}
	if err := c.startAPIServer(ctx, emulationOf(o.Version)); err != nil {
		return nil, err
	}
	c.Config = c.configFor(*c.address.Load())
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return toAPIServer{c, next} })
	if err := c.startControllers(ctx); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) configFor(address string) *rest.Config {
	credentials := c.options.Credentials
	return &rest.Config{
		Host: "https://" + address, QPS: -1, WarningHandler: rest.NoWarnings{},
		TLSClientConfig: rest.TLSClientConfig{CAData: credentials.CA, CertData: credentials.Certificate, KeyData: credentials.Key},
	}
}

// startAPIServer adds one to the processes and, once it is ready, sends all new requests to it.
func (c *ControlPlane) startAPIServer(ctx context.Context, e emulation) error {
	return onFreePorts(ctx, 1, func(ports []string) error { return c.startAPIServerOn(ctx, e, ports[0]) })
}

func (c *ControlPlane) startAPIServerOn(ctx context.Context, e emulation, port string) error {
	address := "127.0.0.1:" + port
	config := c.configFor(address)
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return fmt.Errorf("configure a client of the API server: %w", err)
	}
	defer utilnet.CloseIdleConnectionsFor(client.Transport)

	p, err := startProcess(ctx, c.options.Dir, "kube-apiserver", append(e.apiServerFlags(),
		"--etcd-servers="+c.etcdURL, "--etcd-prefix="+c.etcdPrefix, "--etcd-compaction-interval=0", "--etcd-count-metric-poll-period=0",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--client-ca-file=ca.crt",
		"--requestheader-client-ca-file=ca.crt", "--requestheader-username-headers="+UserHeader,
		"--requestheader-group-headers="+GroupHeader, "--requestheader-extra-headers-prefix="+ExtraHeader,
		"--authorization-mode=RBAC,Webhook", "--authorization-webhook-config-file=authorizer.kubeconfig", "--authorization-webhook-version=v1",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file=tls.key", "--service-account-signing-key-file=tls.key",
		"--service-cluster-ip-range=10.100.0.0/16", "--allow-privileged", "--enable-priority-and-fairness=false", "--profiling=false",
		// A webhook behind a Service then fails for want of endpoints, and its cluster IP is never dialled.
		"--enable-aggregator-routing",
		// Only the node life cycle controller would take this plugin's taint off a new node.
		"--disable-admission-plugins=TaintNodesByCondition",
		// A streamed list waits for the watch cache to catch up with etcd, which has to be asked how far it is.
		// conda-forge's etcd is too old for that, so a watch of a quiet resource would time out.
		"--feature-gates=WatchList=false",
	)...)
	if err != nil {
		return err
	}
	if err := p.awaitReady(ctx, client, config.Host+"/readyz"); err != nil {
		return err
	}
	c.processes, c.emulation = append(c.processes, p), e
	c.address.Store(&address)
	return nil
}

func (c *ControlPlane) startControllers(ctx context.Context) error {
	dir := c.options.Dir
	if err := writeFiles(dir, map[string][]byte{"admin.kubeconfig": kubeconfig("https://" + *c.address.Load())}); err != nil {
		return err
	}
	common := []string{
		c.emulation.flag(), "--kubeconfig=admin.kubeconfig", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500",
	}
	for name, own := range map[string][]string{
		"kube-controller-manager": {"--controllers=" + strings.Join(controllers, ",")},
		"kube-scheduler":          nil,
	} {
		p, err := startProcess(ctx, dir, name, slices.Concat(common, own)...)
		if err != nil {
			return err
		}
		c.processes = append(c.processes, p)
	}
	return nil
}

// Stop ends the cluster's programs and waits for them. The shared etcd runs on.
func (c *ControlPlane) Stop() { stopAll(c.processes) }

func stopAll(processes []*process) {
	for _, p := range slices.Backward(processes) {
		p.stop()
	}
}

func kubeconfig(server string) []byte {
	return fmt.Appendf(nil, `apiVersion: v1
kind: Config
current-context: sandbox
contexts: [{name: sandbox, context: {cluster: sandbox, user: sandbox}}]
clusters: [{name: sandbox, cluster: {server: %q, certificate-authority: ca.crt}}]
users: [{name: sandbox, user: {client-certificate: tls.crt, client-key: tls.key}}]
`, server)
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return fmt.Errorf("write the control plane's %s: %w", name, err)
		}
	}
	return nil
}
