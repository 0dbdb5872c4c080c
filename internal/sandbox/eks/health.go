package eks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/sandbox/moto"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

const (
	// addressesForUpdate is how many free addresses a version update needs in each of the cluster's subnets.
	addressesForUpdate = 5
	unknownError       = "Unknown"
)

// updateErrors has the code with which a version update fails, by the health issue that makes it fail.
var updateErrors = map[string]string{
	"Ec2SubnetNotFound": "SubnetNotFound", "Ec2SecurityGroupNotFound": "SecurityGroupNotFound", "VpcNotFound": "VpcIdNotFound",
	noFreeAddresses: "IpNotAvailable", "IamRoleNotFound": "OperationNotPermitted", "AccessDenied": "OperationNotPermitted",
	"KmsKeyDisabled": "AccessDenied", "KmsKeyNotFound": "AccessDenied", "KmsKeyMarkedForDeletion": "AccessDenied", "KmsGrantRevoked": "AccessDenied",
}

// ClusterIssue is a fault in a cluster's health.
type ClusterIssue struct {
	Code        string   `json:"code"`
	Message     string   `json:"message"`
	ResourceIDs []string `json:"resourceIds,omitempty"`
}

type clusterIssues []ClusterIssue

func (issues clusterIssues) find(code string) *ClusterIssue {
	if i := slices.IndexFunc(issues, func(issue ClusterIssue) bool { return issue.Code == code }); i >= 0 {
		return &issues[i]
	}
	return nil
}

type clusterHealth struct {
	Issues clusterIssues `json:"issues"`
}

// AccountChanged says that a write may have changed the health of an account's clusters.
func (s *Service) AccountChanged(account string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes[account]++
}

func (s *Service) changesIn(account string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changes[account]
}

// updateHealth asks moto only after a change, which keeps DescribeCluster cheap.
func (c *call) updateHealth(ctx context.Context) error {
	cl := c.cluster
	if cl.healthReadAt != c.accountChanges {
		return c.readHealth(ctx)
	}
	cl.Health.Issues = append(append(clusterIssues{}, cl.issuesInAccount...), c.faults.ClusterIssues(cl.Name)...)
	return nil
}

// readHealth looks at what the cluster depends on in its account.
func (c *call) readHealth(ctx context.Context) error {
	cl := c.cluster
	var encryption []struct{ Provider struct{ KeyARN string } }
	_ = json.Unmarshal(cl.Encryption, &encryption) // Most clusters have none.
	needs := moto.ClusterNeeds{Subnets: cl.VPC.SubnetIDs, Groups: append([]string{cl.VPC.ClusterSecurityGroupID}, cl.VPC.SecurityGroupIDs...)}
	for _, config := range encryption {
		needs.Key = config.Provider.KeyARN
	}
	state, err := c.moto.ClusterState(ctx, c.Scope, needs)
	if err != nil {
		return fmt.Errorf("read the health of %s: %w", cl.Name, err)
	}
	principal, _ := wire.ParsePrincipal(cl.RoleARN)
	role, err := c.moto.Role(ctx, c.Region, principal)
	if err != nil && !errors.Is(err, moto.ErrNotFound) {
		return fmt.Errorf("read the health of %s: %w", cl.Name, err)
	}

	var issues clusterIssues
	add := func(code, message string, ids ...string) {
		if len(ids) > 0 {
			issues = append(issues, ClusterIssue{code, message, ids})
		}
	}
	var missing, full []string
	for _, id := range needs.Subnets {
		if free, exists := state.FreeAddresses[id]; !exists {
			missing = append(missing, id)
		} else if free < addressesForUpdate {
			full = append(full, id)
		}
	}
	add("Ec2SubnetNotFound", "One or more of the cluster's subnets could not be found.", missing...)
	add(noFreeAddresses, "One or more of the cluster's subnets has too few free IP addresses for cluster management operations.", full...)
	add("Ec2SecurityGroupNotFound", "One or more of the cluster's security groups could not be found.", state.MissingGroups...)
	if err != nil {
		add("IamRoleNotFound", "The cluster's IAM role could not be found.", cl.RoleARN)
	} else if !role.Trust.AllowsService("eks.amazonaws.com", "sts:AssumeRole") {
		add("AccessDenied", "Amazon EKS cannot assume the cluster's IAM role.", cl.RoleARN)
	}
	if needs.Key != "" && state.KeyState != "Enabled" {
		code := map[string]string{"Disabled": "KmsKeyDisabled", "PendingDeletion": "KmsKeyMarkedForDeletion"}[state.KeyState]
		add(cmp.Or(code, "KmsKeyNotFound"), "The cluster's KMS key cannot be used.", needs.Key)
	}
	cl.issuesInAccount, cl.healthReadAt = issues, c.accountChanges
	return c.updateHealth(ctx)
}
