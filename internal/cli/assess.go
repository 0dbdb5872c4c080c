package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/english"
)

// assessmentOutput says what to print of assessments.
type assessmentOutput struct {
	code     string
	requests bool
}

func addAssessmentFlags(cmd *cobra.Command) *assessmentOutput {
	var output assessmentOutput
	cmd.Flags().StringVar(&output.code, "code", "", "only the findings with this code")
	cmd.Flags().BoolVar(&output.requests, "requests", false, "print the requests that the findings offer, for fitout apply -f -")
	return &output
}

// narrow leaves the findings that are asked for. A request that fixes nothing is printed only when its code is given.
func (o *assessmentOutput) narrow(assessment api.Assessment) api.Assessment {
	assessment.Findings = lo.Filter(assessment.Findings, func(advice api.Advice, _ int) bool {
		if o.code != "" {
			return advice.Code == o.code
		}
		return !o.requests || !advice.Optional
	})
	return assessment
}

func (a *app) assessCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "assess [CLUSTER]",
		Short: "Say what needs attention on a cluster, or on many",
		Long: "Say what needs attention on a cluster, or on those that the flags select. It writes nothing to the accounts or the clusters.\n" +
			"The exit code is 1 if a check could not run, 6 after --timeout, and otherwise 0, whatever was found.",
		Example: "  fitout assess orders-dev\n  fitout assess --all\n  fitout assess --environment dev --requests | fitout plan -f -",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.AddCommand(a.assessListCommand())
	selector, watch := addSelectorFlags(cmd), timeoutFlag(cmd)
	output := addAssessmentFlags(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		if selector.isGiven() == (len(args) == 1) {
			return errors.New("fitout assess takes either a cluster's name, ARN or id, or --all or other flags that select clusters")
		} else if len(args) == 1 {
			return a.assessOne(ctx, client, args[0], output)
		}
		_, assessed, stopped := sweeper[api.Assessment]{
			check: api.SweepCheckAssessment, list: assessmentPages(ctx, client, api.ListAssessmentsParams{}),
			idOf: func(assessment api.Assessment) string { return assessment.ClusterID },
			isSettled: func(assessment api.Assessment, startedAt time.Time) bool {
				return assessment.CheckedAt.After(startedAt)
			},
		}.run(ctx, a, client, selector, watch)
		if assessed == nil {
			return stopped
		}
		return cmp.Or(a.showAssessments(ctx, client, assessed, output), stopped, incompleteError(assessed...))
	})
	return cmd
}

func (a *app) assessOne(ctx context.Context, client *api.Client, cluster string, output *assessmentOutput) error {
	assessment, err := read[api.Assessment](client.AssessCluster(ctx, cluster))
	if err != nil {
		return err
	}
	assessment = output.narrow(assessment)
	if output.requests {
		return cmp.Or(a.showOffers(ctx, client, []api.Assessment{assessment}), incompleteError(assessment))
	}
	return cmp.Or(show(a, assessment, printAssessment), incompleteError(assessment))
}

func assessmentPages(ctx context.Context, client *api.Client, filter api.ListAssessmentsParams) pageCall {
	return func(size *int, token *string) (*http.Response, error) {
		filter.PageSize, filter.PageToken = size, token
		return client.ListAssessments(ctx, &filter)
	}
}

func (a *app) assessListCommand() *cobra.Command {
	var state, environment, team string
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "Show the last assessment of each cluster",
		Example: "  fitout assess list --state findings\n  fitout assess list --code leftovers --requests | fitout apply -f -",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&state, "state", "", "only this state: clean, findings or incomplete")
	cmd.Flags().StringVar(&environment, "environment", "", "only this environment")
	cmd.Flags().StringVar(&team, "team", "", "only this team's")
	output := addAssessmentFlags(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
		stored, _, err := readList[api.Assessment](0, assessmentPages(ctx, client, api.ListAssessmentsParams{
			State: lo.EmptyableToPtr(api.AssessmentState(state)), Code: lo.EmptyableToPtr(output.code),
			Environment: lo.EmptyableToPtr(environment), Team: lo.EmptyableToPtr(team),
		}))
		if err != nil {
			return err
		}
		return a.showAssessments(ctx, client, stored, output)
	})
	return cmd
}

func incompleteError(assessments ...api.Assessment) error {
	var incomplete int
	for _, assessment := range assessments {
		if assessment.State == api.AssessmentStateIncomplete {
			incomplete++
		}
	}
	if incomplete > 0 {
		return fmt.Errorf("some checks could not run on %s, so there may be more to find", english.Count(incomplete, "cluster"))
	}
	return nil
}

