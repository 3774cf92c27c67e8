package preprocess

import (
	"context"
	"sync"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// derive makes one pass over the views. It stores the few columns that are derived from each row,
// and looks at the rows' lengths on the way. The features scale the views only when rows are asked for.
func (p *Preprocessor) derive(ctx context.Context, views []matrix.View) (Features, []lengths, error) {
	// A task's rows stay in the CPU's cache from their scaling to their last projection.
	const rowsPerTask = 96
	n := views[0].X.Rows
	f := Features{Blocks: p.scaledViews(views), PCAScores: matrix.New[float32](n, p.Components[0].Rows)}
	projectors := p.projectors()
	places := seq.Map(projectors, func(one projector) matrix.F32 { return matrix.New[float32](n, len(one.means)) })
	components := seq.Map(p.Components, linalg.PackT)
	all, seen := seq.UpTo(n), make([]lengths, len(views))

	var seeing sync.Mutex
	err := parallel.Blocks(ctx, n, rowsPerTask, func(from, to int) {
		some := items{views, all[from:to], f.PCAScores.Slice(from, to)}
		for b, block := range f.Blocks {
			scaled, release := linalg.Borrow[float32](to-from, block.X.Cols)
			block.read(some.rows, linalg.Whole(scaled))
			components[b].AddMul(some.pcaScores, scaled)
			release()
		}
		for j, one := range projectors {
			linalg.Narrow(places[j].Slice(from, to).Data, one.project(some).Data)
		}
		for v, view := range views {
			own := lengthsOf(view, some.rows)
			seeing.Lock()
			seen[v].include(own)
			seeing.Unlock()
		}
	})

	if p.LeadingScale > 0 {
		leading := f.PCAScores.Columns(0, LeadingColumns)
		linalg.Scale(p.LeadingScale, leading.Data)
		f = f.With(LeadingComponents, leading)
	}
	f.Blocks = append(f.Blocks, p.auxiliaryViews(views)...)
	for j, one := range projectors {
		f = f.With(one.kind, places[j])
	}
	return f, seen, err
}

func (p *Preprocessor) scaledViews(views []matrix.View) []Block {
	return seq.Map(p.Scalers, func(s Scaler) Block {
		view := views[s.View]
		return Block{Kind: ScaledView, View: s.View, X: matrix.F32{Cols: view.X.Cols}, source: newScaledView(view, s)}
	})
}
