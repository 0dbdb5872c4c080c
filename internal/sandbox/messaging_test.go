package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

type values = map[string]string

func TestCreateQueueRefusals(t *testing.T) {
	a := newAccount(t)
	for name, tc := range map[string]struct {
		queue            string
		attributes, tags values
		code             string
	}{
		"long name":           {queue: strings.Repeat("q", 81), code: "InvalidParameterValue"},
		"dot in the name":     {queue: "a.b", code: "InvalidParameterValue"},
		"both kinds of SSE":   {queue: "q", attributes: values{"KmsMasterKeyId": "alias/k", "SqsManagedSseEnabled": "true"}, code: "InvalidAttributeValue"},
		"short retention":     {queue: "q", attributes: values{"MessageRetentionPeriod": "59"}, code: "InvalidAttributeValue"},
		"large messages":      {queue: "q", attributes: values{"MaximumMessageSize": "1048577"}, code: "InvalidAttributeValue"},
		"policy is not JSON":  {queue: "q", attributes: values{"Policy": "{"}, code: "InvalidAttributeValue"},
		"unknown attribute":   {queue: "q", attributes: values{"Colour": "red"}, code: "InvalidAttributeName"},
		"star in a tag value": {queue: "q", tags: values{"k": "*"}, code: "InvalidParameterValue"},
	} {
		t.Run(name, func(t *testing.T) {
			in := &sqs.CreateQueueInput{QueueName: &tc.queue, Attributes: tc.attributes, Tags: tc.tags}
			wantRefusal(t, errOf(a.SQS.CreateQueue(t.Context(), in)), tc.code, "")
		})
	}
}

