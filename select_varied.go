package facefold

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/variety"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
)

// coveredColumns are those whose values an album should each show, as far as they are known.
var coveredColumns = []string{"event", "person"}

// album takes picks that cover the others' looks, events and people. If sumUp is set, it says how well they do.
func (s *selector) album(ctx context.Context, picks []Pick, sumUp bool) ([]Pick, error) {
	if len(picks) <= s.Top {
		return s.best(ctx, picks, s.Top)
	}
	problem, picks, err := s.albumProblem(ctx, picks)
	if err != nil || len(picks) == 0 {
		return nil, err
	}
	columns, err := s.knownColumns(ctx, coveredColumns)
	if err != nil {
		return nil, err
	}
	rows := rowsOf(picks)
	for _, column := range columns {
		problem.Groupings = append(problem.Groupings, seq.Map(column.Groups(rows), func(g library.Group) []int {
			return g.Members
		}))
	}
	chosen, err := s.chooseAlbum(ctx, problem, picks)
	if err != nil {
		return nil, err
	}
	slices.Sort(chosen)
	album := seq.At(picks, chosen)
	if sumUp && len(album) > 0 {
		s.sayCovered(album, picks, columns, problem)
	}
	return album, nil
}

// albumProblem also returns the picks that it is about: those with features, and without scores those that are no junk.
func (s *selector) albumProblem(ctx context.Context, picks []Pick) (p variety.Problem, usable []Pick, err error) {
	p = variety.Problem{Count: s.Top, Seed: s.Seed}
	if p.Space, err = s.library.Likeness(ctx); err != nil {
		return p, nil, err
	}
	features, err := s.library.Features(ctx)
	if err != nil {
		return p, nil, err
	}
	rowOf := s.frame.Items.RowsIn(features)
	usable = seq.Filter(picks, func(pick Pick) bool { return rowOf[pick.Item] >= 0 })
	isRanked := s.hasScores() && !slices.ContainsFunc(usable, func(pick Pick) bool { return math.IsNaN(pick.Score) })
	if isRanked {
		p.Scores = seq.Map(usable, func(pick Pick) float64 { return pick.Score })
	} else if usable, err = s.withoutJunk(ctx, usable, rowOf); err != nil {
		return p, nil, err
	}
	p.Rows = seq.Map(usable, func(pick Pick) int { return rowOf[pick.Item] })
	return p, usable, nil
}

// withoutJunk keeps a photo that a person picked, however it looks.
func (s *selector) withoutJunk(ctx context.Context, picks []Pick, rowOf []int) (sound []Pick, err error) {
	isJunk, err := s.library.Junk(ctx)
	if err != nil {
		return nil, err
	}
	for _, pick := range picks {
		if isJunk[rowOf[pick.Item]] && s.verdicts[pick.Item] != project.Keep {
			s.junk[pick.ID] = true
		} else {
			sound = append(sound, pick)
		}
	}
	return sound, nil
}

// knownColumns leaves out the columns that only photos have, if the input is features.
func (s *selector) knownColumns(ctx context.Context, names []string) (columns []library.Column, err error) {
	for _, name := range seq.Filter(names, s.frame.Has) {
		column, err := s.frame.Column(ctx, name)
		if errors.Is(err, library.ErrNoPhotos) {
			continue
		} else if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// chooseAlbum reads only the photos that it would take. Each round fills the places of those that were turned down.
func (s *selector) chooseAlbum(ctx context.Context, problem variety.Problem, picks []Pick) (kept []int, err error) {
	chooser, err := variety.New(ctx, problem)
	if err != nil {
		return nil, err
	}
	isOutdone := make([]bool, len(s.verdicts))
	for {
		isBarred := seq.Map(picks, func(p Pick) bool { return isOutdone[p.Item] || s.isRejected(p) })
		chosen, err := chooser.Choose(ctx, seq.Filter(kept, func(at int) bool { return !isBarred[at] }), isBarred)
		if err != nil {
			return nil, err
		}
		if err := s.vet(ctx, seq.At(picks, chosen), picks, isOutdone); err != nil {
			return nil, err
		}
		kept = seq.Filter(chosen, func(at int) bool { return !isOutdone[picks[at].Item] && !s.isRejected(picks[at]) })
		if len(kept) == len(chosen) {
			return kept, nil
		}
	}
}

// vet finds out which of the chosen picks are rejected or, if none is, which have a better duplicate among all.
func (s *selector) vet(ctx context.Context, chosen, all []Pick, isOutdone []bool) error {
	if flagged, err := s.rejectFlagged(ctx, chosen); flagged || err != nil || s.keepers == nil {
		return err
	}
	competes := make([]bool, len(s.verdicts))
	for _, pick := range all {
		competes[pick.Item] = !s.isRejected(pick)
	}
	outdone, err := s.outdone(ctx, chosen, competes)
	for item, isSo := range outdone {
		isOutdone[item] = isOutdone[item] || isSo
	}
	for _, pick := range chosen {
		if isOutdone[pick.Item] {
			s.skipped[pick.ID] = true
		}
	}
	return err
}

func (s *selector) sayCovered(album, all []Pick, columns []library.Column, problem variety.Problem) {
	var clauses []string
	for i, column := range columns {
		if known := len(problem.Groupings[i]); known > 0 {
			shown := len(column.Groups(rowsOf(album)))
			clauses = append(clauses, fmt.Sprintf("has %d of the %s of %s", shown, words.Count(known, "value"), column.Name))
		}
	}
	mean := func(picks []Pick) float64 {
		return stat.Mean(seq.Map(picks, func(p Pick) float64 { return p.Score }), nil)
	}
	if lead := mean(all[:len(album)]) - mean(all); problem.Scores != nil && lead > 0 {
		share := (mean(album) - mean(all)) / lead
		clauses = append(clauses, fmt.Sprintf("keeps %.0f%% of the plain top's lead in mean score", 100*share))
	}
	if clauses != nil {
		s.notify.Say("The album %s.", strings.Join(clauses, ", and "))
	}
}
