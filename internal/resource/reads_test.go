package resource_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestAssociationsAreReadOnlyForARoleThatPodsCanAssume(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.aws.Role(t, "nodes", "ec2.amazonaws.com")
	if _, err := s.on.EKS.CreatePodIdentityAssociation(s.ctx, &ekssdk.CreatePodIdentityAssociationInput{
		ClusterName: s.cluster.Name, Namespace: new("tools"), ServiceAccount: new("debug"), RoleArn: new(s.aws.Role(t, "pods", "pods.eks.amazonaws.com")),
	}); err != nil {
		t.Fatal(err)
	}
	for name, used := range map[string]bool{"nodes": false, "pods": true} {
		s.aws.ForgetCalls()
		seen, err := eks.UnusedRole{Role: iam.Role{AWS: s.on, Name: name}}.ObserveRemoval(s.ctx, plan.Claim{Owner: plan.Owner{Enablement: "test"}})
		described := slices.ContainsFunc(s.aws.Calls(), func(call sandbox.Call) bool { return call.Operation == "DescribePodIdentityAssociation" })
		if err != nil || described != used || len(seen.Findings) > 0 != used {
			t.Errorf("removing %s gives %+v and %v; associations were described: %t", name, seen.Findings, err, described)
		}
	}
}

func TestARoleHasItsARNBeforeIAMTellsIt(t *testing.T) {
	t.Parallel()
	const role = `<Role><RoleName>app</RoleName><Path>/team/</Path><Arn>AROAEXAMPLEEXAMPLE123</Arn>
		<AssumeRolePolicyDocument>{"Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":"*"}]}</AssumeRolePolicyDocument></Role>`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The lists find nothing of theirs in it.
		answer := "<ActionResponse><ActionResult>" + role + "</ActionResult></ActionResponse>"
		_, _ = io.WriteString(w, strings.NewReplacer("ActionRes", r.FormValue("Action")+"Res").Replace(answer))
	}))
	defer server.Close()
	target := cloud.Target{
		Clients: cloud.NewConnector(scene.Config(server.URL, sandbox.DefaultRegion, "sandbox")).Connect(cloud.Route{Region: sandbox.DefaultRegion}, ""),
		Place:   cloud.Place{Partition: "aws", Account: "111111111111"},
	}
	live, err := iam.ReadRole(t.Context(), target, "app")
	if err != nil {
		t.Fatal(err)
	}
	if *live.Arn != "arn:aws:iam::111111111111:role/team/app" {
		t.Errorf("its ARN is %s", *live.Arn)
	}
}

func TestTagsThatAreReadTogetherTakeOneCall(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ids := []string{s.cluster.ResourcesVpcConfig.SubnetIds[0], s.cluster.ResourcesVpcConfig.SubnetIds[1], *s.cluster.ResourcesVpcConfig.ClusterSecurityGroupId}
	tagOn := func(id string) ec2.Tag {
		return ec2.Tag{AWS: s.on, ResourceID: id, TagKey: "team/discovery", Value: "a", ReadWith: ids}
	}
	s.enablement(plan.Shared, ourOwner).Apply(tagOn(ids[1]))
	s.aws.ForgetCalls()
	ctx := cloud.WithReadCache(s.ctx)
	for _, id := range ids {
		if seen, err := tagOn(id).Observe(ctx, plan.Claim{}); err != nil || seen.Exists != (id == ids[1]) {
			t.Errorf("the tag on %s exists: %t, with the error %v", id, seen.Exists, err)
		}
	}
	if calls := s.aws.Calls(); len(calls) != 1 {
		t.Errorf("the calls are %+v", calls)
	}
}
