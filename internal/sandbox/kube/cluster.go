package kube

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/fitout-eks/fitout/internal/sandbox/controlplane"
)

var errClosed = errors.New("the cluster has been stopped")

// Cluster is the Kubernetes side of one EKS cluster. Until its endpoint gets a request it is only a listener.
// Its methods are safe for concurrent use.
type Cluster struct {
	Spec

	host       *Host
	ca         []byte
	adminToken string
	// The endpoint names the outside listener, and the server is on the inside one. They differ only if it is private.
	outside, inside net.Listener
	server          *http.Server
	connections     sync.Map // Its keys are those that are open to the endpoint.

	lifecycle sync.Mutex // Held while Kubernetes starts, changes its version or stops.
	startOnce sync.Once
	startErr  error
	closeOnce sync.Once
	closed    chan struct{}

	mu       sync.Mutex
	live     *liveCluster // Nil unless Kubernetes is running.
	declared Declaration
	admins   []string // The roles that MapAdmin was given.
	addons   map[string]*installation
	copies   map[string]selfManaged
	apiUse   map[APIClient]APIUse
	// serverVersion is the API server's, which changes a moment before the declared one.
	serverVersion string
}

// NewCluster opens the endpoint of a new cluster, which has a Kubernetes version such as "1.34".
func (h *Host) NewCluster(ctx context.Context, spec Spec, version string) (*Cluster, error) {
	credentials, err := controlplane.NewCredentials()
	if err != nil {
		return nil, err
	}
	serverTLS, err := credentials.ServerTLS()
	if err != nil {
		return nil, err
	}
	c := &Cluster{
		Spec: spec, host: h, ca: credentials.CA, adminToken: rand.Text(), closed: make(chan struct{}),
		addons: map[string]*installation{}, copies: map[string]selfManaged{}, apiUse: map[APIClient]APIUse{}, serverVersion: version,
	}
	if c.inside, err = listen(ctx); err != nil {
		return nil, err
	}
	c.outside = c.inside
	if spec.Private {
		if c.outside, err = listen(ctx); err != nil {
			return nil, errors.Join(err, c.inside.Close())
		}
		go dropConnections(c.outside)
	}
	c.server = serve(tls.NewListener(c.inside, serverTLS), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.front.ServeKubernetes(w, r, c)
	}), c.trackConnection)

	h.mu.Lock()
	defer h.mu.Unlock()
	h.clusters[spec.ARN] = c
	return c, nil
}

// Endpoint returns the URL of the cluster's API.
func (c *Cluster) Endpoint() string { return "https://" + c.outside.Addr().String() }

// CA returns, in PEM, the authority that signed the endpoint's certificate.
func (c *Cluster) CA() []byte { return c.ca }

// AdminConfig returns the settings of a client that can do anything, whatever the cluster's access entries say.
// For a private cluster it goes through the proxy.
func (c *Cluster) AdminConfig() *rest.Config {
	config := &rest.Config{
		Host: c.Endpoint(), BearerToken: c.adminToken, TLSClientConfig: rest.TLSClientConfig{CAData: c.ca}, QPS: -1,
	}
	if c.Private {
		config.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(c.host.proxyURL) }
	}
	return config
}

// IsAdminToken reports whether the bearer token is that of AdminConfig.
func (c *Cluster) IsAdminToken(token string) bool { return token == c.adminToken }

// Running reports whether Kubernetes has been started, and not stopped.
func (c *Cluster) Running() bool { return c.running() != nil }

// Done is closed when the cluster has been stopped for good.
func (c *Cluster) Done() <-chan struct{} { return c.closed }

func (c *Cluster) running() *liveCluster {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.live
}

// Declare replaces what the cluster knows of EKS. In a running cluster the nodes and aws-auth follow before it returns.
func (c *Cluster) Declare(ctx context.Context, d Declaration) error {
	return c.change(ctx, func() { c.declared = d })
}

// MapAdmin puts a role, named without its path, into aws-auth as an administrator. It does not start Kubernetes.
func (c *Cluster) MapAdmin(ctx context.Context, roleARN string) error {
	return c.change(ctx, func() { c.admins = append(c.admins, roleARN) })
}

// UnmapAdmin undoes MapAdmin.
func (c *Cluster) UnmapAdmin(ctx context.Context, roleARN string) error {
	live := c.edit(func() { c.admins = slices.DeleteFunc(c.admins, func(admin string) bool { return admin == roleARN }) })
	if live == nil {
		return nil
	}
	return live.editAWSAuth(ctx, func(mappings []mapping) []mapping {
		return slices.DeleteFunc(mappings, func(m mapping) bool { return m.RoleARN == roleARN })
	})
}

func (c *Cluster) change(ctx context.Context, edit func()) error {
	if live := c.edit(edit); live != nil {
		return live.provision(ctx)
	}
	return nil
}

// edit changes the cluster's record and wakes its stand-ins. It returns nil unless Kubernetes is running.
func (c *Cluster) edit(edit func()) *liveCluster {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	if c.live != nil {
		c.live.wake()
	}
	return c.live
}

func (c *Cluster) declaration() Declaration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.declared
}

// Start does ahead of time what the first request to the endpoint would.
func (c *Cluster) Start() error {
	_, err := c.ensureRunning()
	return err
}

// ensureRunning starts Kubernetes on the first call, and makes every caller wait for that.
func (c *Cluster) ensureRunning() (*liveCluster, error) {
	c.startOnce.Do(func() { c.startErr = c.start() })
	if c.startErr != nil {
		return nil, c.startErr
	}
	if live := c.running(); live != nil {
		return live, nil
	}
	return nil, errClosed
}

// Close ends the endpoint and the cluster's processes for good. It can be called more than once.
func (c *Cluster) Close() {
	c.closeOnce.Do(func() {
		close(c.closed)
		_ = c.server.Close()
		_ = c.outside.Close()                             // For a public cluster the server has closed it already.
		c.startOnce.Do(func() { c.startErr = errClosed }) // This waits for a start that is under way.
		c.stop()

		c.host.mu.Lock()
		defer c.host.mu.Unlock()
		delete(c.host.clusters, c.ARN)
	})
}
