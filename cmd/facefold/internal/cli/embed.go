package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/photo"
	"facefold/table"
)

func (a *app) embedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "embed PHOTOS -o FILE",
		Short: "Save the features of photos in a file",
		Long: `Save the features of photos in a file, which the other commands take in place of the photos.

--shard I/N takes every Nth photo, so that N runs share a folder. Count I from
1 to N or from 0 to N-1. Parquet files in one folder are read as one input.`,
		Example: `  facefold embed photos -o features.npz
  facefold embed photos --shard 1/4 -o parts/1.parquet`,
		Args: needArgs,
	}
	var output string
	part := shard{1, 1}
	var options facefold.Options
	a.addPhotoFlags(cmd, &options)
	outputFlag(cmd, &output, "output", facefold.FeaturesOutput, "the file to write: .npz, .parquet or .csv", table.CheckFeaturePath)
	_ = cmd.MarkFlagRequired("output") // the flag exists
	cmd.Flags().Var(&part, "shard", "take only this share of the photos")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.embed(cmd.Context(), args[0], output, part, options)
	}
	return cmd
}

func (a *app) embed(ctx context.Context, folder, output string, part shard, options facefold.Options) error {
	files, err := options.FindPhotos(ctx, folder)
	if err != nil {
		return err
	}
	if part.count > len(files) {
		return fmt.Errorf("%s holds %s, too few for %d shards", folder, words.Count(len(files), "photo"), part.count)
	}
	items, err := facefold.LoadPhotos(ctx, part.of(files), options)
	if err != nil {
		return err
	}
	if err := table.WriteFeatures(output, items.Features()); err != nil {
		return err
	}
	a.say("Wrote %s to %s: %v.", words.Count(len(items.IDs), "item"), output, items.Source)
	return nil
}

// shard is the value of --shard. Index 0 is the same share as index count, so both ways of counting cover all photos.
type shard struct{ index, count int }

func (s *shard) String() string { return fmt.Sprintf("%d/%d", s.index, s.count) }
func (s *shard) Type() string   { return "I/N" }

func (s *shard) Set(text string) error {
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &s.index, &s.count); err != nil || s.count < 1 || s.index < 0 || s.index > s.count {
		return errors.New("give which share and of how many, as in 1/4")
	}
	return nil
}

func (s *shard) of(files []photo.File) []photo.File {
	return seq.At(files, seq.Where(len(files), func(i int) bool { return (i+1)%s.count == s.index%s.count }))
}
