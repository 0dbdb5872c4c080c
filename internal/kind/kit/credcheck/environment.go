package credcheck

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// variable is a container's variable, as far as it can be known without reading a Secret.
type variable struct {
	text string
	// hidden says that some or all of it comes from a Secret, or from a ConfigMap that could not be read.
	hidden bool
}

func (v variable) isSet() bool { return v.text != "" || v.hidden }

type environment struct {
	variables map[string]variable
	// incomplete says that envFrom may add variables whose names are not known.
	incomplete bool
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]+\)`)

// environmentOf follows the kubelet: envFrom in order, then env, in which $(NAME) is an earlier variable.
func environmentOf(container corev1.Container, configMaps map[string]map[string]string) environment {
	e := environment{variables: map[string]variable{}}
	for _, source := range container.EnvFrom {
		data, known := map[string]string(nil), false
		if source.ConfigMapRef != nil {
			data, known = configMaps[source.ConfigMapRef.Name]
		}
		e.incomplete = e.incomplete || !known
		for key, text := range data {
			e.variables[source.Prefix+key] = variable{text: text}
		}
	}
	for _, given := range container.Env {
		switch from := given.ValueFrom; {
		case from == nil:
			e.variables[given.Name] = e.expand(given.Value)
		case from.ConfigMapKeyRef != nil:
			data, known := configMaps[from.ConfigMapKeyRef.Name]
			if text, present := data[from.ConfigMapKeyRef.Key]; present || !known {
				e.variables[given.Name] = variable{text: text, hidden: !known}
			}
		case from.FieldRef != nil:
			e.variables[given.Name] = variable{text: from.FieldRef.FieldPath} // Such as the node's address, for a proxy there.
		default:
			e.variables[given.Name] = variable{hidden: true}
		}
	}
	return e
}

func (e environment) expand(text string) (expanded variable) {
	expanded.text = reference.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		earlier, defined := e.variables[found[2:len(found)-1]]
		if !defined {
			expanded.hidden = expanded.hidden || e.incomplete
			return found
		}
		expanded.hidden = expanded.hidden || earlier.hidden
		return earlier.text
	})
	return expanded
}

// set lists those of the names that have a value. SDKs take an empty variable to be unset.
func (e environment) set(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !e.variables[name].isSet() })
}

// VariablesOf gives a container's variables by name. One that comes from a Secret has as much of its text as is known.
func VariablesOf(container corev1.Container, configMaps map[string]map[string]string) map[string]string {
	texts := map[string]string{}
	for name, found := range environmentOf(container, configMaps).variables {
		if found.isSet() {
			texts[name] = found.text
		}
	}
	return texts
}

// ConfigMapsOf names the ConfigMaps that a container's variables come from.
func ConfigMapsOf(container corev1.Container) (names []string) {
	for _, source := range container.EnvFrom {
		if source.ConfigMapRef != nil {
			names = append(names, source.ConfigMapRef.Name)
		}
	}
	for _, given := range container.Env {
		if given.ValueFrom != nil && given.ValueFrom.ConfigMapKeyRef != nil {
			names = append(names, given.ValueFrom.ConfigMapKeyRef.Name)
		}
	}
	return names
}
