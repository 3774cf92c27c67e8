package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"facefold/internal/words"
	"facefold/library"
)

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or clear the cached features and weights",
		Long:  "Show where the cache is and what it holds. FACEFOLD_CACHE moves it.",
		Example: `  facefold cache
  facefold cache clear photos`,
		Args: needArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.showCache(cmd.Context()) },
	}
	var weights bool
	clearCommand := &cobra.Command{
		Use:   "clear [PHOTOS...]",
		Short: "Remove all that was computed, or what was computed from some photos",
		Example: `  facefold cache clear photos
  facefold cache clear --weights`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return errors.Join(a.clearCache(cmd.Context(), args, weights), a.showCache(cmd.Context()))
		},
	}
	clearCommand.Args = func(_ *cobra.Command, args []string) error {
		if weights && len(args) > 0 {
			return errors.New("--weights clears the whole cache, so it takes no photos")
		}
		return nil
	}
	clearCommand.Flags().BoolVar(&weights, "weights", false, "remove the downloaded weights too")
	cmd.AddCommand(clearCommand)
	return cmd
}

func (a *app) clearCache(ctx context.Context, photos []string, weights bool) error {
	if len(photos) == 0 {
		return library.ClearCache(weights)
	}
	count, err := library.Forget(ctx, photos)
	if err == nil {
		a.say("Forgot %s.", words.Count(count, "photo"))
	}
	return err
}

func (a *app) showCache(ctx context.Context) error {
	cache, err := library.InspectCache(ctx)
	if err != nil {
		return err
	}
	line := func(title string, section library.CacheSection, unit string) string {
		size := humanize.Bytes(uint64(section.Bytes))
		return fmt.Sprintf("\n  %-13s %8s  %s", title, size, words.Count(section.Count, unit))
	}
	_, err = fmt.Fprintln(a.stdout, cache.Folder+line("features", cache.Features, "photo")+line("descriptions", cache.Descriptions, "pair")+line("weights", cache.Weights, "file"))
	return err
}
