package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// NodeRoleMappingType is the type in a NodeRoleMapping's key.
const NodeRoleMappingType = "kube.node-role-mapping"

// NodeRoleMapping lets the nodes that have a role join the cluster, by one entry in aws-auth. It is plan.Shared.
type NodeRoleMapping struct {
	Kube *kube.Cluster
	// RoleARN may have a path.
	RoleARN string
	// Type is that of the access entry that would do the same: EC2_LINUX, EC2_WINDOWS or FARGATE_LINUX.
	Type string
}

// Key implements plan.Resource. It holds the role's ARN as aws-auth has it.
func (m NodeRoleMapping) Key() plan.Key { return plan.NewKey(NodeRoleMappingType, m.role()) }

func (m NodeRoleMapping) role() string { return cloud.WithoutPath(m.RoleARN) }

func (m NodeRoleMapping) entry() (roleEntry, error) {
	entry := roleEntry{RoleARN: m.role(), Username: "system:node:{{EC2PrivateDNSName}}", Groups: []string{"system:bootstrappers", "system:nodes"}}
	switch m.Type {
	case "EC2_LINUX":
	case "EC2_WINDOWS":
		entry.Groups = append(entry.Groups, "eks:kube-proxy-windows")
	case "FARGATE_LINUX":
		entry.Username, entry.Groups = "system:node:{{SessionName}}", append(entry.Groups, "system:node-proxier")
	default:
		return roleEntry{}, fmt.Errorf("aws-auth has no form for nodes of type %q", m.Type)
	}
	return entry, nil
}

// Instruction says how to make the entry by hand.
func (m NodeRoleMapping) Instruction() string {
	entry, _ := m.entry() // Observe reports a type that has no form.
	return fmt.Sprintf("give mapRoles the entry {rolearn: %q, username: %q, groups: [%s]}", entry.RoleARN, entry.Username, strings.Join(entry.Groups, ", "))
}

func (m NodeRoleMapping) fields(entry *roleEntry) plan.Fields {
	fields := plan.Fields{"role": m.role()}
	if entry != nil {
		fields["username"], fields["groups"] = entry.Username, strings.Join(slices.Sorted(slices.Values(entry.Groups)), ", ")
	}
	return fields
}

// Effects implements plan.EffectDeclarer.
func (NodeRoleMapping) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (m NodeRoleMapping) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	wanted, err := m.entry()
	if err != nil {
		return plan.Observation{}, err
	}
	auth, err := readAWSAuth(ctx, m.Kube)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Want: m.fields(&wanted)}
	if auth.unreadable != nil {
		seen.Findings = []plan.Finding{m.unreadable(auth)}
		return seen, nil
	}

	found := auth.roles.find(m.role())
	if found != nil {
		seen.Exists, seen.Owner, seen.Have, seen.Foreign.Unfit = true, auth.ownerOf(m.role()), m.fields(found), whyUnfit(*found, wanted)
		// Someone else's entry may grant more than nodes need. Fitout's own may not.
		if seen.Foreign.Unfit == "" && (seen.Owner != claim.Owner || len(plan.Diff(seen.Have, seen.Want)) == 0) {
			return seen, nil
		}
	}
	if manager := manifest.GitOpsManager(auth.configMap); manager != "" {
		seen.Foreign.Unfit, seen.Findings = "", []plan.Finding{manifest.GitOpsBlocker(m.Key(), manager, awsAuthRef.String(), m.Instruction())}
		return seen, nil
	}
	text, err := auth.roles.with(wanted)
	if err != nil {
		return plan.Observation{}, fmt.Errorf("editing mapRoles: %w", err)
	}
	seen.Writes = []plan.Write{auth.write(m.Kube, text, m.role(), claim.Owner)}
	if found == nil {
		seen.Access.Read = eks.JoinAccess(m.Kube.Target(), m.RoleARN)
	}
	return seen, nil
}

func whyUnfit(found, wanted roleEntry) string {
	if found.Username != wanted.Username {
		return fmt.Sprintf("its username is %q, not %q", found.Username, wanted.Username)
	}
	for _, group := range wanted.Groups {
		if !slices.Contains(found.Groups, group) {
			return "it lacks the group " + group
		}
	}
	return ""
}

func (m NodeRoleMapping) unreadable(auth awsAuth) plan.Finding {
	return plan.Blocker("aws_auth_invalid", string(m.Key()),
		"The mapRoles of aws-auth cannot be read: %s.", strings.Join(strings.Fields(auth.unreadable.Error()), " ")).
		WithRemedy("Fix it with `kubectl edit configmap aws-auth --namespace kube-system`. Fitout does not rewrite what it cannot read.")
}

// ObserveRemoval implements plan.Removable.
func (m NodeRoleMapping) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	auth, err := readAWSAuth(ctx, m.Kube)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Owner: auth.ownerOf(m.role()), Have: m.fields(nil)}
	// An owner that has outlived its entry goes too, or it would claim the next entry for that role.
	seen.Exists = seen.Owner != plan.Owner{}
	if auth.unreadable != nil {
		seen.Findings = []plan.Finding{m.unreadable(auth)}
		return seen, nil
	}
	found := auth.roles.find(m.role())
	seen.Exists, seen.Have = seen.Exists || found != nil, m.fields(found)
	if seen.Owner != claim.Owner {
		return seen, nil
	}
	if manager := manifest.GitOpsManager(auth.configMap); manager != "" {
		seen.Exists = found != nil
		seen.Findings = []plan.Finding{manifest.GitOpsBlocker(m.Key(), manager, awsAuthRef.String(), "take the entry for "+m.role()+" out of mapRoles")}
		return seen, nil
	}

	text := auth.configMap.Data[mapRolesKey]
	if found != nil {
		// EKS makes no entry of its own for a node group that took the role later.
		if seen.Keep, err = eks.WhatJoinsAs(ctx, m.Kube.Target(), m.role()); err != nil || seen.Keep != "" {
			return seen, err
		}
		if text, err = auth.roles.without(m.role()); err != nil {
			return plan.Observation{}, fmt.Errorf("editing mapRoles: %w", err)
		}
	}
	seen.Writes = []plan.Write{auth.write(m.Kube, text, m.role(), plan.Owner{})}
	return seen, nil
}
