package nodepool

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const memoryPin = "shape"

// memory is the shape that a request gave the pool. A spec is silent on most of it, so without this a group or a template that
// someone has deleted would come back with EKS's defaults. It is stored as JSON.
type memory struct {
	Settings eks.GroupSettings `json:"settings"`
	// Template has no user data, which often holds secrets. The name and the digest find that while the template is there.
	Template     ec2.Content `json:"template"`
	TemplateName string      `json:"template_name"`
	Digest       string      `json:"digest"`
	HasUserData  bool        `json:"has_user_data"`
}

// remember takes no template for a group that keeps the one that it has.
func (d *design) remember(own *ec2.LaunchTemplate) {
	kept := memory{
		Settings: d.want.GroupSettings, Template: d.want.template.Clone(),
		Digest: d.want.template.Digest(), HasUserData: d.want.template.Script() != "",
	}
	if kept.Template.UserData = nil; own != nil {
		kept.TemplateName = own.Name
	} else if d.base.LaunchTemplate != nil {
		kept.TemplateName = aws.ToString(d.base.LaunchTemplate.Name)
	}
	text, _ := json.Marshal(kept) // Plain data always encodes.
	d.Pin(memoryPin, string(text))
}

// recall reads the last request's memory, where the group or its template is gone.
func (d *design) recall(ctx context.Context) error {
	var kept memory
	isWhole := d.base != nil && (d.base.LaunchTemplate == nil || d.base.template != nil)
	if isWhole || len(d.recordedGroups()) == 0 || json.Unmarshal([]byte(d.LastPins[memoryPin]), &kept) != nil {
		return nil
	}
	d.memory = &kept
	if !kept.HasUserData || d.spec.UserData != nil {
		return nil
	}
	content, err := ec2.ReadContent(ctx, d.AWS, kept.TemplateName, kept.Digest)
	if content != nil {
		kept.Template = *content
	}
	return err
}

// checkMemory comes after the steps, so that a drift check shows them.
func (d *design) checkMemory() {
	if kept := d.memory; kept != nil && kept.HasUserData && d.spec.UserData == nil && aws.ToString(kept.Template.UserData) == "" {
		d.reportWaivable(plan.Blocker("launch_template_missing", d.spec.NodeGroup, "The launch template %s is gone, and its user data with it.", kept.TemplateName).
			WithRemedy(`Give user_data in the spec, or "" for none.`))
	}
}
