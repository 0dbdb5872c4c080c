package permission

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// Needs lists the rights that a call depends on, by AWS's service authorization reference. Where the sandbox does not
// know a call's resource, that is "*", which only a statement on every resource allows.
func (a Account) Needs(ctx context.Context, req *wire.Request) ([]Need, error) {
	own := Need{Action: req.Service + ":" + req.Operation, Resource: "*", Keys: Keys{"aws:RequestedRegion": {req.Region}}}
	switch {
	case own.Action == "sts:GetCallerIdentity":
		return nil, nil
	case own.Action == "sts:AssumeRole":
		return []Need{own.on(req.Form.Get("RoleArn"))}, nil
	case own.Action == "ssm:GetParameter":
		return a.ssmNeeds(req, own)
	case req.Service == "eks" && slices.Contains(eksReads, req.Operation):
		return []Need{own.on(a.eksResource(req))}, nil
	case own.Action == "iam:GetInstanceProfile":
		return a.iamNeeds(ctx, req, own)
	case !req.IsWrite():
		return []Need{own}, nil
	}
	switch req.Service {
	case "autoscaling":
		return a.scalingNeeds(ctx, req, own)
	case "ec2":
		return a.ec2Needs(ctx, req, own)
	case "eks":
		return a.eksNeeds(ctx, req, own)
	case "events":
		return a.eventsNeeds(req, own)
	case "iam":
		return a.iamNeeds(ctx, req, own)
	case "sqs":
		return a.sqsNeeds(req, own)
	}
	return []Need{own}, nil
}

func (n Need) on(resource string, more ...Keys) Need {
	n.Resource, n.Keys = resource, maps.Clone(n.Keys)
	for _, keys := range more {
		maps.Copy(n.Keys, keys)
	}
	return n
}

// withTagging adds the right to tag, which a create call needs if it has tags.
func withTagging(create Need, action string) []Need {
	if len(create.Keys["aws:TagKeys"]) == 0 {
		return []Need{create}
	}
	return []Need{create, {Action: action, Resource: create.Resource, Keys: create.Keys}}
}

func passing(roleARN, service string) Need {
	return Need{Action: "iam:PassRole", Resource: roleARN, Keys: Keys{"iam:PassedToService": {service}}}
}

func (k Keys) setIfAny(name, value string) {
	if value != "" {
		k[name] = []string{value}
	}
}

func requestKeys(tags []tag) Keys {
	keys := Keys{}
	for _, t := range tags {
		keys["aws:RequestTag/"+t.Key], keys["aws:TagKeys"] = []string{t.Value}, append(keys["aws:TagKeys"], t.Key)
	}
	return keys
}

func resourceKeys(tags []tag) Keys {
	keys := Keys{}
	for _, t := range tags {
		keys["aws:ResourceTag/"+t.Key] = []string{t.Value}
	}
	return keys
}

func tagsInForm(form url.Values, list string) (tags []tag) {
	for i := 1; form.Has(fmt.Sprintf("%s.%d.Key", list, i)); i++ {
		item := fmt.Sprintf("%s.%d.", list, i)
		tags = append(tags, tag{form.Get(item + "Key"), form.Get(item + "Value")})
	}
	return tags
}

func tagsInMap(values map[string]string) (tags []tag) {
	for key, value := range values {
		tags = append(tags, tag{key, value})
	}
	return tags
}

func decode(req *wire.Request, input any) error {
	if len(req.Body) == 0 {
		return nil
	}
	if err := json.Unmarshal(req.Body, input); err != nil {
		return fmt.Errorf("read the input of %s: %w", req.Operation, err)
	}
	return nil
}

func (a Account) ssmNeeds(req *wire.Request, own Need) ([]Need, error) {
	var in struct{ Name string }
	err := decode(req, &in)
	if strings.HasPrefix(in.Name, "/aws/service/") {
		a.Account = "" // A public parameter is no account's.
	}
	return []Need{own.on(a.arn("ssm", path.Join("parameter", in.Name)))}, err
}

func (a Account) sqsNeeds(req *wire.Request, own Need) ([]Need, error) {
	var in struct {
		QueueName, QueueURL string
		Tags                map[string]string
	}
	err := decode(req, &in)
	return withTagging(own.on(a.arn("sqs", path.Base(in.QueueName+in.QueueURL)), requestKeys(tagsInMap(in.Tags))), "sqs:TagQueue"), err
}

func (a Account) eventsNeeds(req *wire.Request, own Need) ([]Need, error) {
	var in struct {
		Name, Rule, ResourceARN string
		Tags                    []tag
		Targets                 []struct{ ARN, RoleARN string }
	}
	err := decode(req, &in)
	if own = own.on(in.ResourceARN, requestKeys(in.Tags)); in.ResourceARN == "" {
		own.Resource = a.arn("events", "rule/"+in.Name+in.Rule)
	}
	var passed []Need
	for _, target := range in.Targets {
		if own.Keys["events:TargetArn"] = append(own.Keys["events:TargetArn"], target.ARN); target.RoleARN != "" {
			passed = append(passed, passing(target.RoleARN, "events.amazonaws.com"))
		}
	}
	return append(withTagging(own, "events:TagResource"), passed...), err
}

func (a Account) scalingNeeds(ctx context.Context, req *wire.Request, own Need) (needs []Need, _ error) {
	groups := map[string]bool{}
	for field, values := range req.Form {
		if field == "AutoScalingGroupName" || strings.HasSuffix(field, ".ResourceId") {
			groups[values[0]] = true
		}
	}
	if len(groups) == 0 {
		return []Need{own}, nil
	}
	for name := range groups {
		var live struct {
			Tags []tag `xml:"DescribeAutoScalingGroupsResult>AutoScalingGroups>member>Tags>member"`
		}
		if err := a.query(ctx, "autoscaling", "DescribeAutoScalingGroups", url.Values{"AutoScalingGroupNames.member.1": {name}}, &live); err != nil {
			return nil, err
		}
		needs = append(needs, own.on(a.arn("autoscaling", "autoScalingGroup:*:autoScalingGroupName/"+name),
			resourceKeys(live.Tags), requestKeys(tagsInForm(req.Form, "Tags.member"))))
	}
	return needs, nil
}