func (a *app) showAssessments(ctx context.Context, client *api.Client, assessments []api.Assessment, output *assessmentOutput) error {
	assessments = lo.Map(assessments, func(assessment api.Assessment, _ int) api.Assessment { return output.narrow(assessment) })
	slices.SortStableFunc(assessments, func(a, b api.Assessment) int { return cmp.Compare(a.ClusterName, b.ClusterName) })
	if output.requests {
		return a.showOffers(ctx, client, assessments)
	}
	return show(a, assessments, func(p *printer, assessments []api.Assessment) {
		states := map[string]int{}
		named := lo.CountValuesBy(assessments, func(assessment api.Assessment) string { return assessment.ClusterName })
		for _, assessment := range assessments {
			states[assessmentWords(assessment.State)]++
			if named[assessment.ClusterName] > 1 {
				assessment.ClusterName += " " + assessment.ClusterID
			}
			printAssessment(p, assessment)
			if len(assessment.Findings) > 0 {
				p.blank()
			}
		}
		p.line(0, bold, "Clusters: %s.", cmp.Or(formatCounts(states), "none"))
	})
}

func assessmentWords(state api.AssessmentState) string {
	return lo.Ternary(state == api.AssessmentStateFindings, "with findings", string(state))
}

func printAssessment(p *printer, assessment api.Assessment) {
	p.line(0, bold, "%s (%s): %s, as of %s", assessment.ClusterName, assessment.Environment,
		assessmentWords(assessment.State), formatTime(assessment.CheckedAt))
	printAdvice(p, assessment.Findings)
}

// printAdvice has the remedy that a row of notes shares only once, under the last.
func printAdvice(p *printer, findings []api.Advice) {
	for i, advice := range findings {
		if next := lo.NthOrEmpty(findings, i+1); advice.Severity == api.SeverityInfo && next.Code == advice.Code && lo.FromPtr(next.Remedy) == lo.FromPtr(advice.Remedy) {
			advice.Remedy = nil
		}
		printFinding(p, api.Finding{Code: advice.Code, Severity: advice.Severity, Message: advice.Message, Remedy: advice.Remedy})
		if request := advice.Request; request != nil {
			flags := lo.Ternary(advice.Optional, "--code "+advice.Code+" --requests", "--requests")
			p.line(3, faint, "%s prints the request, for %s/%s.", flags, request.Kind, cmp.Or(lo.FromPtr(request.Name), "default"))
		} else if advice.Withheld != nil {
			p.line(3, faint, withheldOffer)
		}
	}
}

const withheldOffer = "Its request is withheld, since it holds free-form text, which is for those who may request the change."

// showOffers gives one request for each enablement, which is all that apply takes.
func (a *app) showOffers(ctx context.Context, client *api.Client, assessments []api.Assessment) error {
	requests, comments, offered := []api.NewRequest{}, []string{}, map[requestfile.Enablement]string{}
	for _, assessment := range assessments {
		for _, advice := range assessment.Findings {
			if advice.Withheld != nil {
				a.stderr().line(0, yellow, "Left out %s on %s. %s", advice.Code, assessment.ClusterName, withheldOffer)
			}
			if advice.Request == nil {
				continue
			}
			body, _ := json.Marshal(advice.Request) // It was decoded from JSON.
			key := requestfile.Enablement{Cluster: assessment.ClusterID, Kind: string(advice.Request.Kind), Name: lo.FromPtr(advice.Request.Name)}
			if first, repeats := offered[key]; !repeats {
				offered[key] = string(body)
				requests, comments = append(requests, *advice.Request), append(comments, assessment.ClusterName+": "+advice.Message)
			} else if first != string(body) {
				a.stderr().line(0, yellow, "Left out a second request for %s/%s on %s, for %s. Assess again after the first has run.",
					key.Kind, key.Name, assessment.ClusterName, advice.Code)
			}
		}
	}
	if len(requests) == 0 {
		a.stderr().line(0, plain, "No finding offers a request.")
	}
	if a.format == formatJSON {
		return a.writeJSON(requests)
	}
	references, err := clusterReferences(ctx, client)
	if err != nil {
		return err
	}
	for i, request := range requests {
		request.Cluster = cmp.Or(references[request.Cluster], request.Cluster)
		a.out.line(0, plain, "---")
		a.out.line(0, plain, "# %s", comments[i])
		if err := a.writeYAML(request); err != nil {
			return err
		}
	}
	return nil
}
