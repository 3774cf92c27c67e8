package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/identify"
	"facefold/table"
)

func (a *app) identifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "identify GALLERY PHOTOS...",
		Short: "Name the people in photos, and leave strangers unnamed",
		Long: `Name the people in photos, or in a feature file, and leave strangers unnamed.

person is empty for a stranger. best_match is the most similar person either
way, confidence the chance that it is they, and nearest their most similar photo.`,
		Example: `  facefold identify people.gallery new-photos -o who.csv
  facefold identify people.gallery new-photos --false-accept 1`,
		Args: needArgs,
	}
	var output string
	settings, in := identify.Settings{Rule: identify.Auto}, addInputFlags(cmd)
	tableFlag(cmd, &output)
	choiceFlag(cmd, &settings.Rule, "rule", "how to choose among the people", identify.Rules()...)
	addFalseAcceptFlag(cmd, &settings.FalseAccept)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkFalseAccept(settings.FalseAccept); err != nil {
			return err
		}
		return a.identify(cmd.Context(), args[0], args[1:], output, in, settings)
	}
	return cmd
}

func addFalseAcceptFlag(cmd *cobra.Command, rate *float64) {
	cmd.Flags().Float64Var(rate, "false-accept", identify.DefaultFalseAccept, "the `SHARE` of strangers' photos that may get a name; 1 gives every photo its best match")
}

func checkFalseAccept(rate float64) error {
	if !(0 < rate && rate <= 1) {
		return usageErrorf("--false-accept is a share above 0 and at most 1: write 0.05 for 5%%")
	}
	return nil
}

func (a *app) identify(ctx context.Context, path string, inputs []string, output string, in *inputFlags, settings identify.Settings) error {
	g, err := readGallery(path)
	if err != nil {
		return err
	}
	identifier, err := g.Identifier(ctx, settings)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	in.Like = g.source
	var named, compared int
	parts := func(yield func(table.Result, error) bool) {
		for items, err := range a.stream(ctx, inputs, in) {
			var matches []identify.Match
			if err == nil {
				matches, err = identifier.Identify(ctx, items.Views)
			}
			if err != nil {
				yield(table.Result{}, err)
				return
			}
			for _, match := range matches {
				named, compared = named+min(len(match.Person), 1), compared+1
			}
			if !yield(matchTable(items, matches), nil) {
				return
			}
		}
	}
	if err := a.writeParts(output, parts); err != nil {
		return err
	}
	a.say("Named %d of %s, at a false-accept rate of %g%%.", named, plural(compared, "item"), 100*settings.FalseAccept)
	return nil
}

func matchTable(items *facefold.Collection, matches []identify.Match) table.Result {
	count := len(items.IDs)
	person, nearest, best, runnersUp := make([]string, count), make([]string, count), make([]string, count), make([]string, count)
	confidence := make([]float64, count)
	for item, row := range items.Rows {
		if confidence[item] = math.NaN(); row < 0 {
			continue
		}
		first := matches[row].Candidates[0]
		person[item], best[item], nearest[item], confidence[item] = matches[row].Person, first.Person, first.Nearest, math.Round(first.Confidence*1e4)/1e4
		var others []string
		for _, other := range matches[row].Candidates[1:] {
			others = append(others, other.Person)
		}
		runnersUp[item] = strings.Join(others, " | ")
	}
	return table.Result{Columns: append([]table.ResultColumn{
		{Name: "id", Text: items.IDs}, {Name: "person", Text: person}, {Name: "confidence", Numbers: confidence}, {Name: "nearest", Text: nearest},
		{Name: "best_match", Text: best}, {Name: "runners_up", Text: runnersUp}, {Name: "note", Text: items.Notes},
	}, boxColumns(items)...)}
}

// boxColumns says where each face is in its photo. Whole photos and feature files have no such columns.
func boxColumns(items *facefold.Collection) []table.ResultColumn {
	if items.Boxes == nil || !areFaces(items) {
		return nil
	}
	columns := []table.ResultColumn{{Name: "x"}, {Name: "y"}, {Name: "width"}, {Name: "height"}}
	for _, box := range items.Boxes {
		for i, value := range []int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()} {
			number := float64(value)
			if box.Empty() {
				number = math.NaN()
			}
			columns[i].Numbers = append(columns[i].Numbers, number)
		}
	}
	return columns
}
