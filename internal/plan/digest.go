package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
)

// digestOfWrites hashes what a plan writes. It leaves out wording and order, which may differ between two plans that do the same.
func digestOfWrites(owner Owner, p Plan) string {
	type write struct {
		Action  Action
		Changes []Change
	}
	writes, rollback := map[Key]write{}, map[Key]Action{}
	for _, step := range p.Changes() {
		writes[step.ID] = write{step.Action, step.Changes}
	}
	if p.Rollback != nil {
		for _, step := range p.Rollback.Steps {
			rollback[step.ID] = step.Action
		}
	}
	return hashOf(owner, writes, p.Access, rollback)
}

// WithDigest sets the digest that an approver quotes, which also covers effects and warnings. Call it once the plan has all its findings.
func (p Plan) WithDigest() Plan {
	var warnings []string
	for _, finding := range p.Findings {
		if finding.Severity == SeverityWarning {
			warnings = append(warnings, finding.approvalKey())
		}
	}
	p.Digest = hashOf(p.Digest, p.Effects(), slices.Compact(slices.Sorted(slices.Values(warnings))))
	return p
}

// CoversWarnings returns a *StaleError for a warning that the plan's approvers were not given.
func (p Plan) CoversWarnings(fresh []Finding) error {
	for _, finding := range fresh {
		isApproved := func(approved Finding) bool {
			return approved.Severity == SeverityWarning && approved.approvalKey() == finding.approvalKey()
		}
		if finding.Severity == SeverityWarning && !finding.Transient && !slices.ContainsFunc(p.Findings, isApproved) {
			return stale("a warning has appeared: %s", finding.Message)
		}
	}
	return nil
}

// transientName matches the part of an object that comes and goes on a busy cluster: a pod's own name, or the minute in that of a CronJob's Job.
var transientName = regexp.MustCompile(`^(Pod[/ ][^/]+)/.*$|^(Job[/ ].+)-\d{8,}$`)

// approvalKey is as much of a warning as an approval covers: its code and its workload.
func (f Finding) approvalKey() string {
	return f.Code + " " + transientName.ReplaceAllString(f.Object, "$1$2")
}

func hashOf(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // Plain data always encodes, and a hash takes any write.
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
