// Package kubetest gives a test a sandbox cluster, and clients for it.
package kubetest

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

// Env is a cluster in an account of its own, with clients that stand for its other users.
type Env struct {
	Account *sandboxtest.Account
	Cluster *ekstypes.Cluster
	Admin   *kubernetes.Clientset
	Dynamic *dynamic.DynamicClient

	connector *cloud.Connector
}

// NewEnv makes a cluster without nodes, which runs until the test ends.
func NewEnv(t testing.TB, edit ...func(*eks.CreateClusterInput)) *Env {
	t.Helper()
	account := sandboxtest.NewAccount(t, "us-east-1")
	cluster := account.Cluster(t, "main", edit...)
	account.StartKubernetes(t, cluster)
	return EnvOf(t, account, cluster)
}

// NewEnvLike makes a cluster as a tool does. Its Kubernetes starts with the first call to it.
func NewEnvLike(t testing.TB, shape scene.Shape, edit ...func(*eks.CreateClusterInput)) *Env {
	t.Helper()
	account := sandboxtest.NewAccount(t, "us-west-2")
	return EnvOf(t, account, account.ClusterLike(t, "orders", shape, edit...))
}

// Kubectl runs a command as the cluster's administrator, and returns what it prints.
func (e *Env) Kubectl(t testing.TB, stdin, arguments string) string {
	t.Helper()
	return Must(e.Account.Run(t, e.Cluster, stdin, "kubectl", strings.Fields(arguments)...))(t)
}

// EnvOf is for a cluster that is there. Its Kubernetes starts with the first call to it.
func EnvOf(t testing.TB, account *sandboxtest.Account, cluster *ekstypes.Cluster) *Env {
	t.Helper()
	config := account.Kube(t, cluster)
	own := scene.Config(account.Sandbox.URL(), account.Region, account.Sandbox.AccessKey(sandbox.DefaultAccount, "fitout"))
	return &Env{
		Account: account, Cluster: cluster, Admin: kubernetes.NewForConfigOrDie(config), Dynamic: dynamic.NewForConfigOrDie(config),
		connector: cloud.NewConnector(own),
	}
}

// Target reaches the cluster as Fitout does, under a session name that the sandbox's calls and faults go by.
func (e *Env) Target(session string) cloud.Target {
	return cloud.Target{
		Clients: e.connector.Connect(cloud.Route{Region: e.Account.Region, RoleARN: e.Account.RoleARN}, session),
		Place:   cloud.Place{Partition: e.Account.Partition, Region: e.Account.Region, Account: e.Account.ID},
		Cluster: *e.Cluster.Name,
	}
}

// Connect is a new handle.
func (e *Env) Connect(session string) *kube.Cluster { return kube.Connect(e.Target(session), "") }

var namesMade atomic.Int64

// Name is one that no other has, or starts with.
func Name() string { return "t" + strconv.FormatInt(1000+namesMade.Add(1), 10) }

// Namespace makes one that is not Fitout's.
func (e *Env) Namespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Name()}}
	Must(e.Admin.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{}))(t)
	return namespace.Name
}

// Must fails the test on an error: Must(call())(t).
func Must[Value any](value Value, err error) func(testing.TB) Value {
	return func(t testing.TB) Value {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Parse reads one object from YAML.
func Parse(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	var object unstructured.Unstructured
	Check(t, yaml.Unmarshal([]byte(text), &object))
	return &object
}

// Eventually asks until the answer is empty, and otherwise fails with the last one.
func Eventually(t testing.TB, whyNot func() string) {
	t.Helper()
	var last string
	if err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
		last = whyNot()
		return last == "", nil
	}); err != nil {
		t.Fatalf("gave up waiting: %s", last)
	}
}

// WantText fails unless the text holds all the fragments.
func WantText(t testing.TB, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%q is not in:\n%s", fragment, text)
		}
	}
}
