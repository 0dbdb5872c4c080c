package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/cli/requestfile"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

var statesUnder = map[string]input.Schema{
	"enablement": "EnablementState", "assess": "AssessmentState", "drift": "DriftState", "rollout": "RolloutState", "upgrade": "UpgradeState",
}

// completeFlags has the shell offer values for the flags of a command and of all under it. A name means the same everywhere, but for --state.
func completeFlags(cmd *cobra.Command) {
	states := input.Schema("RequestState")
	if cmd.HasParent() {
		states = cmp.Or(statesUnder[cmd.Parent().Name()], states)
	}
	files := cobra.FixedCompletions(requestfile.Extensions, cobra.ShellCompDirectiveFilterFileExt)
	for name, complete := range map[string]cobra.CompletionFunc{
		"kind":   cobra.FixedCompletions(all.Names(), cobra.ShellCompDirectiveNoFileComp),
		"action": valuesOf("RequestAction"), "role": valuesOf("Role"), "state": valuesOf(states),
		"output": outputFormats, "file": files, "config": files, "data-dir": cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	} {
		if cmd.Flags().Lookup(name) != nil || cmd.PersistentFlags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // It fails only for a parent's flag, which has its function.
		}
	}
	for _, child := range cmd.Commands() {
		completeFlags(child)
	}
}

// valuesOf offers the values of one of the API's enumerations.
func valuesOf(schema input.Schema) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return input.EnumOf(schema.Describe()), cobra.ShellCompDirectiveNoFileComp
	}
}

func outputFormats(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	formats := []cobra.Completion{string(formatText), string(formatJSON)}
	if extra := cmd.Annotations[extraFormat]; extra != "" {
		formats = append(formats, extra)
	}
	return formats, cobra.ShellCompDirectiveNoFileComp
}
