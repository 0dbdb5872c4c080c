// Package kube is the Kubernetes side of the sandbox's EKS clusters: an endpoint for each, a real control plane behind
// it once it is used, and stand-ins for the nodes, add-ons and controllers that would need containers.
package kube

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/sandbox/controlplane"
)

// Front is the part of the sandbox that logs calls and holds the faults.
type Front interface {
	// ServeKubernetes gets every request to a cluster's endpoint, and passes it to Cluster.Serve.
	ServeKubernetes(http.ResponseWriter, *http.Request, *Cluster)
	// MissesCredentials reports whether a fault keeps credentials from a pod that is being created.
	MissesCredentials(account, pod string) bool
	// PodFailure returns why a fault keeps a pod's containers waiting, or nil.
	PodFailure(account string, pod *corev1.Pod, nodeGroup string) *corev1.ContainerStateWaiting
	// PodDelay returns how long a fault keeps a pod that starts from being ready, or zero.
	PodDelay(account string, pod *corev1.Pod, nodeGroup string) time.Duration
	// SessionOf returns the AWS configuration of a pod that has a role, with the rights that the role has now.
	SessionOf(context.Context, *Cluster, PodRole) (aws.Config, error)
}

// PodRole is the role that the pods of a service account ask for.
type PodRole struct {
	ServiceAccount
	RoleARN string
	ByIRSA  bool
}

// Host holds the clusters of one sandbox.
type Host struct {
	dir      string
	front    Front
	etcd     *controlplane.Etcd
	proxy    *http.Server
	proxyURL string

	mu       sync.Mutex
	clusters map[string]*Cluster // By ARN.
}

// NewHost returns a Host with its keys and logs in dir, which it empties first.
func NewHost(ctx context.Context, dir string, front Front) (*Host, error) {
	dir, err := filepath.Abs(dir) // The programs run in directories of their own.
	if err == nil {
		err = os.RemoveAll(dir)
	}
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("create the directory of the clusters: %w", err)
	}
	listener, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	h := &Host{
		dir: dir, front: front, etcd: controlplane.NewEtcd(dir),
		proxyURL: "http://" + listener.Addr().String(), clusters: map[string]*Cluster{},
	}
	h.proxy = serve(listener, http.HandlerFunc(h.tunnel), nil)
	return h, nil
}

// Cluster returns the cluster of that ARN, or nil.
func (h *Host) Cluster(arn string) *Cluster {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.clusters[arn]
}

func (h *Host) allClusters() []*Cluster {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.clusters))
}

// Wake makes the stand-ins of every cluster look at the faults again.
func (h *Host) Wake() {
	for _, c := range h.allClusters() {
		if live := c.running(); live != nil {
			live.wake()
		}
	}
}

// Logs returns the files in which the stand-ins of an account's running clusters say what went wrong, and why.
func (h *Host) Logs(account string) (paths []string) {
	for _, c := range h.allClusters() {
		if live := c.running(); live != nil && c.Account == account {
			paths = append(paths, live.logPath)
		}
	}
	return paths
}

// CloseAccount stops the clusters of an account.
func (h *Host) CloseAccount(account string) {
	for _, c := range h.allClusters() {
		if c.Account == account {
			c.Close()
		}
	}
}

// Close stops every cluster, and then etcd.
func (h *Host) Close() error {
	_ = h.proxy.Close() // Closing a listener on loopback does not fail.
	for _, c := range h.allClusters() {
		c.Close()
	}
	return h.etcd.Stop()
}

func listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen on loopback: %w", err)
	}
	return listener, nil
}

// serve answers on the listener until the server is closed. track can be nil.
func serve(listener net.Listener, handler http.Handler, track func(net.Conn, http.ConnState)) *http.Server {
	server := &http.Server{Handler: handler, ConnState: track, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	return server
}
