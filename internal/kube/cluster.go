// Package kube is Fitout's access to a cluster's Kubernetes API: a client that dials on first use, reads,
// single audited writes, and the one place where the API's errors are classified.
package kube

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// FieldManager is the name under which the API server records the fields that Fitout sets.
const FieldManager = "fitout"

// Cluster is a client for one cluster's API. It is safe for concurrent use, and needs no closing.
// It remembers which kinds it has found served, so it should not outlive a pass over a request.
type Cluster struct {
	target   cloud.Target
	proxyURL string

	mutex   sync.Mutex
	clients *clients
	// served maps a schema.GroupVersionKind to its location.
	served sync.Map
}

type clients struct {
	typed   *kubernetes.Clientset
	dynamic *dynamic.DynamicClient
}

// Connect makes no call. Without a proxy URL, the environment's proxy settings apply.
func Connect(target cloud.Target, proxyURL string) *Cluster {
	return &Cluster{target: target, proxyURL: proxyURL}
}

// Target is the cluster as AWS knows it.
func (c *Cluster) Target() cloud.Target { return c.target }

// Clientset is for calls that the handle has no method for. It cannot watch, and its writes belong inside Write.
func (c *Cluster) Clientset(ctx context.Context) (*kubernetes.Clientset, error) {
	open, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	return open.typed, nil
}

func (c *Cluster) connect(ctx context.Context) (*clients, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.clients != nil {
		return c.clients, nil
	}
	answer, err := c.target.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &c.target.Cluster})
	if err != nil {
		return nil, fmt.Errorf("finding the cluster's endpoint: %w", err)
	}
	if c.clients, err = c.newClients(answer.Cluster); err != nil {
		return nil, fmt.Errorf("setting up the Kubernetes client: %w", err)
	}
	return c.clients, nil
}

func (c *Cluster) newClients(live *ekstypes.Cluster) (*clients, error) {
	if live.Endpoint == nil || live.CertificateAuthority == nil {
		return nil, fmt.Errorf("the cluster is %s, and has no endpoint", live.Status)
	}
	authority, err := base64.StdEncoding.DecodeString(aws.ToString(live.CertificateAuthority.Data))
	if err != nil {
		return nil, fmt.Errorf("reading the cluster's certificate authority: %w", err)
	}
	via := route{authority: string(authority), proxyURL: c.proxyURL}
	if _, err := poolFor(via); err != nil {
		return nil, err
	}
	client := &http.Client{Transport: &transport{
		via: via, target: c.target,
		awsAuthOnly: live.AccessConfig == nil || live.AccessConfig.AuthenticationMode == ekstypes.AuthenticationModeConfigMap,
	}}
	// The executor bounds how many calls are made at once, so the client's own rate limit is off.
	config := &rest.Config{Host: *live.Endpoint, QPS: -1, WarningHandlerWithContext: rest.NoWarnings{}}
	var made clients
	if made.typed, err = kubernetes.NewForConfigAndClient(config, client); err != nil {
		return nil, err
	}
	if made.dynamic, err = dynamic.NewForConfigAndClient(config, client); err != nil {
		return nil, err
	}
	return &made, nil
}
