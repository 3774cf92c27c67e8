package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"facefold"
	"facefold/cmd/facefold/internal/bridge"
	"facefold/internal/memory"
)

// commands lists the commands in the order of the help page.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.rateCommand(),
		a.scoreCommand(),
		a.predictCommand(),
		a.selectCommand(),
		a.duplicatesCommand(),
		a.starsCommand(),
		a.explainCommand(),
		a.embedCommand(),
		a.evaluateCommand(),
		a.suggestCommand(),
		a.auditCommand(),
		a.entropyCommand(),
		a.peopleCommand(),
		a.enrollCommand(),
		a.identifyCommand(),
		a.cacheCommand(),
		a.bridgeCommand(),
	}
}

// Exit statuses.
const (
	statusDone   = 0
	statusFailed = 1
	statusUsage  = 2
)

// app is what one run of the program shares with its command.
type app struct {
	*console
	seed     uint64
	requests map[*cobra.Command]*facefold.Request // of the commands that take ratings
}

// usageError is a mistake in the command line, as opposed to a failure of the work.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// asUsage leaves nil as it is.
func asUsage(err error) error {
	if err != nil {
		return usageError{err}
	}
	return nil
}

// Main is the whole program. It does not return.
func Main() {
	memory.CollectNearLimit()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Run carries out a command line, given without the program's name, and
// returns the exit status. Ending ctx interrupts the work.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{console: newConsole(stdout, stderr), requests: map[*cobra.Command]*facefold.Request{}}
	return a.run(ctx, args, a.commands())
}

func (a *app) run(ctx context.Context, args []string, commands []*cobra.Command) int {
	root := a.rootCommand(commands)
	accepted := false // whatever fails before this is set is wrong usage
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		accepted = true
		return a.checkOutputs(cmd, args)
	}
	root.PersistentPostRun = markOutputs
	cmd, args, err := spreadValues(root, args)
	if err == nil {
		root.SetArgs(args)
		cmd, err = root.ExecuteContextC(ctx)
	}
	err = errors.Join(err, a.finish())

	_, wrongUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return statusDone
	case ctx.Err() != nil:
		a.say("facefold: interrupted; run the same command to continue")
		return statusFailed
	case wrongUsage || !accepted:
		a.say("facefold: %v\nRun '%s --help' for usage.", asFlags(err.Error()), cmd.CommandPath())
		return statusUsage
	default:
		a.say("facefold: %v", asFlags(err.Error()))
		return statusFailed
	}
}

func (a *app) rootCommand(commands []*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "facefold",
		Short: "Rate a few photos, score the rest",
		Long: `Rate a few photos, score the rest. Everything runs on this machine.

An INPUT is a folder of photos or a feature file. Tables go to standard output
unless -o names a file; progress and summaries go to standard error.
Exit status: 0 done, 1 failed, 2 wrong usage.`,
		Example: `  facefold rate photos --ratings ratings.csv
  facefold score photos --ratings ratings.csv -o scores.csv --save taste.facefold
  facefold predict taste.facefold new-photos`,
		Version:       versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("facefold {{.Version}}\n")
	root.PersistentFlags().Uint64Var(&a.seed, "seed", 0, "seed of every random choice")
	root.SetFlagErrorFunc(explainNumber)
	root.AddCommand(commands...)
	return root
}

// explainNumber says what a flag takes, in place of the parser's error.
func explainNumber(_ *cobra.Command, err error) error {
	invalid, isValue := errors.AsType[*pflag.InvalidValueError](err)
	number, isNumber := errors.AsType[*strconv.NumError](err)
	if !isValue || !isNumber || !errors.Is(number.Err, strconv.ErrSyntax) || number.Func == "ParseBool" {
		return err
	}
	kind := "whole number"
	if number.Func == "ParseFloat" {
		kind = "number"
	}
	return fmt.Errorf("--%s takes a %s, not %q", invalid.GetFlag().Name, kind, number.Num)
}

func init() { cobra.EnableCommandSorting = false }

func versionLine() string {
	revision := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = fmt.Sprintf("commit %.10s, ", setting.Value)
			}
		}
	}
	return fmt.Sprintf("%s (%s%s/%s)", facefold.Version, revision, runtime.GOOS, runtime.GOARCH)
}

func (a *app) bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "bridge [DESCRIPTOR]",
		Short:   "Serve the Python package over standard input and output",
		Example: "  facefold bridge",
		Hidden:  true,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var shared []byte
			if len(args) == 1 {
				descriptor, err := strconv.Atoi(args[0])
				if err != nil {
					return usageError{err}
				}
				if shared, err = bridge.MapShared(descriptor); err != nil {
					return err
				}
			}
			return bridge.Serve(cmd.Context(), os.Stdin, a.stdout, shared)
		},
	}
}
