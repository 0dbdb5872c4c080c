package kube

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SwitchVersion gives the cluster an API server of another version, and cuts every connection to its endpoint.
// It does not start Kubernetes. The context bounds only the switch.
func (c *Cluster) SwitchVersion(ctx context.Context, version string) error {
	c.lifecycle.Lock()
	defer c.lifecycle.Unlock()
	live := c.running()
	if live == nil {
		c.edit(func() { c.serverVersion = version })
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	go func() {
		select {
		case <-c.closed:
			cancel()
		case <-ctx.Done():
		}
	}()
	swapped := func() {
		c.edit(func() { c.serverVersion = version })
		c.cutConnections()
	}
	if err := live.plane.SwitchVersion(ctx, version, swapped); err != nil {
		return fmt.Errorf("switch %s to Kubernetes %s: %w", c.Name, version, err)
	}
	return nil
}

func (c *Cluster) servedVersion() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.serverVersion
}

func (c *Cluster) trackConnection(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		c.connections.Store(conn, nil)
	case http.StateClosed, http.StateHijacked:
		c.connections.Delete(conn)
	}
}

func (c *Cluster) cutConnections() {
	for conn := range c.connections.Range {
		_ = conn.(net.Conn).Close() // Its client may have closed it already.
	}
}

var minorInName = regexp.MustCompile(`(?:^|[^0-9.])(1\.[23][0-9])(?:$|[^0-9])`)

// VersionInImageName returns the first Kubernetes version, such as "1.33", in the name of an image or a release, or "".
func VersionInImageName(name string) string {
	if found := minorInName.FindStringSubmatch(name); found != nil {
		return found[1]
	}
	return ""
}

// Kubelet is what runs on one node.
type Kubelet struct {
	Node, Version, OSImage string // The version is such as "1.34".
	Fargate                bool
}

// Components are the parts of a cluster that have a Kubernetes version of their own.
type Components struct {
	Kubelets  []Kubelet
	KubeProxy string // Empty if there is none, or its image does not tell.
}

// Components reads them from Kubernetes if that is running, and otherwise says what it would start with.
func (c *Cluster) Components(ctx context.Context) (Components, error) {
	live := c.running()
	if live == nil {
		return c.declaredComponents(), nil
	}
	var found Components
	nodes, err := live.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return found, fmt.Errorf("list the nodes: %w", err)
	}
	for _, node := range nodes.Items {
		info := node.Status.NodeInfo
		found.Kubelets = append(found.Kubelets, Kubelet{
			Node: node.Name, Version: VersionInImageName(info.KubeletVersion), OSImage: info.OSImage, Fargate: node.Labels[computeTypeLabel] == "fargate",
		})
	}
	proxy, err := live.client.AppsV1().DaemonSets(metav1.NamespaceSystem).Get(ctx, KubeProxy, metav1.GetOptions{})
	if err == nil {
		found.KubeProxy = VersionInImageName(imageTag(proxy.Spec.Template.Spec.Containers[0]))
	} else if ignoreMissing(err) != nil {
		return found, fmt.Errorf("read kube-proxy: %w", err)
	}
	return found, nil
}

func imageTag(container corev1.Container) string {
	image, _, _ := strings.Cut(container.Image, "@")
	return image[strings.LastIndex(image, ":")+1:]
}

func (c *Cluster) declaredComponents() Components {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := Components{KubeProxy: VersionInImageName(c.copies[KubeProxy].Version)}
	if i := c.addons[KubeProxy]; i != nil && !i.removing {
		found.KubeProxy = VersionInImageName(i.Version)
	}
	for _, group := range c.declared.NodeGroups {
		for _, node := range group.Nodes {
			found.Kubelets = append(found.Kubelets, Kubelet{Node: node.Name, Version: node.Version, OSImage: node.OSImage})
		}
	}
	return found
}
