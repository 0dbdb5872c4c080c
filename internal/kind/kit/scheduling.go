package kit

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// Scheduling says where pods may run. See Scheduling in api/openapi.yaml.
type Scheduling struct {
	NodeSelector map[string]string   `json:"node_selector"`
	Tolerations  []corev1.Toleration `json:"tolerations"`
	Affinity     json.RawMessage     `json:"affinity"`
}

// Validate finds what Kubernetes would refuse or ignore. A custom resource or an add-on would take it, and then make no pod.
func (s Scheduling) Validate() input.Errors {
	var errs input.Errors
	if _, err := s.affinity(); err != nil {
		errs.Add("/affinity", "is not a pod's affinity: %v", err)
	}
	for key, value := range s.NodeSelector {
		if reasons := slices.Concat(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)); len(reasons) > 0 {
			errs.Add(input.Pointer("node_selector", key), "is not a label: %s", strings.Join(reasons, "; "))
		}
	}
	if slices.ContainsFunc(s.Tolerations, func(t corev1.Toleration) bool {
		return t.Operator == corev1.TolerationOpExists && t.Value != "" || t.Operator != corev1.TolerationOpExists && t.Key == ""
	}) {
		errs.Add("/tolerations", "one with the operator Exists takes no value, and any other needs a key")
	}
	return errs
}

func (s Scheduling) affinity() (*corev1.Affinity, error) {
	if len(s.Affinity) == 0 {
		return nil, nil
	}
	affinity := &corev1.Affinity{}
	unknownFields, err := kjson.UnmarshalStrict(s.Affinity, affinity)
	if len(unknownFields) > 0 {
		err = unknownFields[0]
	}
	return affinity, err
}

// Requiring adds a rule to each of the node affinity's required terms, which would replace a chart's own.
func (s Scheduling) Requiring(rule corev1.NodeSelectorRequirement) Scheduling {
	affinity, _ := s.affinity()
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return s
	}
	terms := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	for i := range terms {
		terms[i].MatchExpressions = append(terms[i].MatchExpressions, rule)
	}
	s.Affinity, _ = json.Marshal(affinity) // It was decoded from JSON.
	return s
}

// Values has the settings that are given, under the names that pods, charts and add-ons share.
func (s Scheduling) Values() helm.Values {
	values := helm.Values{}
	if len(s.NodeSelector) > 0 {
		values["nodeSelector"] = s.NodeSelector
	}
	if len(s.Tolerations) > 0 {
		values["tolerations"] = s.Tolerations
	}
	if len(s.Affinity) > 0 {
		values["affinity"] = s.Affinity
	}
	return values
}

// Admits tells whether a pod may be placed on a node. It judges labels and taints, and not whether there is room.
func (s Scheduling) Admits(node *corev1.Node) bool {
	affinity, _ := s.affinity()
	return kube.MayRunOn(corev1.PodSpec{NodeSelector: s.NodeSelector, Affinity: affinity, Tolerations: s.Tolerations}, node)
}
