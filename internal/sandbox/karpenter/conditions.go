package karpenter

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Upstream's types of condition.
const (
	ready = "Ready"

	amisReady           = "AMIsReady"
	subnetsReady        = "SubnetsReady"
	securityGroupsReady = "SecurityGroupsReady"
	profileReady        = "InstanceProfileReady"
	validated           = "ValidationSucceeded"

	classReady = "NodeClassReady"

	launched    = "Launched"
	registered  = "Registered"
	initialized = "Initialized"
	drifted     = "Drifted"
)

type conditions []metav1.Condition

func met(conditionType string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: conditionType}
}

func failed(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

func unknown(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionUnknown, Reason: reason, Message: message}
}

func (c conditions) get(conditionType string) metav1.Condition {
	if found := meta.FindStatusCondition(c, conditionType); found != nil {
		return *found
	}
	return unknown(conditionType, "AwaitingReconciliation", "object is awaiting reconciliation")
}

func (c conditions) isTrue(conditionType string) bool {
	return meta.IsStatusConditionTrue(c, conditionType)
}

func (c *conditions) set(generation int64, condition metav1.Condition) {
	condition.ObservedGeneration = generation
	meta.SetStatusCondition((*[]metav1.Condition)(c), condition)
}

// setReady sums up the dependent conditions, and adds any that is missing as unknown.
// One of an older generation keeps Ready unknown, whatever it says.
func (c *conditions) setReady(generation int64, dependents ...string) {
	summary := unknown(ready, "ReconcilingDependents", "")
	var unhealthy []string
	for _, name := range dependents {
		if meta.FindStatusCondition(*c, name) == nil {
			c.set(generation, c.get(name))
		}
		dependent := c.get(name)
		current := dependent.ObservedGeneration == generation
		if !current || dependent.Status != metav1.ConditionTrue {
			unhealthy = append(unhealthy, name+"="+string(dependent.Status))
		}
		if current && dependent.Status == metav1.ConditionFalse {
			summary = failed(ready, "UnhealthyDependents", "")
		}
	}
	summary.Message = strings.Join(unhealthy, ", ")
	if len(unhealthy) == 0 {
		summary = met(ready)
	}
	c.set(generation, summary)
}
