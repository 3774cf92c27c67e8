package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"facefold/cmd/facefold/internal/bridge"
	"facefold/cmd/facefold/internal/flagnames"
)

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
			return bridge.Serve(cmd.Context(), os.Stdin, a.stdout, shared, runForGuest)
		},
	}
}

// runForGuest lets Python's functions share the commands' options, checks and defaults, so the two cannot drift apart.
func runForGuest(ctx context.Context, c bridge.Command, outcome *bridge.Outcome) error {
	a := newApp(io.Discard, io.Discard)
	a.guest = outcome
	root := a.rootCommand(a.commands())
	cmd, _, err := root.Find([]string{c.Name})
	if err != nil {
		return err
	}
	args := []string{c.Name}
	for _, name := range slices.Sorted(maps.Keys(c.Options)) {
		flag := cmd.Flag(name)
		if flag == nil {
			return fmt.Errorf("%s %w --%s", c.Name, bridge.ErrNoOption, name)
		}
		values, err := flagValues(flag, c.Options[name])
		if err != nil {
			return err
		}
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
	}
	root.SetArgs(slices.Concat(args, []string{"--"}, c.Args))
	if _, _, err = a.execute(ctx, root); err != nil {
		return flagError{err}
	}
	return nil
}

// flagValues spells a list as the flag takes it: a value at a time, or with commas.
func flagValues(flag *pflag.Flag, values []string) ([]string, error) {
	if count, _ := wordCount(flag); count > 0 && len(values)%count != 0 {
		return nil, fmt.Errorf("--%s takes %d words at a time", flag.Name, count)
	} else if _, repeats := flag.Value.(pflag.SliceValue); !repeats {
		return []string{strings.Join(values, ",")}, nil
	}
	for i, value := range values {
		if flag.Value.Type() == "stringSlice" && len(values) > 1 { // it is read as CSV
			values[i] = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
	}
	return values, nil
}

// flagError names flags in place of the library's options.
type flagError struct{ error }

func (e flagError) Error() string { return flagnames.In(e.error.Error()) }
func (e flagError) Unwrap() error { return e.error }
