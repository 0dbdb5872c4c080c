package sandboxtest

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/reach"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/tools"
)

// Cluster creates an active cluster in API_AND_CONFIG_MAP mode, with no nodes. Every cluster of the account has the
// same two subnets. Kubernetes starts with the first request to its endpoint, and stops with the account's test.
//
// It has no VPC CNI, kube-proxy or CoreDNS, and works without them, unless SelfManagedAddons is among the edits.
// RoleARN administers the cluster: by an access entry or, in CONFIG_MAP mode, by aws-auth.
func (a *Account) Cluster(t testing.TB, name string, edit ...func(*eks.CreateClusterInput)) *ekstypes.Cluster {
	t.Helper()
	bare := func(in *eks.CreateClusterInput) { in.BootstrapSelfManagedAddons = new(false) }
	cluster, err := a.scene.Cluster(t.Context(), name, append([]func(*eks.CreateClusterInput){bare}, edit...)...)
	if err != nil {
		t.Fatal(err)
	}
	a.administer(t, cluster)
	return cluster
}

// ClusterLike creates a cluster as a tool does, which RoleARN administers. It has the VPC CNI, kube-proxy, CoreDNS and two
// working nodes in the group scene.SystemGroup.
func (a *Account) ClusterLike(t testing.TB, name string, shape scene.Shape, edit ...func(*eks.CreateClusterInput)) *ekstypes.Cluster {
	t.Helper()
	cluster, err := a.scene.ClusterLike(t.Context(), name, shape, edit...)
	if err != nil {
		t.Fatal(err)
	}
	a.administer(t, cluster)
	return cluster
}

func (a *Account) administer(t testing.TB, cluster *ekstypes.Cluster) {
	t.Helper()
	var err error
	if hasOnlyAWSAuth(cluster) {
		err = a.kubernetes(t, cluster).MapAdmin(t.Context(), a.RoleARN)
	} else {
		err = a.scene.Admit(t.Context(), cluster, a.RoleARN, kube.ClusterAdminPolicy)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// RevokeAccess takes away what Cluster gave to RoleARN, so that the endpoint no longer knows the role.
func (a *Account) RevokeAccess(t testing.TB, cluster *ekstypes.Cluster) {
	t.Helper()
	var err error
	if hasOnlyAWSAuth(cluster) {
		err = a.kubernetes(t, cluster).UnmapAdmin(t.Context(), a.RoleARN)
	} else {
		_, err = a.EKS.DeleteAccessEntry(t.Context(), &eks.DeleteAccessEntryInput{ClusterName: cluster.Name, PrincipalArn: &a.RoleARN})
	}
	if err != nil {
		t.Fatalf("revoke the access of %s: %v", a.RoleARN, err)
	}
}

// GrantAccess gives RoleARN, which must have no access entry, one with the named access policies in the whole cluster.
func (a *Account) GrantAccess(t testing.TB, cluster *ekstypes.Cluster, policies ...string) {
	t.Helper()
	if err := a.scene.Admit(t.Context(), cluster, a.RoleARN, policies...); err != nil {
		t.Fatal(err)
	}
}

func hasOnlyAWSAuth(cluster *ekstypes.Cluster) bool {
	return cluster.AccessConfig.AuthenticationMode == ekstypes.AuthenticationModeConfigMap
}

// StartKubernetes waits for the start, which on a busy machine takes longer than Fitout waits for an answer.
func (a *Account) StartKubernetes(t testing.TB, cluster *ekstypes.Cluster) {
	t.Helper()
	if err := a.kubernetes(t, cluster).Start(); err != nil {
		t.Fatal(err)
	}
}

// Kube returns the settings of a client that can do anything in the cluster, even a private one, as ScenerySession.
func (a *Account) Kube(t testing.TB, cluster *ekstypes.Cluster) *rest.Config {
	t.Helper()
	return a.kubernetes(t, cluster).AdminConfig()
}

// Run runs kubectl or helm with the rights that Kube gives, and returns all that it prints.
func (a *Account) Run(t testing.TB, cluster *ekstypes.Cluster, stdin, program string, args ...string) (string, error) {
	t.Helper()
	a.StartKubernetes(t, cluster)
	admin, home := a.Kube(t, cluster), t.TempDir()
	kubeconfig := filepath.Join(home, "kubeconfig")
	path, err := tools.Find(program)
	if err := errors.Join(err, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"main": {Server: admin.Host, CertificateAuthorityData: admin.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"main": {Token: admin.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{"main": {Cluster: "main", AuthInfo: "main"}},
		CurrentContext: "main",
	}, kubeconfig)); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), path, args...)
	command.Env, command.Stdin = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "AWS_EC2_METADATA_DISABLED=true", "GOGC=400"}, strings.NewReader(stdin)
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

func (a *Account) kubernetes(t testing.TB, cluster *ekstypes.Cluster) *kube.Cluster {
	t.Helper()
	found := a.Sandbox.Cluster(*cluster.Arn)
	if found == nil {
		t.Fatalf("cluster %s has been deleted or stopped", *cluster.Arn)
	}
	return found
}

// NodeGroup gives the cluster a managed group of two nodes, one in each zone.
func (a *Account) NodeGroup(t testing.TB, cluster *ekstypes.Cluster, name string, edit ...func(*eks.CreateNodegroupInput)) {
	t.Helper()
	if err := a.scene.NodeGroup(t.Context(), cluster, name, edit...); err != nil {
		t.Fatal(err)
	}
}

// NodeGroupBeside is NodeGroup with the subnets and security groups of the nodes that ClusterLike made.
func (a *Account) NodeGroupBeside(t testing.TB, cluster *ekstypes.Cluster, name string, edit ...func(*eks.CreateNodegroupInput)) {
	t.Helper()
	if err := a.scene.NodeGroupBeside(t.Context(), cluster, name, edit...); err != nil {
		t.Fatal(err)
	}
}

// Judge says whether an instance would work as a node of the cluster, and gives the reasons that AWS would not.
func (a *Account) Judge(t testing.TB, cluster *ekstypes.Cluster, instanceID string) reach.Verdict {
	t.Helper()
	verdict, err := a.kubernetes(t, cluster).Judge(t.Context(), instanceID)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

// FargateProfile sends the new pods of the namespaces to Fargate.
func (a *Account) FargateProfile(t testing.TB, cluster *ekstypes.Cluster, name string, namespaces ...string) {
	t.Helper()
	in := &eks.CreateFargateProfileInput{
		ClusterName: cluster.Name, FargateProfileName: &name,
		PodExecutionRoleArn: new(a.Role(t, "fargate-pod-role", "eks-fargate-pods.amazonaws.com")),
	}
	for _, namespace := range namespaces {
		in.Selectors = append(in.Selectors, ekstypes.FargateProfileSelector{Namespace: &namespace})
	}
	if _, err := a.EKS.CreateFargateProfile(t.Context(), in); err != nil {
		t.Fatalf("create Fargate profile %s: %v", name, err)
	}
}
