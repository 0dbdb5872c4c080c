package podcheck

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

// allowing takes lines of an action and a resource.
func allowing(lines ...string) policydoc.Document {
	var document policydoc.Document
	for _, line := range lines {
		action, resource, _ := strings.Cut(line, " ")
		document.Statement = append(document.Statement,
			policydoc.Statement{Effect: policydoc.Allow, Action: policydoc.Values{action}, Resource: policydoc.Values{resource}})
	}
	return document
}

func grantsOf(lines ...string) []policydoc.Grant {
	return policydoc.GrantsOnlyIn([]policydoc.Document{allowing(lines...)}, nil)
}

func actionsOf(grants []policydoc.Grant) string {
	var actions []string
	for _, grant := range grants {
		actions = append(actions, grant.Actions...)
	}
	return strings.Join(sets.List(sets.New(actions...)), " ")
}

func TestWhichGrantsAWorkloadShowsASignOf(t *testing.T) {
	role := grantsOf("s3:GetObject arn:aws:s3:::invoices/*", "s3:PutObject arn:aws:s3:::invoices-archive/*", "s3:ListAllMyBuckets *",
		"sqs:SendMessage arn:aws:sqs:us-west-2:1:orders", "dynamodb:Query arn:aws:dynamodb:us-west-2:1:table/carts-*", "kms:Decrypt *")
	for settings, want := range map[string]string{
		"INVOICE_BUCKET=invoices": "s3:GetObject s3:ListAllMyBuckets",
		"INVOICE_BUCKET=invoices\nJOBS=https://sqs.us-west-2.amazonaws.com/1/orders": "s3:GetObject s3:ListAllMyBuckets sqs:SendMessage",
		"target: s3://invoices-archive/2026":                                         "s3:ListAllMyBuckets s3:PutObject",
		"S3_BUCKET=":                                                                 "s3:GetObject s3:ListAllMyBuckets s3:PutObject", // Its value is in a Secret.
		"queueUrl: ${URL}":                                                           "sqs:SendMessage",
		"STORE=carts-prod\nKMS_KEY_ID=1":                                             "dynamodb:Query kms:Decrypt",
		"AWS_REGION=us-west-2\nSTABLE=1":                                             "",
	} {
		shown, rest := grantsShownBy(settings, role)
		if got := actionsOf(shown); got != want || len(strings.Fields(got+" "+actionsOf(rest))) != 6 {
			t.Errorf("%q shows %q, and not %q; want %q", settings, got, actionsOf(rest), want)
		}
	}
}

func TestWhichGrantsNoIdentityCovers(t *testing.T) {
	role := grantsOf("s3:GetObject arn:aws:s3:::invoices/*", "sqs:SendMessage *")
	for name, c := range map[string]struct {
		identities []policydoc.Document
		want       string
	}{
		"none":               {nil, "s3:GetObject sqs:SendMessage"},
		"two between them":   {[]policydoc.Document{allowing("s3:Get* *"), allowing("sqs:SendMessage *")}, ""},
		"another resource":   {[]policydoc.Document{allowing("s3:GetObject arn:aws:s3:::other/*", "sqs:* *")}, "s3:GetObject"},
		"an administrator's": {[]policydoc.Document{allowing("* *")}, "s3:GetObject sqs:SendMessage"},
	} {
		if got := actionsOf(uncovered(role, c.identities)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSignsOfAWSInAPodsSettings(t *testing.T) {
	const mounted = "volumes: [{name: v, configMap: {name: files, items: [{key: %s, path: p}]}}]"
	configs := ConfigMaps{wt.Namespace: {
		"env": {"UPLOADS_BUCKET": "uploads", "LEVEL": "debug"}, "keys": {"AWS_ACCESS_KEY_ID": "x"},
		"files": {
			"app.yaml": "storage:\n  s3:\n    bucket: loki-chunks\n", "app.properties": "cloud.aws.s3.bucket=media\n",
			"nginx.conf": "proxy_pass http://db.rds.amazonaws.com;\ntoken_bucket: 20\n",
		},
	}}
	for _, c := range []struct {
		app               wt.App
		evidence, buckets string
	}{
		{wt.App{Container: "envFrom: [{configMapRef: {name: env}}]"}, "it has the variable UPLOADS_BUCKET", "uploads"},
		{wt.App{Container: "env: [{name: TARGET_BUCKET, valueFrom: {configMapKeyRef: {name: env, key: UPLOADS_BUCKET}}}]"},
			"it has the variable TARGET_BUCKET", "uploads"},
		{wt.App{Container: "env: [{name: LEVEL, valueFrom: {configMapKeyRef: {name: env, key: LEVEL}}}]"}, "", ""},
		{wt.App{Container: "env: [{name: SQS_URL, valueFrom: {secretKeyRef: {name: s, key: k}}}]"}, "it has the variable SQS_URL", ""},
		{wt.App{Container: "envFrom: [{configMapRef: {name: missing}}, {secretRef: {name: env}}]"}, "", ""},
		{wt.App{Container: "args: [sync, 's3://backups/db']"}, "its arguments name something in AWS", "backups"},
		{wt.App{Pod: fmt.Sprintf(mounted, "app.yaml")}, "it mounts the ConfigMap files, which names something in AWS", "loki-chunks"},
		{wt.App{Pod: fmt.Sprintf(mounted, "app.properties")}, "it mounts the ConfigMap files, which names something in AWS", "media"},
		{wt.App{Pod: fmt.Sprintf(mounted, "nginx.conf")}, "", ""},
	} {
		w := wt.Snapshot(c.app).Workloads[0]
		if got := awsUseOf(w, settingsOf(w.Sample, configs)); got.evidence != c.evidence || strings.Join(got.buckets, " ") != c.buckets {
			t.Errorf("%s%s: got %q with %v", c.app.Container, c.app.Pod, got.evidence, got.buckets)
		}
	}
	if w := wt.Snapshot(wt.App{Container: "envFrom: [{configMapRef: {name: keys}}]"}).Workloads[0]; !settingsOf(w.Sample, configs).hasOwnCredentials() {
		t.Error("keys from a ConfigMap are not seen")
	}
}
