package preflight

import (
	"errors"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// signs name what a change would hit. With an error, they give what they have found all the same.
var signs = map[string]func(facts, change) ([]string, error){
	"anonymous-access":    anonymousBindings,
	"kubelet-flags":       lostKubeletFlags,
	"cgroup-v1-user-data": cgroupV1InUserData,
	"cgroup-v1-image":     nodesWith(func(info corev1.NodeSystemInfo) bool { return cgroupV1System.MatchString(info.OSImage) }),
	"containerd-1": nodesWith(func(info corev1.NodeSystemInfo) bool {
		return strings.HasPrefix(info.ContainerRuntimeVersion, "containerd://1.")
	}),
	"ipvs":             ipvsSettings,
	"git-repo-volumes": workloadsWith(hasGitRepo),
	"pod-addresses":    workloadsWith(hasLooseAddress),
	"loose-addresses":  looseAddresses,
	"external-ips":     externalIPs,
	"selinux-volumes":  claimsSharedAcrossLabels,
}

const proxyConfigName = "kube-proxy-config"

var (
	cgroupV1System = regexp.MustCompile(`^(Amazon Linux 2|CentOS Linux [78]|Red Hat Enterprise Linux( Server)? [78]|Rocky Linux 8|Ubuntu (18|20)\.04)\b`)
	cgroupV1Switch = regexp.MustCompile(`systemd\.unified_cgroup_hierarchy=(0|false|no)\b`)
	cgroupV1Leave  = regexp.MustCompile(`(?i)fail-?cgroup-?v1["']?\s*[:=]\s*false`)
	ipvsMode       = regexp.MustCompile(`(?m)^mode:\s*["']?ipvs\b`)
	// Docker's daemon has a flag of the same name as one of the kubelet's.
	inertLine = regexp.MustCompile(`(?m)^\s*#.*$|^.*\bdockerd\b.*$`)
)

func anonymousBindings(f facts, _ change) ([]string, error) {
	bindings, err := f.bindings()
	return lo.FilterMap(bindings, func(binding *rbacv1.RoleBinding, _ int) (string, bool) {
		isAnonymous := func(subject rbacv1.Subject) bool {
			return subject.Name == "system:anonymous" || subject.Name == "system:unauthenticated"
		}
		isStock := binding.Labels["kubernetes.io/bootstrapping"] == "rbac-defaults"
		return path.Join(binding.Kind, binding.Namespace, binding.Name), !isStock && slices.ContainsFunc(binding.Subjects, isAnonymous)
	}), err
}

func lostKubeletFlags(f facts, c change) (found []string, _ error) {
	all, err := f.userData()
	flag := regexp.MustCompile(`(?m)(?:^|[^\w-])--(` + strings.Join(c.Flags, "|") + `)(?:$|[^\w-])`)
	for _, data := range all {
		text := inertLine.ReplaceAllString(data.text, "")
		// The kubelet takes an underscore for a hyphen.
		for _, match := range flag.FindAllStringSubmatch(strings.ReplaceAll(text, "_", "-"), -1) {
			found = append(found, fmt.Sprintf("%s (--%s)", data.owner, match[1]))
		}
	}
	return found, err
}

func cgroupV1InUserData(f facts, _ change) ([]string, error) {
	all, err := f.userData()
	return lo.FilterMap(all, func(data userData, _ int) (string, bool) {
		text := inertLine.ReplaceAllString(data.text, "")
		return data.owner, cgroupV1Switch.MatchString(text) && !cgroupV1Leave.MatchString(text)
	}), err
}

// nodesWith leaves out Fargate's and Auto Mode's, whose images are AWS's to change.
func nodesWith(has func(corev1.NodeSystemInfo) bool) func(facts, change) ([]string, error) {
	return func(f facts, _ change) ([]string, error) {
		return lo.FilterMap(f.cluster.Nodes, func(node *corev1.Node, _ int) (string, bool) {
			return node.Name, !kube.IsFargate(node) && node.Labels["eks.amazonaws.com/compute-type"] != "auto" && has(node.Status.NodeInfo)
		}), nil
	}
}

// workloadsWith leaves out those that are scaled to nothing.
func workloadsWith(has func(corev1.PodSpec) bool) func(facts, change) ([]string, error) {
	return func(f facts, _ change) ([]string, error) {
		return lo.FilterMap(f.cluster.Workloads, func(w *workload.Workload, _ int) (string, bool) {
			return w.String(), !isScaledToZero(w) && has(w.Sample.Spec)
		}), nil
	}
}

func isScaledToZero(w *workload.Workload) bool { return w.Replicas != nil && *w.Replicas == 0 }

func hasGitRepo(pod corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Volumes, func(volume corev1.Volume) bool {
		return volume.GitRepo != nil //nolint:staticcheck // Its deprecation is what is looked for.
	})
}

