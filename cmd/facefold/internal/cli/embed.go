package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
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
	t := tasks.Embed{Shard: tasks.Shard{Index: 1, Count: 1}}
	addPhotoFlags(cmd, &t.Options)
	outputFlag(cmd, &t.Output, "output", "the file to write: .npz, .parquet or .csv")
	_ = cmd.MarkFlagRequired("output") // the flag exists
	forceFlag(cmd, &t.Common)
	cmd.Flags().StringVar(&t.Options.Features.Var, "var", "",
		"the `NAME` of the column of photos, in a Parquet table that has several")
	cmd.Flags().Var((*shardValue)(&t.Shard), "shard", "take only this share of the photos")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t.Inputs = tasks.InputsAt(args...)
		_, err := a.runner.Embed(cmd.Context(), t)
		return err
	}
	return cmd
}

// shardValue is the value of --shard.
type shardValue tasks.Shard

func (s *shardValue) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }
func (s *shardValue) Type() string   { return "I/N" }

func (s *shardValue) Set(text string) error {
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &s.Index, &s.Count); err != nil || s.Count < 1 {
		return errors.New("give which share and of how many, as in 1/4")
	}
	return nil
}
