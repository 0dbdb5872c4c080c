package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/rules/waves"
)

// Each check has the server read a whole cluster.
const concurrentUpgradeChecks = 8

func (a *app) upgradeCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [CLUSTER]",
		Short: "Say what stands in the way of an upgrade, on a cluster or on many",
		Long: "Say what stands in the way of an upgrade, on a cluster or on those that the flags select. It has EKS refresh its insights, and changes nothing.\n" +
			"The exit code is 3 if a cluster has a blocker, 6 after --timeout, 1 if a cluster could not be checked at all, and otherwise 0.",
		Example: "  fitout upgrade check orders-dev\n  fitout upgrade check --environment dev --to 1.34\n  fitout upgrade check orders-dev --requests | fitout plan -f -",
		Args:    cobra.MaximumNArgs(1),
	}
	var question api.NewUpgradeCheck
	to := cmd.Flags().String("to", "", "the Kubernetes version, such as 1.34; each cluster's next when unset")
	question.Rollback = cmd.Flags().Bool("rollback", false, "check the way back to the minor before")
	cmd.Flags().StringToStringVar(&question.Images, "image", nil, "NAME=AMI, the new image of a node group or Karpenter pool that has a custom one")
	selector, watch, output := addSelectorFlags(cmd), timeoutFlag(cmd), addAssessmentFlags(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		if selector.isGiven() == (len(args) == 1) {
			return errors.New("fitout upgrade check takes either a cluster's name, ARN or id, or --all or other flags that select clusters")
		}
		if cmd.Flags().Changed("to") {
			question.To = to
		}
		checker := upgradeChecker{app: a, client: client, question: question, output: output, watch: watch}
		if len(args) == 1 {
			return checker.checkOne(ctx, args[0])
		}
		return checker.checkMany(ctx, selector)
	})
	return cmd
}

type upgradeChecker struct {
	*app
	client   *api.Client
	question api.NewUpgradeCheck
	output   *assessmentOutput
	watch    *watchOptions
}

var errCheckTimedOut = exitStatus{exitTimedOut, "stopped waiting for the check"}

func (c upgradeChecker) check(ctx context.Context, cluster string) (api.UpgradeCheck, error) {
	check, err := read[api.UpgradeCheck](c.client.CheckUpgrade(ctx, cluster, c.question))
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return check, errCheckTimedOut
	}
	return check, err
}

func (c upgradeChecker) checkOne(ctx context.Context, cluster string) error {
	waiting, cancel := c.watch.withTimeout(ctx)
	defer cancel()
	check, err := c.check(waiting, cluster)
	if err != nil {
		return err
	}
	if c.output.requests {
		err = c.showRequests(ctx, check)
	} else {
		err = show(c.app, c.narrow(check), printUpgradeCheck)
	}
	return cmp.Or(err, blockedError(check))
}

func (c upgradeChecker) checkMany(ctx context.Context, selector *selectorFlags) error {
	clusters, err := selectClusters(ctx, c.client, selector)
	if err != nil {
		return err
	}
	c.stderr().line(0, faint, "Checking %s.", english.Count(len(clusters), "cluster"))
	waiting, cancel := c.watch.withTimeout(ctx)
	defer cancel()
	answers, errs := make([]api.UpgradeCheck, len(clusters)), make([]error, len(clusters))
	var group errgroup.Group
	group.SetLimit(concurrentUpgradeChecks)
	for i, cluster := range clusters {
		group.Go(func() error {
			answers[i], errs[i] = c.check(waiting, cluster.ID)
			return nil
		})
	}
	_ = group.Wait() // Each cluster has its own error.

	checks, counts := []api.UpgradeCheck{}, map[string]int{}
	for i, cluster := range clusters {
		switch {
		case errs[i] == nil:
			checks = append(checks, answers[i])
			counts[upgradeCheckWords(answers[i].State)]++
		case c.leavesOut(cluster, errs[i]):
			counts["left out"]++
			c.stderr().line(0, plain, "Left out %s: %s", cluster.Name, inOneLine(errs[i]))
		default:
			counts["not checked"]++
			c.stderr().line(0, yellow, "Could not check %s: %s", cluster.Name, inOneLine(errs[i]))
		}
	}
	var unchecked error
	if failed := counts["not checked"]; slices.Contains(errs, error(errCheckTimedOut)) {
		unchecked = errCheckTimedOut
	} else if failed > 0 || len(checks) == 0 {
		unchecked = fmt.Errorf("%d of %s could not be checked", len(clusters)-len(checks), english.Count(len(clusters), "cluster"))
	}
	return cmp.Or(c.showMany(ctx, checks, counts), blockedError(checks...), unchecked)
}

