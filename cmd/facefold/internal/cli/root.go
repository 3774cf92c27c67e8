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
	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/internal/memory"
	"facefold/session"
)

// commands lists the commands in the order of the help page.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.openCommand(),
		a.rateCommand(),
		a.studyCommand(),
		a.scoreCommand(),
		a.predictCommand(),
		a.selectCommand(),
		a.duplicatesCommand(),
		a.starsCommand(),
		a.explainCommand(),
		a.embedCommand(),
		a.evaluateCommand(),
		a.suggestCommand(),
		a.auditCommand(), a.ratersCommand(),
		a.entropyCommand(),
		a.peopleCommand(),
		a.enrollCommand(),
		a.identifyCommand(),
		a.namesCommand(),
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
	seed   uint64
	runner *tasks.Runner
}

// Main is the whole program. It does not return.
func Main() {
	memory.CollectNearLimit()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	os.Exit(Run(ctx, commandLine(), os.Stdout, os.Stderr))
}

// Run carries out a command line, given without the program's name, and
// returns the exit status. Ending ctx interrupts the work.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := newApp(stdout, stderr)
	return a.run(ctx, args, a.commands())
}

func newApp(stdout, stderr io.Writer) *app {
	c := newConsole(stdout, stderr)
	return &app{console: c, runner: &tasks.Runner{Listener: c, Print: c.printTable}}
}

// execute tells whether the command line was accepted. Whatever fails before that is wrong usage.
func (a *app) execute(ctx context.Context, root *cobra.Command) (cmd *cobra.Command, accepted bool, err error) {
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		accepted = true
		return nil
	}
	cmd, err = root.ExecuteContextC(ctx)
	return cmd, accepted, err
}

func (a *app) run(ctx context.Context, args []string, commands []*cobra.Command) int {
	root, accepted := a.rootCommand(commands), false
	cmd, args, err := spreadValues(root, args)
	if err == nil {
		root.SetArgs(args)
		cmd, accepted, err = a.execute(ctx, root)
	}
	err = errors.Join(err, a.finish())
	a.runner.Close()

	_, wrongUsage := errors.AsType[tasks.Misuse](err)
	switch {
	case err == nil:
		return statusDone
	case ctx.Err() != nil && !errors.Is(err, session.ErrUnsaved):
		a.say("facefold: interrupted; run the same command to continue")
		return statusFailed
	case wrongUsage || !accepted:
		a.say("facefold: %v\nRun '%s --help' for usage.", flagnames.In(err.Error()), cmd.CommandPath())
		return statusUsage
	default:
		a.say("facefold: %v", flagnames.In(err.Error()))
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
		Example: `  facefold open photos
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
	groupFlags(root)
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
