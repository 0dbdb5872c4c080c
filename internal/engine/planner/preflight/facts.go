package preflight

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// facts are what the signs of changes go by. Each is read when it is first asked for, since a hop needs few of them.
type facts struct {
	cluster     *workload.Snapshot
	userData    func() ([]userData, error)
	proxyConfig func() (*corev1.ConfigMap, error)
	services    func() ([]*corev1.Service, error)
	policies    func() ([]*networkingv1.NetworkPolicy, error)
	// bindings has those of the cluster too, which have the same fields.
	bindings func() ([]*rbacv1.RoleBinding, error)
}

// userData is free-form text, so a finding names only its owner.
type userData struct{ owner, text string }

func gather(ctx context.Context, in kind.Input, cluster *workload.Snapshot) facts {
	return facts{
		cluster: cluster,
		userData: sync.OnceValues(func() ([]userData, error) {
			ofGroups, groupsErr := readGroupsUserData(ctx, in.AWS)
			ofClasses, classesErr := readClassesUserData(ctx, in.Kube)
			return slices.Concat(ofGroups, ofClasses), errors.Join(groupsErr, classesErr)
		}),
		proxyConfig: func() (*corev1.ConfigMap, error) {
			return kube.Get[corev1.ConfigMap](ctx, in.Kube, kube.Ref{Kind: kube.Kind("v1", "ConfigMap"), Namespace: "kube-system", Name: proxyConfigName})
		},
		services: listOnce[corev1.Service](ctx, in.Kube, "v1", "Service"),
		policies: listOnce[networkingv1.NetworkPolicy](ctx, in.Kube, "networking.k8s.io/v1", "NetworkPolicy"),
		bindings: listOnce[rbacv1.RoleBinding](ctx, in.Kube, "rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "RoleBinding"),
	}
}

func listOnce[Object any](ctx context.Context, cluster *kube.Cluster, apiVersion string, kinds ...string) func() ([]*Object, error) {
	return sync.OnceValues(func() (all []*Object, _ error) {
		for _, kindName := range kinds {
			objects, err := kube.List[Object](ctx, cluster, kube.Kind(apiVersion, kindName), kube.Query{})
			if err != nil {
				return all, err
			}
			all = append(all, objects...)
		}
		return all, nil
	})
}

func readGroupsUserData(ctx context.Context, target cloud.Target) ([]userData, error) {
	names, err := eks.NodeGroupNames(ctx, target)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	found := make([]userData, len(names))
	err = cloud.Each(names, func(i int, name string) error {
		group, err := eks.ReadNodeGroup(ctx, target, name)
		if group == nil || group.LaunchTemplate == nil || eks.IsDeleting(group) {
			return err
		}
		template, err := ec2.ReadTemplateVersion(ctx, target, aws.ToString(group.LaunchTemplate.Id), aws.ToString(group.LaunchTemplate.Version))
		if template != nil {
			found[i] = userData{"the node group " + name, template.Content.Script()}
		}
		return err
	})
	return found, err
}

// readClassesUserData leaves out a class that no pool has, since it launches nothing.
func readClassesUserData(ctx context.Context, cluster *kube.Cluster) (found []userData, _ error) {
	state, err := karpenter.Read(ctx, cluster)
	for _, class := range state.Classes {
		if len(state.PoolsOf(class.Name)) > 0 {
			found = append(found, userData{"the EC2NodeClass " + class.Name, class.Spec.UserData})
		}
	}
	return found, err
}
