package nodepool

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// settings are all that a pod is told, short of its Secrets.
type settings struct {
	variables map[string]string
	arguments []string
	// files has what it mounts from ConfigMaps, by the ConfigMap's name.
	files map[string]string
}

// configMaps has their data by namespace and name. One that is missing has none.
type configMaps map[string]map[string]map[string]string

// readConfigMaps reads each that any of the workloads refers to, once.
func (d *design) readConfigMaps(ctx context.Context, workloads []*workload.Workload) (configMaps, error) {
	all := configMaps{}
	var refs []kube.Ref
	for _, w := range workloads {
		names := slices.Collect(maps.Keys(mountedConfigMaps(w.Sample)))
		for _, container := range containersOf(w.Sample) {
			names = append(names, credcheck.ConfigMapsOf(container)...)
		}
		if all[w.Namespace] == nil {
			all[w.Namespace] = map[string]map[string]string{}
		}
		for _, name := range names {
			if _, listed := all[w.Namespace][name]; !listed {
				all[w.Namespace][name], refs = nil, append(refs, kube.Ref{Kind: kube.Kind("v1", "ConfigMap"), Namespace: w.Namespace, Name: name})
			}
		}
	}
	found := make([]*corev1.ConfigMap, len(refs))
	err := cloud.Each(refs, func(i int, ref kube.Ref) (err error) {
		found[i], err = kube.Get[corev1.ConfigMap](ctx, d.Kube, ref)
		return err
	})
	for _, configMap := range found {
		if configMap != nil {
			all[configMap.Namespace][configMap.Name] = configMap.Data
		}
	}
	return all, err
}

// mountedConfigMaps has, by name, the items that a pod mounts of each. None stands for all.
func mountedConfigMaps(pod *corev1.Pod) map[string][]corev1.KeyToPath {
	mounted := map[string][]corev1.KeyToPath{}
	for _, volume := range pod.Spec.Volumes {
		if source := volume.ConfigMap; source != nil {
			mounted[source.Name] = append(mounted[source.Name], source.Items...)
		} else if volume.Projected != nil {
			for _, part := range lo.Filter(volume.Projected.Sources, func(part corev1.VolumeProjection, _ int) bool { return part.ConfigMap != nil }) {
				mounted[part.ConfigMap.Name] = append(mounted[part.ConfigMap.Name], part.ConfigMap.Items...)
			}
		}
	}
	delete(mounted, "kube-root-ca.crt") // Every pod has it.
	return mounted
}

func settingsOf(pod *corev1.Pod, all configMaps) settings {
	own := all[pod.Namespace]
	s := settings{variables: map[string]string{}, files: map[string]string{}}
	for _, container := range containersOf(pod) {
		for name, text := range credcheck.VariablesOf(container, own) {
			s.variables[name] = strings.TrimSpace(s.variables[name] + "\n" + text)
		}
		s.arguments = slices.Concat(s.arguments, container.Command, container.Args)
	}
	for name, items := range mountedConfigMaps(pod) {
		for _, key := range slices.Sorted(maps.Keys(own[name])) {
			if len(items) == 0 || slices.ContainsFunc(items, func(item corev1.KeyToPath) bool { return item.Key == key }) {
				s.files[name] += own[name][key] + "\n"
			}
		}
	}
	return s
}

func (s settings) hasVariable(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, has := s.variables[name]
		return has
	})
}

func (s settings) hasFlag(flags ...string) bool {
	return slices.ContainsFunc(s.arguments, func(argument string) bool {
		flag, _, _ := strings.Cut(argument, "=")
		return slices.Contains(flags, flag)
	})
}

func (s settings) hasOwnCredentials() bool {
	return s.hasVariable("AWS_ACCESS_KEY_ID", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", podIdentityVariable)
}

const podIdentityVariable = "AWS_CONTAINER_CREDENTIALS_FULL_URI"

// text has all of the settings, a line for each variable.
func (s settings) text() string {
	lines := slices.Concat(s.arguments, slices.Collect(maps.Values(s.files)))
	for name, value := range s.variables {
		lines = append(lines, name+"="+value)
	}
	return strings.Join(lines, "\n")
}
