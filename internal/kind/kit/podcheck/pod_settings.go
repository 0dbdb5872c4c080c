package podcheck

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind/kit/credcheck"
)

// podSettings are all that a pod is told, short of its Secrets.
type podSettings struct {
	variables map[string]string
	arguments []string
	// files has what it mounts from ConfigMaps, by the ConfigMap's name.
	files map[string]string
}

// ConfigMaps has their data by namespace, and then by name. One that is missing has none.
type ConfigMaps map[string]map[string]map[string]string

// ConfigMapsFrom indexes some ConfigMaps.
func ConfigMapsFrom(found []*corev1.ConfigMap) ConfigMaps {
	all := ConfigMaps{}
	for _, configMap := range found {
		if all[configMap.Namespace] == nil {
			all[configMap.Namespace] = map[string]map[string]string{}
		}
		all[configMap.Namespace][configMap.Name] = configMap.Data
	}
	return all
}

// configMapsOf names the ConfigMaps that a pod mounts, or takes variables from.
func configMapsOf(pod *corev1.Pod) []string {
	names := slices.Sorted(maps.Keys(mountedConfigMaps(pod)))
	for _, container := range containersOf(pod) {
		names = append(names, credcheck.ConfigMapsOf(container)...)
	}
	return names
}

// mountedConfigMaps has, by name, the items that a pod mounts of each. None stands for all.
func mountedConfigMaps(pod *corev1.Pod) map[string][]corev1.KeyToPath {
	mounted := map[string][]corev1.KeyToPath{}
	for _, volume := range pod.Spec.Volumes {
		if source := volume.ConfigMap; source != nil {
			mounted[source.Name] = append(mounted[source.Name], source.Items...)
		} else if volume.Projected != nil {
			for _, part := range volume.Projected.Sources {
				if source := part.ConfigMap; source != nil {
					mounted[source.Name] = append(mounted[source.Name], source.Items...)
				}
			}
		}
	}
	delete(mounted, "kube-root-ca.crt") // Every pod has it.
	return mounted
}

func settingsOf(pod *corev1.Pod, all ConfigMaps) podSettings {
	own := all[pod.Namespace]
	s := podSettings{variables: map[string]string{}, files: map[string]string{}}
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

func (s podSettings) hasVariable(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, has := s.variables[name]
		return has
	})
}

func (s podSettings) hasFlag(flags ...string) bool {
	return slices.ContainsFunc(s.arguments, func(argument string) bool {
		flag, _, _ := strings.Cut(argument, "=")
		return slices.Contains(flags, flag)
	})
}

func (s podSettings) hasOwnCredentials() bool {
	return s.hasVariable("AWS_ACCESS_KEY_ID", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", podIdentityVariable)
}

// text has all of the settings, a line for each variable.
func (s podSettings) text() string {
	lines := slices.Concat(s.arguments, slices.Collect(maps.Values(s.files)))
	for name, value := range s.variables {
		lines = append(lines, name+"="+value)
	}
	return strings.Join(lines, "\n")
}
