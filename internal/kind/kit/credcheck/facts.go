package credcheck

import (
	"context"
	"slices"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Read completes the facts from their workloads. It reads no Secret, and reports each read that is denied as a skipped check.
func (f *Facts) Read(ctx context.Context) (skipped []plan.Finding, err error) {
	if len(f.Workloads) == 0 {
		return nil, nil
	}
	for _, part := range []struct {
		about string
		read  func(context.Context) error
	}{
		{"the variables that the pods take from ConfigMaps", f.readConfigMaps},
		{"that NetworkPolicies let the pods get their credentials", f.readNetworkPolicies},
		{"that the Pod Identity agent runs on the pods' nodes", f.readAgents},
	} {
		err := part.read(ctx)
		if failure, _ := kube.Classify(err); failure.Denied {
			skipped = append(skipped, plan.Skipped(f.Credentials.Key().Name(), part.about, failure.Message).WithRemedy("%s", failure.Remedy))
		} else if err != nil {
			return nil, err
		}
	}
	return skipped, nil
}

func (f *Facts) readConfigMaps(ctx context.Context) error {
	var names []string
	for _, w := range f.Workloads {
		for _, container := range w.containers() {
			names = append(names, ConfigMapsOf(container)...)
		}
	}
	f.ConfigMaps = map[string]map[string]string{}
	for _, name := range sets.List(sets.New(names...)) {
		ref := kube.Ref{Kind: kube.Kind("v1", "ConfigMap"), Namespace: f.Credentials.Namespace, Name: name}
		found, err := kube.Get[corev1.ConfigMap](ctx, f.Credentials.Kube, ref)
		if err != nil {
			return err
		}
		f.ConfigMaps[name] = nil // One that is missing sets nothing.
		if found != nil {
			f.ConfigMaps[name] = found.Data
		}
	}
	return nil
}

func (f *Facts) readNetworkPolicies(ctx context.Context) (err error) {
	kind := kube.Kind("networking.k8s.io/v1", "NetworkPolicy")
	f.NetworkPolicies, err = kube.List[networkingv1.NetworkPolicy](ctx, f.Credentials.Kube, kind, kube.Query{Namespace: f.Credentials.Namespace})
	return err
}

func (f *Facts) readAgents(ctx context.Context) (err error) {
	var names []string
	for _, w := range f.Workloads {
		names = append(names, w.Nodes...)
	}
	if f.Credentials.ByIRSA || len(names) == 0 {
		return nil
	}
	agents := kube.Query{Labels: "app.kubernetes.io/name=eks-pod-identity-agent"}
	f.Agents, err = kube.List[appsv1.DaemonSet](ctx, f.Credentials.Kube, kube.Kind("apps/v1", "DaemonSet"), agents)
	if err != nil {
		return err
	}
	nodes, err := f.readNodes(ctx, sets.List(sets.New(names...)))
	f.Nodes = map[string]*corev1.Node{}
	for _, node := range nodes {
		f.Nodes[node.Name] = node
	}
	return err
}

// fewNodes is how many nodes are still read one by one, since a large cluster's list is heavy.
const fewNodes = 5

func (f *Facts) readNodes(ctx context.Context, names []string) (nodes []*corev1.Node, err error) {
	kind := kube.Kind("v1", "Node")
	if len(names) > fewNodes {
		nodes, err = kube.List[corev1.Node](ctx, f.Credentials.Kube, kind, kube.Query{})
		return lo.Filter(nodes, func(node *corev1.Node, _ int) bool { return slices.Contains(names, node.Name) }), err
	}
	for _, name := range names {
		node, err := kube.Get[corev1.Node](ctx, f.Credentials.Kube, kube.Ref{Kind: kind, Name: name})
		if err != nil {
			return nil, err
		}
		if node != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}
