package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/validate"
)

// upgradeFlags are those whose fields take more than one word.
type upgradeFlags struct {
	cmd                    *cobra.Command
	selector               *selectorFlags
	file                   string
	alarms, waivers, waves []string
	images                 map[string]string
	concurrency            int
}

func addUpgradeFlags(cmd *cobra.Command) *upgradeFlags {
	f, flags := &upgradeFlags{cmd: cmd, selector: addSelectorFlags(cmd)}, cmd.Flags()
	flags.StringVarP(&f.file, "file", "f", "", "a body of POST /v1/upgrades in YAML or JSON, or - for standard input")
	flags.String("to", "", "the next minor version, such as 1.34; with --rollback, the one before")
	flags.Bool("adopt", false, "take over, unchanged, what has to change and is not Fitout's; otherwise it waits for the owner")
	flags.String("soak", "", "how long the new control plane runs with the old nodes (default 30m)")
	flags.Bool("preview", false, "only plan it")
	flags.Bool("rollback", false, "go back to the minor before, while EKS allows that")
	flags.String("reason", "", "why, for the approver")
	flags.StringArrayVar(&f.alarms, "alarm", nil, "a CloudWatch alarm that halts it; repeatable")
	flags.StringToStringVar(&f.images, "image", nil, "NAME=AMI, the new image of a node group or Karpenter pool that has a custom one; repeatable")
	flags.StringArrayVar(&f.waivers, "waiver", nil, "a blocker to accept, as its remedy gives it: {code: CODE, object: OBJECT, reason: WHY}; repeatable")
	flags.StringArrayVar(&f.waves, "wave", nil, "a wave of the selected clusters, such as {size: 1} or {selector: {environments: [dev]}}; repeatable, in order")
	flags.IntVar(&f.concurrency, "concurrency", 0, "how many clusters of a wave are upgraded at once (default 5)")
	return f
}

func asksForUpgrade(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("to") || cmd.Flags().Changed("file")
}

func (a *app) upgradeCreateCommand(name, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name + " [CLUSTER]",
		Short: short,
		Long: "Ask for the upgrade of a cluster, or of those that the flags select, and show every stage's plan. A flag replaces the file's field.\n" +
			"The exit code is 3 if it is blocked, and with --watch otherwise that of `fitout upgrade watch`.",
		Example: "  fitout upgrade check orders-dev\n  fitout upgrade orders-dev --to 1.34 --adopt --soak 1h\n" +
			"  fitout upgrade --environment dev --to 1.34 --wave '{size: 1}' --preview\n  fitout upgrade orders-dev --to 1.33 --rollback",
		Args: cobra.MaximumNArgs(1),
	}
	flags, view, watch := addUpgradeFlags(cmd), upgradeViewFlags(cmd), watchFlags(cmd)
	cmd.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		body, err := a.upgradeBody(flags, args)
		if err != nil {
			return err
		}
		upgrades := a.upgrades()
		upgrade, err := upgrades.submit(ctx, client, body.fields)
		if err != nil {
			return cmp.Or(body.locate(fieldErrorsIn(err)), err)
		}
		a.stderr().line(0, faint, "Made %s. Waiting for the preflight and the plans.", upgrade.ID)
		ctx, cancel := watch.withTimeout(ctx)
		defer cancel()
		if upgrade, err = upgrades.awaitPlans(ctx, client, upgrade); err != nil {
			return err
		}
		if status := upgradeStatus(upgrade); !watch.on || status.ended {
			return cmp.Or(a.showUpgrade(ctx, client, upgrade, view), status.exitStatus())
		}
		if err := view.print(ctx, client, a.progress(), upgrade); err != nil {
			return err
		}
		a.progress().blank()
		return upgrades.follow(ctx, client, upgrade, watch)
	})
	return cmd
}

func (a *app) upgradeBody(f *upgradeFlags, args []string) (*flaggedBody, error) {
	if !asksForUpgrade(f.cmd) {
		return nil, fmt.Errorf("%s needs --to VERSION, or -f FILE", f.cmd.CommandPath())
	}
	check := func(body any) input.Errors { return validate.Body("NewUpgrade", body) }
	body := newFlaggedBody()
	if f.cmd.Flags().Changed("file") {
		// It is validated once the flags are in it.
		written, err := requestfile.ReadOne(f.file, a.In, func(any) input.Errors { return nil })
		if err != nil {
			return nil, err
		} else if !body.startFrom(written) {
			return nil, written.Locate(check(written.Value))
		}
	}
	if err := cmp.Or(f.setClusters(body, args), f.setOptions(body)); err != nil {
		return nil, err
	}
	return body, body.locate(check(body.fields))
}

// setClusters replaces the file's choice of clusters, whichever form that has.
func (f *upgradeFlags) setClusters(body *flaggedBody, args []string) error {
	switch {
	case len(args) == 1 && !f.selector.isGiven():
		delete(body.fields, "selector")
		body.set("cluster", args[0])
	case len(args) == 0 && f.selector.isGiven():
		selector, err := f.selector.selector()
		if err != nil {
			return err
		}
		delete(body.fields, "cluster")
		body.set("selector", asParsed(selector))
	case len(args) == 1 || body.written == nil:
		return errors.New(f.cmd.CommandPath() + " takes either a cluster's name, ARN or id, or --all or other flags that select clusters")
	}
	return nil
}

func (f *upgradeFlags) setOptions(body *flaggedBody) error {
	body.setFromFlags(f.cmd, "to", "adopt", "soak", "preview", "rollback", "reason")
	for _, each := range []struct {
		flag, field string
		value       any
	}{{"alarm", "alarms", f.alarms}, {"image", "images", f.images}, {"concurrency", "concurrency", f.concurrency}} {
		if f.cmd.Flags().Changed(each.flag) {
			body.set(each.field, asParsed(each.value))
		}
	}
	for flag, texts := range map[string][]string{"waiver": f.waivers, "wave": f.waves} {
		items, err := lo.MapErr(texts, func(text string, _ int) (any, error) { return parseFlag(flag, text) })
		if err != nil {
			return err
		} else if len(items) > 0 {
			body.set(flag+"s", items)
		}
	}
	return nil
}

// asParsed is plain data as a file would give it, which is what a schema validates.
func asParsed(value any) any {
	text, _ := json.Marshal(value) // Plain data always encodes, and what is encoded parses.
	parsed, _ := input.Parse(text)
	return parsed
}
