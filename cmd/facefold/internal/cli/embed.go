package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/internal/words"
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
	if a.guest == nil {
		_ = cmd.MarkFlagRequired("output") // the flag exists
	}
	cmd.Flags().StringVar(&options.Features.Var, "var", "", "the `NAME` of the column of photos, in a Parquet table that has several")
	cmd.Flags().Var(&part, "shard", "take only this share of the photos")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.embed(cmd.Context(), args[0], output, part, options)
	}
	return cmd
}

func (a *app) embed(ctx context.Context, folder, output string, part shard, options facefold.Options) error {
	items, err := part.load(ctx, folder, options)
	if err != nil {
		return err
	} else if a.guest != nil {
		if a.guest.Items = items; output == "" {
			return nil
		}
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

func (s *shard) load(ctx context.Context, input string, options facefold.Options) (*facefold.Collection, error) {
	if images, _ := table.OpenImages(input, options.Features, true); images != nil && s.count == 1 { // Load reports any error
		options.Photos.Encoder = cmp.Or(options.Photos.Encoder, encoder.SigLIP2)
		return facefold.Load(ctx, []string{input}, options)
	}
	files, err := options.FindPhotos(ctx, input)
	if err != nil {
		return nil, err
	} else if s.count > len(files) {
		return nil, fmt.Errorf("%s holds %s, too few for %d shards", input, words.Count(len(files), "photo"), s.count)
	}
	return facefold.LoadPhotos(ctx, seq.At(files, seq.Where(len(files), func(i int) bool { return (i+1)%s.count == s.index%s.count })), options)
}
