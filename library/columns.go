package library

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"facefold/encoder"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/library/project"
)

// columnRecipe says how a column is computed.
type columnRecipe struct {
	// compute gives an entry for each of the items, which are those of [Library.List].
	compute func(l *Library, ctx context.Context, items *Collection) (Column, error)
	// decisions are those that it rests on. It is computed again when they change, and else only once.
	decisions []project.Kind
}

// columnRecipes is a function, so that one column may be computed from another.
func columnRecipes() map[string]columnRecipe {
	return map[string]columnRecipe{
		"album":      decided(project.Albums),
		"burst":      {compute: (*Library).bursts},
		"event":      {compute: (*Library).events},
		"faces":      {compute: (*Library).faceCounts},
		"folder":     {compute: (*Library).folders},
		"person":     decided(project.Names),
		"pick":       {compute: (*Library).picks, decisions: []project.Kind{project.Picks}},
		"shard":      {compute: (*Library).shards},
		"sharpness":  {compute: (*Library).sharpnesses},
		"taken":      {compute: (*Library).captureTimes},
		"uniqueness": {compute: (*Library).uniqueness},
	}
}

// ColumnNames lists the columns that every library has.
func ColumnNames() []string { return slices.Sorted(maps.Keys(columnRecipes())) }

// Column computes a column, and no more than that needs. The library keeps it while it is open.
// The name is one of [ColumnNames], or that of a label which the shards hold.
func (l *Library) Column(ctx context.Context, name string) (Column, error) {
	if !slices.Contains(ColumnNames(), strings.ToLower(name)) {
		return l.heldColumn(ctx, name)
	}
	return l.column(ctx, name, l.List)
}

// column takes the items from list, since a caller that has them already need not look at the files again.
func (l *Library) column(
	ctx context.Context, name string, list func(context.Context) (*Collection, error),
) (Column, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	recipe, isKnown := columnRecipes()[key]
	if !isKnown {
		return Column{}, unknownColumn(name, ColumnNames())
	}
	return Keep(l, "column "+key, l.DecisionsVersion(recipe.decisions...), func() (Column, error) {
		items, err := list(ctx)
		if err != nil {
			return Column{}, err
		}
		column, err := recipe.compute(l, ctx, items)
		column.Name = key
		return column, err
	})
}

func unknownColumn(name string, known []string) error {
	return fmt.Errorf("there is no column %q: choose among %s", name, strings.Join(known, ", "))
}

// List returns the items without embedding any: [Library.Photos] if all inputs have photos, else [Library.Features].
func (l *Library) List(ctx context.Context) (*Collection, error) {
	if _, err := l.Files(); err == nil {
		return l.Photos(ctx)
	}
	return l.Features(ctx)
}

func (l *Library) folders(_ context.Context, items *Collection) (Column, error) {
	return LabelColumn(seq.Map(items.IDs, path.Dir)), nil
}

func (l *Library) captureTimes(ctx context.Context, _ *Collection) (Column, error) {
	photos, err := l.describe(ctx)
	if err != nil {
		return Column{}, err
	}
	times := make([]string, len(photos.facts))
	for item, facts := range photos.facts {
		if !facts.Taken.IsZero() {
			times[item] = facts.Taken.Format(TimeLayout)
		}
	}
	column := LabelColumn(times)
	column.Kind = Times
	return column, nil
}

func (l *Library) faceCounts(ctx context.Context, items *Collection) (Column, error) {
	if _, err := l.Files(); err != nil {
		return Column{}, err
	}
	options := Options{Photos: encoder.Settings{Encoder: encoder.SFace}, Report: l.options.Report}
	faces := l.library(options, nil)
	counts := map[string]int{}
	const photosAtOnce = 256
	for batch, err := range faces.Stream(ctx, photosAtOnce) {
		if err != nil {
			return Column{}, err
		}
		for item, id := range batch.IDs {
			if batch.Rows[item] >= 0 {
				counts[filenames.PhotoOf(id)]++
			} else if batch.Fingerprints[item] != "" { // it could be read
				counts[id] = 0
			}
		}
	}
	return WholeNumberColumn(seq.Map(items.IDs, func(id string) float64 {
		if count, isKnown := counts[id]; isKnown {
			return float64(count)
		}
		return math.NaN()
	})), nil
}

func decided(kind project.Kind) columnRecipe {
	compute := func(l *Library, _ context.Context, items *Collection) (Column, error) {
		values, err := l.Decided(items, kind)
		return TextColumn(values).inOneSpelling(), err
	}
	return columnRecipe{compute: compute, decisions: []project.Kind{kind}}
}

// picks gives each item its latest.
func (l *Library) picks(_ context.Context, items *Collection) (Column, error) {
	all, err := l.Decided(items, project.Picks)
	column := TextColumn(seq.Map(all, func(picks []string) []string { return picks[max(len(picks)-1, 0):] }))
	column.choices = []string{project.Keep, project.Reject}
	return column, err
}
