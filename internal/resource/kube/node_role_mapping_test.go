package kube_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

const (
	nodeRole  = "arn:aws:iam::111122223333:role/nodes"
	nodeEntry = `- rolearn: ` + nodeRole + `
  username: system:node:{{EC2PrivateDNSName}}
  groups:
    - system:bootstrappers
    - system:nodes
`
	theirEntries = `# Ask the platform team first.
- rolearn: arn:aws:iam::111122223333:role/admins # On call.
  username: admin
  unknown: kept
`
)

// authScene has aws-auth to itself.
type authScene struct {
	scene
	mapping kube.NodeRoleMapping
}

func (s authScene) set(mapRoles string, labels map[string]string) {
	s.Helper()
	configMap := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "aws-auth", Labels: labels}, Data: map[string]string{"mapRoles": mapRoles, "mapUsers": "[] # None.\n"},
	}
	kt.Must(s.env.Admin.CoreV1().ConfigMaps("kube-system").Create(s.Context(), configMap, metav1.CreateOptions{}))(s)
}

func (s authScene) live() *corev1.ConfigMap {
	s.Helper()
	return kt.Must(s.env.Admin.CoreV1().ConfigMaps("kube-system").Get(s.Context(), "aws-auth", metav1.GetOptions{}))(s)
}

func (s authScene) edit(change func(mapRoles string) string) {
	s.Helper()
	live := s.live()
	live.Data["mapRoles"] = change(live.Data["mapRoles"])
	kt.Must(s.env.Admin.CoreV1().ConfigMaps("kube-system").Update(s.Context(), live, metav1.UpdateOptions{}))(s)
}

func (s authScene) want(mapRoles string) {
	s.Helper()
	if got := s.live().Data["mapRoles"]; got != mapRoles {
		s.Errorf("mapRoles is\n%s\nwant\n%s", got, mapRoles)
	}
}

func testAWSAuth(outer scene) {
	const key = "kube.node-role-mapping/" + nodeRole
	for _, c := range []struct {
		name string
		test func(authScene)
	}{
		{"a missing ConfigMap is made", func(s authScene) {
			s.Apply(s.mapping)
			s.want(nodeEntry)
			s.Apply()
			s.want("[]\n")
			s.Apply(s.mapping)
			s.want(nodeEntry)
		}},
		{"everything else survives", func(s authScene) {
			s.set(theirEntries, nil)
			s.Apply(s.mapping)
			s.Apply(s.mapping)
			s.want(theirEntries + nodeEntry)
			s.Apply()
			s.want(theirEntries)
			if live := s.live(); live.Data["mapUsers"] != "[] # None.\n" || len(live.Annotations) > 0 || len(s.Writes()) != 2 {
				s.Errorf("%d writes left %+v", len(s.Writes()), live)
			}
		}},
		{"comments survive where there is no entry", func(s authScene) {
			s.set("# Nothing yet.\n", nil)
			s.Apply(s.mapping)
			s.want("# Nothing yet.\n" + nodeEntry)
			s.Apply()
			kt.WantText(s, s.live().Data["mapRoles"], "# Nothing yet.")
		}},
		{"JSON is YAML too", func(s authScene) {
			s.set(`[{"rolearn":"arn:aws:iam::111122223333:role/admins","username":"admin"}]`, nil)
			s.Apply(s.mapping)
			kt.WantText(s, s.live().Data["mapRoles"], "role/admins", nodeRole)
		}},
		{"each type has its groups", func(s authScene) {
			s.mapping.Type = "EC2_WINDOWS"
			s.Apply(s.mapping)
			s.want(nodeEntry + "    - eks:kube-proxy-windows\n")
			s.mapping.Type = "FARGATE_LINUX"
			s.Apply(s.mapping)
			s.want(strings.Replace(nodeEntry, "EC2PrivateDNSName", "SessionName", 1) + "    - system:node-proxier\n")
		}},
		{"an edit of Fitout's entry is undone", func(s authScene) {
			s.Apply(s.mapping)
			s.edit(func(roles string) string { return roles + "    - system:masters\n" })
			kt.WantText(s, kindtest.Describe(s.Apply(s.mapping).Steps...), "system:masters")
			s.want(nodeEntry)
		}},
		{"a mark goes even if its entry has", func(s authScene) {
			s.Apply(s.mapping)
			s.edit(func(string) string { return theirEntries })
			s.Apply()
			if live := s.live(); len(live.Annotations) > 0 {
				s.Errorf("the mark stays: %v", live.Annotations)
			}
		}},
		{"a right entry is referenced", func(s authScene) {
			s.set(nodeEntry, map[string]string{"argocd.argoproj.io/instance": "access"})
			kindtest.WantChanges(s, s.Apply(s.mapping), "reference "+key)
			kindtest.WantChanges(s, s.Apply(), "release "+key)
			s.want(nodeEntry)
		}},
		{"a wrong entry is unfit", func(s authScene) {
			s.set(strings.Replace(nodeEntry, "    - system:nodes\n", "", 1), nil)
			kindtest.WantFinding(s, s.Plan(s.mapping), "prerequisite_unfit", "lacks the group system:nodes")
		}},
		{"bad YAML is a blocker", func(s authScene) {
			s.set("", nil)
			for _, bad := range []string{"- rolearn: a\n\tusername: b", "rolearn: a", "- groups: one", "- rolearn: a\n---\n- rolearn: b"} {
				s.edit(func(string) string { return bad })
				kindtest.WantFinding(s, s.Plan(s.mapping), "aws_auth_invalid")
			}
		}},
		{"GitOps is never written", func(s authScene) {
			s.set(theirEntries, map[string]string{"argocd.argoproj.io/instance": "access"})
			kindtest.WantFinding(s, s.Plan(s.mapping), "gitops_managed", "Argo CD", nodeRole, "system:bootstrappers")
			if writes := s.Decide(s.mapping).Writes; len(writes) > 0 {
				s.Errorf("it offers %+v", writes)
			}
		}},
		{"an edit in between is not lost", func(s authScene) {
			s.set("", nil)
			write := s.Decide(s.mapping).Writes[0]
			s.edit(func(string) string { return theirEntries })
			if _, err := write.Do(s.Context()); !apierrors.IsConflict(err) {
				s.Errorf("the write gave %v, want a conflict", err)
			}
			s.want(theirEntries)
		}},
		// A node group has the sandbox edit aws-auth, so this comes last.
		{"the entry stays for a node group", func(s authScene) {
			s.mapping.RoleARN = s.env.Account.Role(s, "shared-nodes", "ec2.amazonaws.com")
			s.Apply(s.mapping)
			s.env.Account.NodeGroup(s, s.env.Cluster, "later", func(in *eks.CreateNodegroupInput) { in.NodeRole = &s.mapping.RoleARN })
			kt.WantText(s, s.Apply().Steps[0].Note, "the node group later")
		}},
	} {
		outer.T.Run(c.name, func(t *testing.T) {
			s := scene{T: t, Enablement: kindtest.New(t, outer.env), env: outer.env}
			s.Sharing = plan.Shared
			if err := s.env.Admin.CoreV1().ConfigMaps("kube-system").Delete(t.Context(), "aws-auth", metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
				kt.Check(t, err)
			}
			c.test(authScene{s, kube.NodeRoleMapping{Kube: s.Kube, RoleARN: "arn:aws:iam::111122223333:role/some/path/nodes", Type: "EC2_LINUX"}})
		})
	}
}
