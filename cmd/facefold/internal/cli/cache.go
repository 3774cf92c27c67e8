package cli

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"facefold/encoder"
	"facefold/internal/words"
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
			return errors.Join(encoder.ClearCache(weights), a.showCache())
		},
	}
	clearCommand.Flags().BoolVar(&weights, "weights", false, "remove the downloaded weights too")
	cmd.AddCommand(clearCommand)
	return cmd
}

func (a *app) showCache() error {
	cache, err := encoder.InspectCache()
	if err != nil {
		return err
	}
	line := func(title string, section encoder.CacheSection, unit string) string {
		return fmt.Sprintf("\n  %-13s %8s  %s", title, humanize.Bytes(uint64(section.Bytes)), words.Count(section.Files, unit))
	}
	_, err = fmt.Fprintln(a.stdout, cache.Folder+line("features", cache.Features, "photo")+line("descriptions", cache.Descriptions, "pair")+line("weights", cache.Weights, "file"))
	return err
}
