// Package doctor examines an installation: its database, its way into AWS and each cluster, and its work. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

// Status is how a check ended.
type Status string

// A warning limits what Fitout can do, and a failure stops it.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Check is one thing that was looked at.
type Check struct {
	Name string `json:"name"`
	// Cluster is an ARN, where the check is about one.
	Cluster string `json:"cluster,omitempty"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// NewCheck has no remedy yet.
func NewCheck(name string, status Status, format string, args ...any) Check {
	return Check{Name: name, Status: status, Message: fmt.Sprintf(format, args...)}
}

// WithRemedy says what to do.
func (c Check) WithRemedy(remedy string) Check {
	c.Remedy = remedy
	return c
}

// Options say what to examine.
type Options struct {
	// Pool and AWS are nil where they could not be had, which the caller reports.
	Pool *pgxpool.Pool
	AWS  *cloud.Connector
	// Clusters are names, ids or ARNs. With none, every cluster is examined.
	Clusters       []string
	SkipKubernetes bool
	// IAM, if it has a path and a boundary, has each account checked against them.
	IAM kind.IAMRules
	// Keys are the server's, and Names are those in its config.
	Keys  secret.Keys
	Names rules.Names
	// MakesOwnKey says that the database is a private one, with no key from elsewhere.
	MakesOwnKey bool
}

const (
	checkTimeout = 20 * time.Second
	// Leases go by the database's clock, and the time that a write needs to show by the replica's.
	allowedSkew = 2 * time.Second
)

// Run goes on past a check that fails, and skips what depends on it. Its error is for a cluster that is not registered.
func Run(ctx context.Context, options Options) ([]Check, error) {
	var checks []Check
	var usable, identified bool
	if options.Pool != nil {
		checks, usable = checkDatabase(ctx, options.Pool)
		checks = append(checks, checkKeys(ctx, options))
	}
	if options.AWS != nil {
		identity := checkIdentity(ctx, options.AWS)
		checks, identified = append(checks, identity...), !Any(identity, Failed)
	}
	if !usable {
		return append(checks, NewCheck("work", Skipped, "It needs a database with this release's schema."),
			NewCheck("clusters", Skipped, "It needs a database with this release's schema.")), nil
	}
	checks = append(checks, checkNames(ctx, options))
	checks = append(checks, checkWork(ctx, options.Pool)...)
	if !identified {
		return append(checks, NewCheck("clusters", Skipped, "It needs AWS credentials.")), nil
	}
	clusters, err := checkClusters(ctx, options)
	return append(checks, clusters...), err
}

// Any tells whether a check ended so.
func Any(checks []Check, status Status) bool {
	return slices.ContainsFunc(checks, func(check Check) bool { return check.Status == status })
}

// skewOf is how far another clock, read at some moment since asked, must be from this machine's.
func skewOf(other, asked time.Time) time.Duration { return max(asked.Sub(other), time.Until(other), 0) }
