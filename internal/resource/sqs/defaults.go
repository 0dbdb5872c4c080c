package sqs

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
)

// setting is an attribute that a queue should have as SQS makes it. The first of its defaults is the one that a repair sets.
type setting struct {
	field     string
	attribute types.QueueAttributeName
	defaults  []string
}

// settings leaves out RedriveAllowPolicy, which can only narrow which queues may use this one for their dead letters,
// and FifoQueue and the attributes that go with it, which cannot be set on a standard queue.
var settings = []setting{
	{"visibility_timeout_seconds", types.QueueAttributeNameVisibilityTimeout, []string{"30"}},
	// 256 KiB is the default of Terraform, and was that of SQS.
	{"max_message_bytes", types.QueueAttributeNameMaximumMessageSize, []string{"1048576", "262144"}},
	{"receive_wait_seconds", types.QueueAttributeNameReceiveMessageWaitTimeSeconds, []string{"0"}},
	// It takes messages away before they have been handled.
	{"redrive_policy", types.QueueAttributeNameRedrivePolicy, []string{""}},
}

func (s setting) in(attributes map[string]string) string { return attributes[string(s.attribute)] }

// changedSettings are those that have left their defaults.
func changedSettings(live map[string]string) []setting {
	return lo.Filter(settings, func(s setting, _ int) bool { return s.in(live) != "" && !slices.Contains(s.defaults, s.in(live)) })
}

// compareDefaults shows the changed settings, and returns the attributes that put them back.
func compareDefaults(seen *plan.Observation, live map[string]string) map[string]string {
	resets := map[string]string{}
	for _, s := range changedSettings(live) {
		seen.Have[s.field], resets[string(s.attribute)] = s.in(live), s.defaults[0]
		seen.Want.SetIfAny(s.field, s.defaults[0])
	}
	return resets
}

// checkDefaults keeps an adoption from resetting what someone has chosen.
func checkDefaults(key plan.Key, live map[string]string) (findings []plan.Finding) {
	for _, s := range changedSettings(live) {
		remedy := lo.Ternary(s.defaults[0] == "", "Take it off the queue first.", "Set it to "+s.defaults[0]+" on the queue first.")
		findings = append(findings, plan.WouldLose(key, []string{fmt.Sprintf("its %s of %s", s.attribute, s.in(live))},
			"A spec has no field for that. "+remedy)...)
	}
	return findings
}
