package score

import (
	"context"
	"fmt"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Items is a collection made ready for scoring. Any number of fits, from any
// goroutines, can share it and the graphs that it builds on demand.
type Items struct {
	settings     Settings
	preprocessor *preprocess.Preprocessor
	collection   prior.Collection
	viewNames    []string
}

// Prepare learns how to normalise the views, which hold a row for each item. With settings.Graph there may be none.
//
// The views are neither copied nor written to, so they may be mapped files that are larger than memory. The result
// and its fits read them, so the caller must not change or unmap them while those are in use. A [Model] needs none.
func Prepare(ctx context.Context, views []matrix.View, settings Settings) (*Items, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	settings = settings.withDefaults()
	if len(views) == 0 && settings.Graph != nil && settings.Graph.Len() > 0 {
		modes, err := settings.Graph.SmoothestModes(ctx, preprocess.LeadingColumns, stats.Sampler{Seed: settings.Seed}.Random("layout"))
		if err != nil {
			return nil, err
		}
		views = []matrix.View{matrix.NewView("graph", modes.Eigenvectors)}
	}
	if err := checkViews(views, settings); err != nil {
		return nil, err
	}
	sampler := stats.NewSampler(views[0].X.Rows, settings.Seed)
	options := preprocess.Options{
		Scaling: preprocess.Scaling(settings.Normalize), ViewWeights: settings.Parameters.ViewWeights,
		Axes: seq.Map(settings.Axes, Axis.inner),
	}
	if settings.uses(WordPrior) {
		options.Words = seq.Map(settings.Words, Axis.inner)
	}
	preprocessor, features, err := preprocess.Learn(ctx, views, options, sampler)
	if err != nil {
		return nil, err
	}
	collection := prior.NewCollection(gp.Inputs{Features: features, Sampler: sampler}, settings.priorOptions(preprocessor))
	viewNames := seq.Map(views, func(v matrix.View) string { return v.Name })
	return &Items{settings, preprocessor, collection, viewNames}, ctx.Err()
}

func checkViews(views []matrix.View, settings Settings) error {
	if err := preprocess.CheckViews(views); err != nil {
		return err
	}
	n, columns := views[0].X.Rows, 0
	for _, view := range views {
		columns += view.X.Cols
	}
	switch {
	case n < 2:
		return fmt.Errorf("scoring needs several items, and there are %d", n)
	case settings.Groups != nil && len(settings.Groups) != n:
		return fmt.Errorf("%d groups were given for %d items", len(settings.Groups), n)
	case settings.Graph != nil && settings.Graph.Len() != n:
		return fmt.Errorf("the graph has %d nodes for %d items", settings.Graph.Len(), n)
	}
	// Each item has its principal components, about half as many other derived features, and an estimate to come.
	const bytesPerItem = 6*preprocess.PCAColumns + 128
	// The components are learned from a scaled copy of a sample.
	sampleBytes := 4 * float64(columns) * float64(min(n, preprocess.SampleSize))
	bytes := float64(n)*bytesPerItem + sampleBytes
	return memory.Check(fmt.Sprintf("scoring %d × %d features", n, columns), bytes)
}

// Len returns the number of items.
func (it *Items) Len() int { return it.collection.Len() }

// Using returns the same items with another method, sharing all that has been built.
func (it *Items) Using(method Method, parameters Parameters) (*Items, error) {
	other := *it
	parameters.ViewWeights = it.settings.Parameters.ViewWeights // part of the preparation
	other.settings.Method, other.settings.Parameters = method, parameters
	other.settings = other.settings.withDefaults()
	other.collection.Options = other.settings.priorOptions(it.preprocessor)
	return &other, other.settings.Check()
}

// Distances returns each item's squared distance from one of them, among the principal components.
func (f *Fit) Distances(item int) []float32 {
	scores := f.items.collection.PCAScores
	return seq.Tabulate(scores.Rows, func(other int) float32 { return linalg.SquaredDistance(scores.Row(item), scores.Row(other)) })
}

// Map returns a place on a plane for each item: its first two principal components.
func (f *Fit) Map() matrix.F32 {
	scores := f.items.collection.PCAScores
	return matrix.Beside(scores.Columns(0, min(2, scores.Cols)), matrix.New[float32](scores.Rows, 1)).Columns(0, 2)
}
