package drain

import (
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fitout-eks/fitout/internal/kube/placement"
)

const (
	// The autoscaler would remove new nodes that are still empty, and old ones that an abort needs.
	keepAnnotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
	// These say that Fitout did it, so that it never undoes what someone else has done to a node.
	keptByFitout     = "fitout/kept"
	cordonedByFitout = "fitout/cordoned"
	// labelsSetAside has the labels that Fitout has taken off a cordoned node, as a selector.
	labelsSetAside = "fitout/labels-set-aside"
)

func has(node *corev1.Node, annotation string) bool { return node.Annotations[annotation] == "true" }

// openNodes comes before any wait, in which the autoscaler could take the empty nodes that the pods are to go to.
func (l *look) openNodes() action {
	occupied := len(l.podsOn(l.from)) > 0
	var ops []op
	for _, node := range l.to {
		edit := editOf(node)
		edit.uncordon()
		edit.restoreLabels()
		if occupied {
			edit.keep()
		}
		ops = edit.appendTo(ops)
	}
	return action{ops: ops, midWay: len(l.memo.Batch) > 0}
}

func (l *look) cordonNodes() action {
	if l.stopping && len(l.memo.Batch) == 0 {
		return action{}
	}
	var ops []op
	aside := placement.LabelsToSetAside(l.Snapshot, l.from, nil)
	for _, node := range l.from {
		edit := editOf(node)
		if has(node, cordonedByFitout) && !node.Spec.Unschedulable {
			// Without the mark, a resumed run cordons it again.
			edit.uncordon()
			edit.restoreLabels()
			l.memo.Halting = "someone has uncordoned the node " + node.Name + "."
			return action{ops: []op{edit}, midWay: true}
		}
		edit.cordon()
		edit.keep()
		edit.setAside(aside[node.Name])
		ops = edit.appendTo(ops)
	}
	l.cordoning = len(ops) > 0
	return action{ops: ops, midWay: len(l.memo.Batch) > 0}
}

func (l *look) releaseNodes() action {
	var ops []op
	for _, node := range l.to {
		edit := editOf(node)
		edit.release()
		ops = edit.appendTo(ops)
	}
	return action{ops: ops}
}

// setLabelsAside is for the old nodes that EKS has cordoned.
func (l *look) setLabelsAside() (ops []op) {
	aside := placement.LabelsToSetAside(l.Snapshot, l.from, nil)
	for _, node := range lo.Filter(l.from, func(node *corev1.Node, _ int) bool { return node.Spec.Unschedulable }) {
		edit := editOf(node)
		edit.setAside(aside[node.Name])
		ops = edit.appendTo(ops)
	}
	return ops
}

func (l *look) restoreLabels() (ops []op) {
	for _, node := range l.from {
		edit := editOf(node)
		edit.restoreLabels()
		ops = edit.appendTo(ops)
	}
	return ops
}

// HasLabelsAside tells a node that a move or a guard has taken labels off.
func HasLabelsAside(node *corev1.Node) bool { return node.Annotations[labelsSetAside] != "" }

// Reopened is a node as it will be once a move to its group has undone what an earlier move from it did.
func Reopened(node *corev1.Node) *corev1.Node {
	open := *node
	open.Labels = labels.Merge(node.Labels, editOf(node).labelsAside())
	if has(node, cordonedByFitout) {
		open.Spec.Unschedulable = false
		open.Spec.Taints = lo.Filter(node.Spec.Taints, func(taint corev1.Taint, _ int) bool { return taint.Key != corev1.TaintNodeUnschedulable })
	}
	return &open
}

// nodeEdit is a merge patch, in which nil removes a label or an annotation.
type nodeEdit struct {
	Metadata struct {
		Labels      map[string]*string `json:"labels,omitempty"`
		Annotations map[string]*string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Unschedulable *bool `json:"unschedulable,omitempty"`
	} `json:"spec"`

	node *corev1.Node
	done []string
}

func editOf(node *corev1.Node) *nodeEdit {
	edit := &nodeEdit{node: node}
	edit.Metadata.Labels, edit.Metadata.Annotations = map[string]*string{}, map[string]*string{}
	return edit
}

func (e *nodeEdit) set(done string, value *string, annotations ...string) {
	e.done = append(e.done, done)
	for _, annotation := range annotations {
		e.Metadata.Annotations[annotation] = value
	}
}

func (e *nodeEdit) cordon() {
	if !e.node.Spec.Unschedulable {
		e.Spec.Unschedulable = new(true)
		e.set("cordoned", new("true"), cordonedByFitout)
	}
}

func (e *nodeEdit) uncordon() {
	if has(e.node, cordonedByFitout) {
		e.Spec.Unschedulable = new(false)
		e.set("uncordoned", nil, cordonedByFitout)
	}
}

func (e *nodeEdit) keep() {
	if _, decided := e.node.Annotations[keepAnnotation]; !decided {
		e.set("kept from the autoscaler", new("true"), keepAnnotation, keptByFitout)
	}
}

func (e *nodeEdit) release() {
	if has(e.node, keptByFitout) {
		e.set("left to the autoscaler", nil, keepAnnotation, keptByFitout)
	}
}

func (e *nodeEdit) labelsAside() labels.Set {
	aside, _ := labels.ConvertSelectorToLabelsMap(e.node.Annotations[labelsSetAside]) // Only setAside writes it.
	return aside
}

func (e *nodeEdit) setAside(keys []string) {
	if len(keys) == 0 {
		return
	}
	aside := e.labelsAside()
	for _, key := range keys {
		aside[key], e.Metadata.Labels[key] = e.node.Labels[key], nil
	}
	e.set("without the label "+strings.Join(keys, ", "), new(aside.String()), labelsSetAside)
}

func (e *nodeEdit) restoreLabels() {
	aside := e.labelsAside()
	for key, value := range aside {
		e.Metadata.Labels[key] = &value
	}
	if len(aside) > 0 {
		e.set("with its labels again", nil, labelsSetAside)
	}
}

func (e *nodeEdit) appendTo(ops []op) []op {
	if len(e.done) == 0 {
		return ops
	}
	return append(ops, e)
}
