package kube_test

import (
	"context"
	"net/http/httptrace"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

var defaultNamespace = kube.Ref{Kind: kube.Kind("v1", "Namespace"), Name: "default"}

func wantFailure(t *testing.T, err error, want cloud.Failure, fragments ...string) {
	t.Helper()
	got, known := kube.Classify(err)
	if !known || got.Class != want.Class || got.Denied != want.Denied || got.Refused != want.Refused {
		t.Fatalf("%v is classified as %+v (known: %t), want %+v", err, got, known, want)
	}
	text := got.Message + " " + got.Remedy
	kt.WantText(t, text, fragments...)
	if strings.Contains(text+err.Error(), "k8s-aws-v1") || strings.Contains(text+err.Error(), "hunter2") {
		t.Errorf("a credential shows in %q or %q", text, err)
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	env := kt.NewEnv(t)
	env.Account.NodeGroup(t, env.Cluster, "nodes")
	for name, test := range map[string]func(*testing.T, *kt.Env){
		"a handle makes no call until it is used": testLazy,
		"handles share connections":               testSharedConnections,
		"the token is renewed":                    testTokenRenewal,
		"a missing kind is an absent object":      testReads,
		"a write is sent once":                    testWriteOnce,
		"a throttled dry run is sent again":       testDryRunAgain,
		"a passing 401 is got over":               testPassingUnauthorized,
		"refusals are classified":                 testRefusals,
		"a workload tells why it is not ready":    testWhyNotReady,
		"a snapshot tells of a sidecar's restart": testSnapshot,
	} {
		t.Run(name, func(t *testing.T) { test(t, env) })
	}

	// This one shuts everyone out, so it comes last.
	t.Run("missing access says what to grant", func(t *testing.T) {
		env.Account.RevokeAccess(t, env.Cluster)
		handle := env.Connect(kt.Name())
		_, err := handle.Get(t.Context(), defaultNamespace)
		wantFailure(t, err, cloud.Failure{Denied: true, Refused: true},
			"aws eks create-access-entry --region us-east-1 --cluster-name main --principal-arn "+env.Account.RoleARN, "arn:aws:eks::aws:cluster-access-policy/")

		env.Account.GrantAccess(t, env.Cluster)
		_, err = handle.List(t.Context(), kube.Kind("apps/v1", "Deployment"), kube.Query{Namespace: "default"})
		wantFailure(t, err, cloud.Failure{Denied: true, Refused: true}, "Grant list on deployments.apps in the namespace default")
	})
}

func testLazy(t *testing.T, env *kt.Env) {
	env.Account.ForgetCalls()
	handle := env.Connect(kt.Name())
	if calls := env.Account.Calls(); len(calls) > 0 {
		t.Errorf("connecting made calls: %+v", calls)
	}
	if kt.Must(handle.Get(t.Context(), defaultNamespace))(t) == nil {
		t.Error("the default namespace is absent")
	}
}

func testSharedConnections(t *testing.T, env *kt.Env) {
	var dialled atomic.Int32
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{TLSHandshakeStart: func() { dialled.Add(1) }})
	for range 10 {
		kt.Must(env.Connect(kt.Name()).Get(ctx, defaultNamespace))(t)
	}
	if dialled.Load() > 1 {
		t.Errorf("10 handles made %d connections", dialled.Load())
	}
}

func testTokenRenewal(t *testing.T, env *kt.Env) {
	handle := env.Connect(kt.Name())
	kt.Must(handle.Get(t.Context(), defaultNamespace))(t)
	// A token that is not due is used again, and is renewed once it has been refused.
	for due, want := range map[bool]int{true: 1, false: 2} {
		kt.Check(t, handle.ExpireToken(t.Context(), due))
		env.Account.ForgetCalls()
		kt.Must(handle.Get(t.Context(), defaultNamespace))(t)
		if calls := env.Account.Calls(); len(calls) != want {
			t.Errorf("where the token's being due is %t, the calls are %+v", due, calls)
		}
	}
}

func testPassingUnauthorized(t *testing.T, env *kt.Env) {
	e := kindtest.New(t, env)
	object := kt.Parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: "+kt.Name()+"}}")
	kt.Must(e.Kube.Get(t.Context(), kube.RefOf(object)))(t)
	var dialled atomic.Int32
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{TLSHandshakeStart: func() { dialled.Add(1) }})
	e.Fault(sandbox.Fault{Effect: sandbox.Unauthorized, Times: 1})
	kt.Must(e.Kube.Apply(ctx, object, kube.ApplyOptions{}))(t)
	if dialled.Load() == 0 {
		t.Error("the write was sent again on the connection that had refused it")
	}
}

func testReads(t *testing.T, env *kt.Env) {
	ctx, handle := t.Context(), env.Connect(kt.Name())
	for _, missing := range []kube.Ref{{Kind: kube.Kind("example.com/v1", "Widget"), Name: "a"}, {Kind: kube.Kind("apps/v1", "Widget"), Name: "a"}} {
		for _, ref := range []kube.Ref{missing, missing.AnyVersion()} {
			if kt.Must(handle.Serves(ctx, ref.Kind))(t) || kt.Must(handle.Get(ctx, ref))(t) != nil ||
				kt.Must(handle.List(ctx, ref.Kind, kube.Query{}))(t) != nil {
				t.Errorf("%v is not reported as absent", ref.Kind)
			}
		}
	}
	if !kt.Must(handle.Serves(ctx, kube.Kind("apps/", "Deployment")))(t) {
		t.Error("no version of Deployment is served")
	}
	found := kt.Must(kube.List[corev1.Namespace](ctx, handle, defaultNamespace.Kind, kube.Query{Labels: "kubernetes.io/metadata.name=default"}))(t)
	if len(found) != 1 || found[0].Status.Phase != corev1.NamespaceActive {
		t.Errorf("listed %+v, want the default namespace", found)
	}
}

