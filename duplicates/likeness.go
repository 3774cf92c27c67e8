package duplicates

import (
	"context"
	"fmt"
	"math"

	"facefold/duplicates/compare"
	"facefold/internal/parallel"
)

// RequireLikeness makes the finder relate just the pairs that are at least so alike, from 0 to 1. With 0 it keeps its
// own rules. No pair becomes copies by it. It must be called before any pair is judged.
func (f *Finder) RequireLikeness(least float64) { f.judge = withLikeness(f.judge, least) }

// Rounded returns a likeness as it is shown.
func Rounded(likeness float64) float64 { return math.Round(1000*likeness) / 1000 }

// reaches goes by the figure that is shown, so that a pair listed at 0.9 stays when 0.9 is asked for.
func reaches(likeness, least float64) bool { return Rounded(likeness) >= least }

// likeness is that of the features.
func (p Pair) likeness() float64 { return max(1-float64(p.Ratio), 0) }

// thresholdJudge lets the likeness alone decide whether two rows are related.
type thresholdJudge struct {
	judge
	least float64
}

func withLikeness(j judge, least float64) judge {
	if least == 0 {
		return j
	}
	return thresholdJudge{j, least}
}

func (j thresholdJudge) related(ctx context.Context, pairs []Pair) ([]bool, error) {
	areRelated, err := j.judge.related(ctx, pairs) // which makes the rows ready for a verdict
	if err != nil {
		return nil, err
	}
	return areRelated, parallel.Blocks(ctx, len(pairs), 16, func(from, to int) {
		for i := from; i < to; i++ {
			areRelated[i] = j.verdict(int(pairs[i].A), int(pairs[i].B)).Relation != compare.Unrelated
		}
	})
}

func (j thresholdJudge) remember(key string, compute func() ([]int, error)) ([]int, error) {
	return j.judge.remember(fmt.Sprint(key, ", from a likeness of ", j.least), compute)
}

func (j thresholdJudge) verdict(a, b int) compare.Verdict {
	verdict := j.judge.verdict(a, b)
	if !reaches(verdict.Likeness, j.least) {
		return compare.Verdict{}
	}
	verdict.Relation = max(verdict.Relation, compare.Alike)
	return verdict
}

func (thresholdJudge) kinshipByLayout(_, _ int) kinship { return notKin }