// leavesOut tells a refusal that is no failure among many: the cluster is another team's, or has no such upgrade ahead of it.
func (c upgradeChecker) leavesOut(cluster api.Cluster, err error) bool {
	refusal, refused := errors.AsType[apiError](err)
	ofVersion := len(refusal.Errors) == 1 && refusal.Errors[0].Pointer == "/to" && !lo.FromPtr(c.question.Rollback)
	isPast := c.question.To == nil || semver.Compare("v"+lo.FromPtr(cluster.KubernetesVersion), "v"+*c.question.To) > 0
	return refused && (refusal.Status == http.StatusForbidden || ofVersion && isPast)
}

func inOneLine(err error) string {
	if refusal, refused := errors.AsType[apiError](err); refused {
		return refusal.Detail
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}

// selectClusters gives those that are there and that the flags select, by name. There is at least one.
func selectClusters(ctx context.Context, client *api.Client, flags *selectorFlags) ([]api.Cluster, error) {
	if _, err := flags.selector(); err != nil {
		return nil, err
	}
	selector := waves.Selector{
		Names: flags.names, Except: flags.except, Environments: flags.environments, Teams: flags.teams, Regions: flags.regions, Accounts: flags.accounts, Labels: flags.labels,
	}
	clusters, _, err := readList[api.Cluster](0, func(size *int, token *string) (*http.Response, error) {
		return client.ListClusters(ctx, &api.ListClustersParams{PageSize: size, PageToken: token})
	})
	if err != nil {
		return nil, err
	}
	clusters = lo.Filter(clusters, func(c api.Cluster, _ int) bool {
		return c.GoneAt == nil && selector.Matches(waves.Cluster{Name: c.Name, Environment: c.Environment, Team: c.Team, Region: c.Region, Account: c.AccountID, Labels: c.Labels})
	})
	if len(clusters) == 0 {
		return nil, errors.New("the flags select no cluster that you can see")
	}
	slices.SortStableFunc(clusters, func(a, b api.Cluster) int { return cmp.Compare(a.Name, b.Name) })
	return clusters, nil
}

func (c upgradeChecker) narrow(check api.UpgradeCheck) api.UpgradeCheck {
	check.Findings = c.output.narrow(api.Assessment{Findings: check.Findings}).Findings
	return check
}

func (c upgradeChecker) showRequests(ctx context.Context, checks ...api.UpgradeCheck) error {
	return c.showOffers(ctx, c.client, lo.Map(checks, func(check api.UpgradeCheck, _ int) api.Assessment {
		return api.Assessment{ClusterID: check.ClusterID, ClusterName: check.ClusterName, Findings: c.narrow(check).Findings}
	}))
}

// showMany has the blocked clusters first, and ends with a line for each.
func (c upgradeChecker) showMany(ctx context.Context, checks []api.UpgradeCheck, counts map[string]int) error {
	if c.output.requests {
		return c.showRequests(ctx, checks...)
	}
	order := []api.UpgradeCheckState{api.UpgradeCheckStateBlocked, api.UpgradeCheckStateWarnings, api.UpgradeCheckStateReady}
	slices.SortStableFunc(checks, func(a, b api.UpgradeCheck) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	narrowed := lo.Map(checks, func(check api.UpgradeCheck, _ int) api.UpgradeCheck { return c.narrow(check) })
	return show(c.app, narrowed, func(p *printer, narrowed []api.UpgradeCheck) {
		named := lo.CountValuesBy(checks, func(check api.UpgradeCheck) string { return check.ClusterName })
		rows := [][]string{{"CLUSTER", "ENVIRONMENT", "FROM", "TO", "STATE", "BLOCKERS", "WARNINGS"}}
		for i, check := range narrowed {
			if named[check.ClusterName] > 1 {
				check.ClusterName += " " + check.ClusterID
			}
			printUpgradeCheck(p, check)
			p.blank()
			found := lo.CountValuesBy(checks[i].Findings, func(advice api.Advice) api.Severity { return advice.Severity })
			rows = append(rows, []string{
				check.ClusterName, check.Environment, check.From, check.To, string(check.State), fmt.Sprint(found[api.SeverityBlocker]), fmt.Sprint(found[api.SeverityWarning]),
			})
		}
		if len(checks) > 0 {
			p.table(0, rows)
			p.blank()
		}
		p.line(0, bold, "Clusters: %s.", formatCounts(counts))
	})
}

func upgradeCheckWords(state api.UpgradeCheckState) string {
	return lo.Ternary(state == api.UpgradeCheckStateWarnings, "with warnings", string(state))
}

func printUpgradeCheck(p *printer, check api.UpgradeCheck) {
	hop := lo.Ternary(check.From == check.To, "finishing "+check.To, check.From+" to "+check.To)
	p.line(0, bold, "%s (%s), %s: %s", check.ClusterName, check.Environment, hop, upgradeCheckWords(check.State))
	printAdvice(p, check.Findings)
}

func blockedError(checks ...api.UpgradeCheck) error {
	if blocked := lo.CountBy(checks, func(check api.UpgradeCheck) bool { return check.State == api.UpgradeCheckStateBlocked }); blocked > 0 {
		return exitStatus{exitBlocked, "the upgrade would be blocked on " + english.Count(blocked, "cluster")}
	}
	return nil
}