func testDryRunAgain(t *testing.T, env *kt.Env) {
	e := kindtest.New(t, env)
	object := kt.Parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: "+kt.Name()+"}}")
	kt.Must(e.Kube.Get(t.Context(), kube.RefOf(object)))(t) // So that the next call is the dry run itself.
	fault := e.Fault(sandbox.Fault{Effect: sandbox.Throttle, Times: 1})
	kt.Must(e.Kube.Apply(t.Context(), object, kube.ApplyOptions{DryRun: true}))(t)
	if fault.Hits() != 1 {
		t.Errorf("it was throttled %d times", fault.Hits())
	}
}

func testWriteOnce(t *testing.T, env *kt.Env) {
	for effect, want := range map[sandbox.Effect]cloud.Failure{
		sandbox.Throttle: {Class: cloud.Retry, Refused: true}, sandbox.ServerError: {Class: cloud.Retry}, sandbox.LoseResponse: {Class: cloud.Retry},
	} {
		e := kindtest.New(t, env)
		object := kt.Parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: "+kt.Name()+"}}")
		write := kube.Write("kubernetes:Apply", "", func(ctx context.Context) error {
			_, err := e.Kube.Apply(ctx, object, kube.ApplyOptions{})
			return err
		})
		e.Fault(sandbox.Fault{Effect: effect, WritesOnly: true, Times: 1})
		_, err := write.Do(t.Context())
		wantFailure(t, err, want)
		if writes := e.Writes(); len(writes) != 1 {
			t.Errorf("on %s the write was sent %d times", effect, len(writes))
		}
		if id, _ := write.Do(t.Context()); id == "" {
			t.Errorf("after %s the write gave no audit id", effect)
		}
	}
}

func testRefusals(t *testing.T, env *kt.Env) {
	ctx, handle, namespace := t.Context(), env.Connect(kt.Name()), env.Namespace(t)
	apply := func(text string) error {
		_, err := handle.Apply(ctx, kt.Parse(t, strings.ReplaceAll(text, "NS", namespace)), kube.ApplyOptions{})
		return err
	}
	final, passing := cloud.Failure{Refused: true}, cloud.Failure{Class: cloud.Wait, Refused: true}
	wantFailure(t, apply("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS, name: Bad_Name}}"), final, "metadata.name")
	wantFailure(t, apply("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS, name: a}, datum: {}}"), final, "datum")
	wantFailure(t, apply("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: missing, name: a}}"), passing, "missing")
	wantFailure(t, apply("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}"), passing, "Widget.example.com")

	const plain = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS, name: a}}"
	kt.Check(t, apply(plain))
	wantFailure(t, apply(plain), passing, "has been modified")

	kt.Check(t, apply(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NS}
webhooks:
- name: down.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: NS, name: nothing}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]`))
	secret := kt.Parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: "+namespace+"}}")
	var err error
	kt.Eventually(t, func() string {
		if _, err = handle.DryRunCreate(ctx, secret); err == nil {
			return "the webhook is not called"
		}
		return ""
	})
	wantFailure(t, err, passing, "down.example.com")

	again := cloud.Failure{Class: cloud.Retry, Refused: true}
	wantFailure(t, apierrors.NewTooManyRequests(`admission webhook "example.com" denied the request: later`, 0), again, "later")
	wantFailure(t, apierrors.NewResourceExpired("The provided continue parameter is too old"), again, "too old")
}

func TestPrivateEndpoint(t *testing.T) {
	t.Parallel()
	env := kt.NewEnv(t, func(in *eks.CreateClusterInput) {
		in.ResourcesVpcConfig.EndpointPublicAccess, in.ResourcesVpcConfig.EndpointPrivateAccess = new(false), new(true)
		in.AccessConfig = &ekstypes.CreateAccessConfigRequest{AuthenticationMode: ekstypes.AuthenticationModeConfigMap}
	})
	get := func(proxyURL string) error {
		_, err := kube.Connect(env.Target(kt.Name()), proxyURL).Get(t.Context(), defaultNamespace)
		return err
	}
	wantFailure(t, get(""), cloud.Failure{Class: cloud.Retry, Refused: true}, "may be private", "proxy_url")
	wantFailure(t, get("ftp://user:hunter2@127.0.0.1"), cloud.Failure{Refused: true}, "proxy_url")
	kt.Check(t, get(env.Account.Sandbox.ProxyURL()))

	env.Account.RevokeAccess(t, env.Cluster)
	var err error
	kt.Eventually(t, func() string {
		if err = get(env.Account.Sandbox.ProxyURL()); err == nil {
			return "the role is still known"
		}
		return ""
	})
	wantFailure(t, err, cloud.Failure{Denied: true, Refused: true}, "aws-auth", "--arn "+env.Account.RoleARN)
}
