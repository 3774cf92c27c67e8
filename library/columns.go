package library

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"facefold/encoder"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/library/project"
	"facefold/photo"
)

// Column is one fact about each of some items.
type Column struct {
	Name  string
	Items *Collection
	// Values has those of each item: none if it is unknown, and several for such as the people in a photo.
	Values [][]string
}

// columns says how each is computed.
var columns = map[string]func(*Library, context.Context, *Collection) ([][]string, error){
	"folder": (*Library).folders,
	"taken":  (*Library).captureTimes,
	"faces":  (*Library).faceCounts,
	"person": decided(project.Names),
	"album":  decided(project.Albums),
	"pick":   (*Library).picks,
}

// Column computes a column, and no more than that needs. Its items are the photos, or else the rows of features.
func (l *Library) Column(ctx context.Context, name string) (c Column, err error) {
	c.Name = strings.ToLower(name)
	compute := columns[c.Name]
	if compute == nil {
		known := strings.Join(slices.Sorted(maps.Keys(columns)), ", ")
		return c, fmt.Errorf("there is no column %q: choose among %s", name, known)
	}
	if c.Items, err = l.List(ctx); err != nil {
		return c, err
	}
	c.Values, err = compute(l, ctx, c.Items)
	return c, err
}

// List returns the items without embedding any: [Library.Photos] if all inputs have photos, else [Library.Features].
func (l *Library) List(ctx context.Context) (*Collection, error) {
	if _, err := l.Files(); err == nil {
		return l.Photos(ctx)
	}
	return l.Features(ctx)
}

func (l *Library) folders(_ context.Context, items *Collection) ([][]string, error) {
	return seq.Map(items.IDs, func(id string) []string { return []string{path.Dir(id)} }), nil
}

// captureTimes spells them so that they sort as text.
func (l *Library) captureTimes(ctx context.Context, _ *Collection) ([][]string, error) {
	photos, err := l.describe(ctx)
	if err != nil {
		return nil, err
	}
	return seq.Map(photos.facts, func(facts photo.Facts) []string {
		if facts.Taken.IsZero() {
			return nil
		}
		return []string{facts.Taken.Format("2006-01-02T15:04:05")}
	}), nil
}

func (l *Library) faceCounts(ctx context.Context, items *Collection) ([][]string, error) {
	if _, err := l.Files(); err != nil {
		return nil, err
	}
	options := Options{Photos: encoder.Settings{Encoder: encoder.SFace}, Report: l.options.Report}
	faces := &Library{holdings: l.holdings, options: options}
	counts := map[string]int{}
	const photosAtOnce = 256
	for batch, err := range faces.Stream(ctx, photosAtOnce) {
		if err != nil {
			return nil, err
		}
		for item, id := range batch.IDs {
			if batch.Rows[item] >= 0 {
				counts[filenames.PhotoOf(id)]++
			} else if batch.Fingerprints[item] != "" { // it could be read
				counts[id] = 0
			}
		}
	}
	return seq.Map(items.IDs, func(id string) []string {
		if count, isKnown := counts[id]; isKnown {
			return []string{strconv.Itoa(count)}
		}
		return nil
	}), nil
}

func decided(kind project.Kind) func(*Library, context.Context, *Collection) ([][]string, error) {
	return func(l *Library, _ context.Context, items *Collection) ([][]string, error) {
		return l.Decided(items, kind)
	}
}

// picks gives each item its latest.
func (l *Library) picks(_ context.Context, items *Collection) ([][]string, error) {
	all, err := l.Decided(items, project.Picks)
	return seq.Map(all, func(picks []string) []string { return picks[max(len(picks)-1, 0):] }), err
}