func hasLooseAddress(pod corev1.PodSpec) bool {
	addresses := lo.Map(pod.HostAliases, func(alias corev1.HostAlias, _ int) string { return alias.IP })
	return slices.ContainsFunc(append(addresses, lo.FromPtr(pod.DNSConfig).Nameservers...), isLoose)
}

// isLoose tells an address or a CIDR that the API server has taken, and that strict validation refuses.
func isLoose(text string) bool {
	if text = strings.TrimSpace(text); strings.Contains(text, "/") {
		prefix, err := netip.ParsePrefix(text)
		return err != nil || prefix != prefix.Masked()
	}
	_, err := netip.ParseAddr(text)
	return err != nil
}

func looseAddresses(f facts, _ change) (found []string, _ error) {
	services, servicesErr := f.services()
	for _, service := range services {
		if slices.ContainsFunc(slices.Concat(service.Spec.ExternalIPs, service.Spec.LoadBalancerSourceRanges), isLoose) {
			found = append(found, path.Join("Service", service.Namespace, service.Name))
		}
	}
	policies, policiesErr := f.policies()
	for _, policy := range policies {
		peers := slices.Concat(
			lo.FlatMap(policy.Spec.Ingress, func(rule networkingv1.NetworkPolicyIngressRule, _ int) []networkingv1.NetworkPolicyPeer {
				return rule.From
			}),
			lo.FlatMap(policy.Spec.Egress, func(rule networkingv1.NetworkPolicyEgressRule, _ int) []networkingv1.NetworkPolicyPeer {
				return rule.To
			}))
		if slices.ContainsFunc(peers, func(peer networkingv1.NetworkPolicyPeer) bool {
			return peer.IPBlock != nil && (isLoose(peer.IPBlock.CIDR) || slices.ContainsFunc(peer.IPBlock.Except, isLoose))
		}) {
			found = append(found, path.Join("NetworkPolicy", policy.Namespace, policy.Name))
		}
	}
	return found, errors.Join(servicesErr, policiesErr)
}

func externalIPs(f facts, _ change) ([]string, error) {
	services, err := f.services()
	return lo.FilterMap(services, func(service *corev1.Service, _ int) (string, bool) {
		return path.Join("Service", service.Namespace, service.Name), len(service.Spec.ExternalIPs) > 0 //nolint:staticcheck // As for gitRepo.
	}), err
}

func ipvsSettings(f facts, _ change) (found []string, _ error) {
	for _, w := range f.cluster.Workloads {
		if slices.ContainsFunc(w.Sample.Spec.Containers, func(c corev1.Container) bool { return flagOf(c, "proxy-mode") == "ipvs" }) {
			found = append(found, w.String())
		}
	}
	config, err := f.proxyConfig()
	if config != nil && ipvsMode.MatchString(config.Data["config"]) {
		found = append(found, "ConfigMap/kube-system/"+proxyConfigName)
	}
	return found, err
}

// flagOf is the value of a flag on a container's command line, "true" where it has none, and empty where it is not there.
func flagOf(container corev1.Container, name string) string {
	words := strings.Fields(strings.Join(slices.Concat(container.Command, container.Args), " "))
	for i, word := range words {
		if value, has := strings.CutPrefix(word, "--"+name+"="); has {
			return strings.Trim(value, `"'`)
		} else if word == "--"+name {
			if i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
				return words[i+1]
			}
			return "true"
		}
	}
	return ""
}

func claimsSharedAcrossLabels(f facts, _ change) (found []string, _ error) { //nolint:unparam // It is one of signs.
	levels := map[string]string{}
	for _, w := range f.cluster.Workloads {
		security := lo.FromPtr(w.Sample.Spec.SecurityContext)
		level := lo.FromPtr(security.SELinuxOptions).Level
		if lo.FromPtr(security.SELinuxChangePolicy) == corev1.SELinuxChangePolicyRecursive {
			level = "" // Its volumes are mounted with no label.
		}
		for _, pod := range w.Pods {
			for _, claim := range pod.Claims {
				name := path.Join("PersistentVolumeClaim", pod.Namespace, claim.Name)
				if other, shared := levels[name]; shared && other != level {
					found = append(found, name)
				}
				levels[name] = level
			}
		}
	}
	return found, nil
}
