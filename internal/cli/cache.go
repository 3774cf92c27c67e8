package cli

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"facefold/internal/cache"
)

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or clear the cached features and weights",
		Long:  "Show where the cache is and what it holds. FACEFOLD_CACHE moves it.",
		Example: `  facefold cache
  facefold cache clear`,
		Args: needArgs,
		RunE: func(*cobra.Command, []string) error { return a.showCache() },
	}
	var weights bool
	clearCommand := &cobra.Command{
		Use:     "clear",
		Short:   "Remove the cached features and descriptions",
		Example: "  facefold cache clear --weights",
		Args:    needArgs,
		RunE: func(*cobra.Command, []string) error {
			err := errors.Join(cache.Aliases.Clear(), cache.Features.Clear(), cache.Axes.Clear())
			if weights {
				err = errors.Join(err, cache.Weights.Clear())
			}
			return errors.Join(err, a.showCache())
		},
	}
	clearCommand.Flags().BoolVar(&weights, "weights", false, "remove the downloaded weights too")
	cmd.AddCommand(clearCommand)
	return cmd
}

func (a *app) showCache() error {
	root, err := cache.Root()
	if err != nil {
		return fmt.Errorf("%w: set FACEFOLD_CACHE", err)
	}
	text := root + "\n"
	for _, line := range []struct {
		section     cache.Section
		title, unit string
	}{{cache.Features, "features", "photo"}, {cache.Axes, "descriptions", "pair"}, {cache.Weights, "weights", "file"}} {
		files, bytes, err := line.section.Usage()
		if err != nil {
			return err
		}
		text += fmt.Sprintf("  %-13s %8s  %s\n", line.title, humanize.Bytes(uint64(bytes)), plural(files, line.unit))
	}
	_, err = fmt.Fprint(a.stdout, text)
	return err
}