func TestQueueLifeCycle(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	const policy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"sqs:SendMessage"}]}`
	create := &sqs.CreateQueueInput{QueueName: new("q"), Attributes: values{"Policy": policy, "SqsManagedSseEnabled": "true"}, Tags: values{"a": "1", "b": "2"}}
	url := must(a.SQS.CreateQueue(ctx, create)).QueueUrl
	wantEqual(t, "URL", *url, a.Sandbox.URL()+"/"+a.ID+"/q")
	wantEqual(t, "URL of a repeat", must(a.SQS.CreateQueue(ctx, create)).QueueUrl, url)
	different := &sqs.CreateQueueInput{QueueName: new("q"), Attributes: values{"DelaySeconds": "5"}}
	wantType[*sqstypes.QueueNameExists](t, errOf(a.SQS.CreateQueue(ctx, different)))

	for _, step := range []struct {
		set          values
		key, managed string
	}{
		{values{"KmsMasterKeyId": "alias/k"}, "alias/k", "false"},
		{values{"MessageRetentionPeriod": "300"}, "alias/k", "false"},
		{values{"SqsManagedSseEnabled": "true"}, "", "true"},
		{values{"KmsMasterKeyId": "", "SqsManagedSseEnabled": "false"}, "", "false"},
	} {
		must(a.SQS.SetQueueAttributes(ctx, &sqs.SetQueueAttributesInput{QueueUrl: url, Attributes: step.set}))
		got := must(a.SQS.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: url, AttributeNames: []sqstypes.QueueAttributeName{"All"}})).Attributes
		wantEqual(t, fmt.Sprint("after ", step.set),
			[]string{got["KmsMasterKeyId"], got["SqsManagedSseEnabled"], strings.ReplaceAll(got["Policy"], " ", "")},
			[]string{step.key, step.managed, policy})
	}

	must(a.SQS.TagQueue(ctx, &sqs.TagQueueInput{QueueUrl: url, Tags: values{"c": "3"}}))
	must(a.SQS.UntagQueue(ctx, &sqs.UntagQueueInput{QueueUrl: url, TagKeys: []string{"a"}}))
	wantEqual(t, "tags", must(a.SQS.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: url})).Tags, values{"b": "2", "c": "3"})

	must(a.SQS.DeleteQueue(ctx, &sqs.DeleteQueueInput{QueueUrl: url}))
	err := errOf(a.SQS.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: new("q")}))
	wantType[*sqstypes.QueueDoesNotExist](t, err)
	wantRefusal(t, err, "AWS.SimpleQueueService.NonExistentQueue", "")
	err = errOf(a.SQS.CreateQueue(ctx, create))
	wantType[*sqstypes.QueueDeletedRecently](t, err)
	wantRefusal(t, err, "AWS.SimpleQueueService.QueueDeletedRecently", "60 seconds")
}

func ruleInput(name string) *eventbridge.PutRuleInput {
	return &eventbridge.PutRuleInput{Name: &name, EventPattern: new(`{"source":["aws.ec2"]}`)}
}

func targets(ids ...string) []eventtypes.Target {
	var list []eventtypes.Target
	for _, id := range ids {
		list = append(list, eventtypes.Target{Id: &id, Arn: new("arn:aws:sqs:us-west-2:123456789012:" + id)})
	}
	return list
}

func TestRuleLifeCycle(t *testing.T) {
	a, ctx, name := newAccount(t), t.Context(), new("r")
	tag := func(key string) []eventtypes.Tag { return []eventtypes.Tag{{Key: &key, Value: new("v")}} }
	first, second := ruleInput(*name), ruleInput(*name)
	first.Description, first.Tags, second.Tags = new("why"), tag("first"), tag("ignored")
	arn := must(a.Events.PutRule(ctx, first)).RuleArn
	must(a.Events.PutTargets(ctx, &eventbridge.PutTargetsInput{Rule: name, Targets: targets("a")}))
	must(a.Events.PutRule(ctx, second))

	tags := must(a.Events.ListTagsForResource(ctx, &eventbridge.ListTagsForResourceInput{ResourceARN: arn})).Tags
	if len(tags) != 1 || *tags[0].Key != "first" {
		t.Errorf("an update changed the tags to %v", tags)
	}
	must(a.Events.TagResource(ctx, &eventbridge.TagResourceInput{ResourceARN: arn, Tags: tag("more")}))
	must(a.Events.UntagResource(ctx, &eventbridge.UntagResourceInput{ResourceARN: arn, TagKeys: []string{"first"}}))
	wantEqual(t, "omitted description", must(a.Events.DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: name})).Description, nil)

	wantRefusal(t, errOf(a.Events.PutRule(ctx, ruleInput(strings.Repeat("r", 65)))), "ValidationException", "64")
	wantRefusal(t, errOf(a.Events.TagResource(ctx, &eventbridge.TagResourceInput{ResourceARN: arn, Tags: tag("a,b")})), "ValidationException", "")
	sixth := &eventbridge.PutTargetsInput{Rule: name, Targets: targets("b", "c", "d", "e", "f")}
	wantType[*eventtypes.LimitExceededException](t, errOf(a.Events.PutTargets(ctx, sixth)))
	wantRefusal(t, errOf(a.Events.DeleteRule(ctx, &eventbridge.DeleteRuleInput{Name: name})), "ValidationException", "has targets")

	must(a.Events.RemoveTargets(ctx, &eventbridge.RemoveTargetsInput{Rule: name, Ids: []string{"a"}}))
	for range 2 {
		must(a.Events.DeleteRule(ctx, &eventbridge.DeleteRuleInput{Name: name}))
	}
	wantType[*eventtypes.ResourceNotFoundException](t, errOf(a.Events.DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: name})))
	wantType[*eventtypes.ResourceNotFoundException](t, errOf(a.Events.ListTargetsByRule(ctx, &eventbridge.ListTargetsByRuleInput{Rule: name})))
	wantType[*eventtypes.ResourceNotFoundException](t, errOf(a.Events.ListTagsForResource(ctx, &eventbridge.ListTagsForResourceInput{ResourceARN: arn})))
}
