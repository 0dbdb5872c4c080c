package nodepool

import (
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const shapePin = "shape"

// savedShape is the shape that a request gave the pool, stored as JSON in a pin. A spec is silent on most of it, so without this
// a group or a template that someone has deleted would come back with EKS's defaults.
type savedShape struct {
	Settings eks.GroupSettings `json:"settings"`
	// Template has no user data, which often holds secrets. The name and the digest find that while the template is there.
	Template     ec2.Content `json:"template"`
	TemplateName string      `json:"template_name"`
	Digest       string      `json:"digest"`
	HasUserData  bool        `json:"has_user_data"`
}

// saveShape pins the wanted shape. The template is nil for a group that keeps the one that it has.
func saveShape(c *change, ownTemplate *ec2.LaunchTemplate) {
	content := c.want.template
	saved := savedShape{Settings: c.want.GroupSettings, Template: content.Clone(), Digest: content.Digest(), HasUserData: content.Script() != ""}
	saved.Template.UserData = nil
	if ownTemplate != nil {
		saved.TemplateName = ownTemplate.Name
	} else if used := c.pool.base.LaunchTemplate; used != nil {
		saved.TemplateName = aws.ToString(used.Name)
	}
	text, _ := json.Marshal(saved) // Plain data always encodes.
	c.Pin(shapePin, string(text))
}

// loadShape gives the shape of the last request, where the group or its template is gone. The template, if found, has its user data.
func loadShape(r *request, base *nodeGroup, template *ec2.Content) *savedShape {
	var saved savedShape
	isIntact := base != nil && !base.hasLostTemplate()
	if isIntact || len(recordedGroups(r.Input)) == 0 || json.Unmarshal([]byte(r.LastPins[shapePin]), &saved) != nil {
		return nil
	}
	if template != nil {
		saved.Template = *template
	}
	return &saved
}

// lacksUserData tells that the shape had user data, which neither it nor the spec has now. It is false for nil.
func (s *savedShape) lacksUserData(spec spec) bool {
	return s != nil && s.HasUserData && spec.UserData == nil && aws.ToString(s.Template.UserData) == ""
}

// checkSavedShape is a check, and no part of findPool, so that a drift check still shows the steps.
func checkSavedShape(c *change) []plan.Finding {
	if !c.pool.saved.lacksUserData(c.spec) {
		return nil
	}
	return one(c.Waivable(plan.Blocker("launch_template_missing", c.spec.NodeGroup,
		"The launch template %s is gone, and its user data with it.", c.pool.saved.TemplateName).
		WithRemedy(`Give user_data in the spec, or "" for none.`)))
}
