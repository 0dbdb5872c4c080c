// Package cli is the fitout command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/input"
)

// Environment is the world outside a command.
type Environment struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(key string) string
}

// The exit codes. Scripts rely on them, and docs/reference/cli.md lists them.
const (
	exitError    = 1
	exitChanges  = 2
	exitBlocked  = 3
	exitDeclined = 4
	exitFailed   = 5
	exitTimedOut = 6
)

// exitStatus ends a command that did its work with a code other than 0. It has no message where nothing is wrong.
type exitStatus struct {
	code    int
	message string
}

func (e exitStatus) Error() string { return e.message }

type app struct {
	Environment
	format outputFormat
	out    *printer
}

// Main runs the process's own command, and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.
	os.Exit(Run(ctx, os.Args[1:], Environment{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}))
}

// Commands is the tree of commands, for checking a command line without running it.
func Commands() *cobra.Command { return new(app).rootCommand() }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fitout",
		Short: "Plan, approve and apply changes to Amazon EKS clusters",
		Long: "Fitout plans, approves and applies changes to Amazon EKS clusters.\n\n" +
			"The client's commands read the server's address from FITOUT_URL (default " + defaultURL + "), and a token from FITOUT_TOKEN.",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		Args:          knownCommand,
		RunE:          showHelp,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if commands, isExtra := commandsWith[a.format]; isExtra && cmd.Annotations[extraFormat] != string(a.format) {
				return fmt.Errorf("-o %s is only for %s", a.format, commands)
			}
			return nil
		},
	}
	root.PersistentFlags().VarP(&a.format, "output", "o", "text or json; for plan and apply, also markdown; for audit, also csv")
	root.AddCommand(
		a.serveCommand(), a.migrateCommand(), a.doctorCommand(), a.secretsCommand(),
		a.tokenCommand(), a.identityCommand(), a.webhookCommand(), a.rulesCommand(), a.runsCommand(), a.auditCommand(),
		a.clusterCommand(), a.assessCommand(), a.driftCommand(), a.rolloutCommand(), a.upgradeCommand(), a.requestCommand(), a.enablementCommand(),
		a.validateCommand(), a.planCommand(), a.applyCommand(), a.schemaCommand(), a.importCommand(), a.versionCommand(),
	)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	completeFlags(root)
	return root
}

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, args []string, env Environment) int {
	a := &app{Environment: env, format: formatText, out: newPrinter(env.Out, env.Getenv)}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// A misspelt command has none of the flags of the one that was meant.
		if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
			if unknown := cmd.ValidateArgs(cmd.Flags().Args()); unknown != nil {
				return unknown
			}
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})

	err := errors.Join(root.ExecuteContext(ctx), a.out.err)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		newPrinter(env.Err, env.Getenv).paragraph("fitout: " + err.Error())
	}
	if ended, ok := errors.AsType[exitStatus](err); ok {
		return ended.code
	}
	return exitError
}

// group is a command that only holds others. Without the check of its arguments, a misspelt one would exit with 0.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: knownCommand, RunE: showHelp}
	cmd.AddCommand(commands...)
	return cmd
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

// knownCommand refuses a word that names no subcommand. Cobra's own check suggests only at the top, and takes "edit" for "audit".
func knownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	names := lo.FilterMap(cmd.Commands(), func(child *cobra.Command, _ int) (string, bool) { return child.Name(), child.IsAvailableCommand() })
	if meant, found := input.Nearest(args[0], names); found {
		return fmt.Errorf("unknown command %q for %q; did you mean %q?", args[0], cmd.CommandPath(), meant)
	}
	return fmt.Errorf("unknown command %q for %q; see %[2]s --help", args[0], cmd.CommandPath())
}

// oneArgument names what is missing, where cobra would only count.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("%s takes one argument: %s", cmd.CommandPath(), what)
		}
		return nil
	}
}

func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cmd.Flag(flag).Usage += " (required)"
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}
