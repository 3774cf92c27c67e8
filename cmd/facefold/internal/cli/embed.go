package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/outputs"
	"facefold/encoder"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
)

func (a *app) embedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "embed PHOTOS... -o FILE",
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
	var options library.Options
	a.addPhotoFlags(cmd, &options)
	outputFlag(cmd, &output, "output", outputs.Features, "the file to write: .npz, .parquet or .csv", table.CheckFeaturePath)
	if a.guest == nil {
		_ = cmd.MarkFlagRequired("output") // the flag exists
	}
	cmd.Flags().StringVar(&options.Features.Var, "var", "", "the `NAME` of the column of photos, in a Parquet table that has several")
	cmd.Flags().Var(&part, "shard", "take only this share of the photos")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.embed(cmd.Context(), args, output, part, options)
	}
	return cmd
}

func (a *app) embed(ctx context.Context, inputs []string, output string, part shard, options library.Options) error {
	items, err := a.loadShard(ctx, inputs, part, options)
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

func (a *app) loadShard(ctx context.Context, inputs []string, s shard, options library.Options) (*library.Collection, error) {
	images, _ := table.OpenImages(inputs[0], options.Features, true) // the library reports any error
	if images != nil {
		options.Photos.Encoder = cmp.Or(options.Photos.Encoder, encoder.SigLIP2)
	}
	lib, err := a.open(ctx, inputs, options)
	if err != nil {
		return nil, err
	}
	if images == nil || s.count > 1 {
		if lib, err = lib.Shard(s.index, s.count); err != nil {
			return nil, err
		}
	}
	return lib.Features(ctx)
}
