package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"facefold"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
	"facefold/session"
	"facefold/table"
)

// scoring is a session's scores as plain values, which outlive its library.
type scoring struct {
	version    string
	isComplete bool
	table      table.Memory
	column     facefold.ScoreColumn
	// placeOf finds an id among the estimates, and fingerprints has an entry for each of those.
	placeOf      map[string]int
	fingerprints []string
	// ranks is nil unless the scores are only a ranking. The first is 1.
	ranks []int
}

// Content implements [table.Source].
func (s *scoring) Content() table.Memory { return s.table }

// Version serves [library.TableVersion].
func (s *scoring) Version() string { return "scores " + s.version }

// inherits tells whether the scores of the edition before are still the best that there are.
func (e *edition) inherits(r *session.Ranking) bool {
	return e.inherited != nil && !r.Complete && (r.Scores == nil || e.inherited.isComplete)
}

// scoresVersion is empty while there are no scores.
func (e *edition) scoresVersion(r *session.Ranking) string {
	switch {
	case e.inherits(r):
		return e.inherited.version
	case r.Scores == nil:
		return ""
	}
	return fmt.Sprint(e.number, r.Version)
}

// scoring returns the latest, or nil.
func (e *edition) scoring() *scoring {
	r := e.session.Status("").Ranking
	switch {
	case e.inherits(r):
		return e.inherited
	case r.Scores == nil:
		return nil
	}
	latest, _ := library.Keep(e.library, "the page's scores", r, func() (*scoring, error) {
		s := &scoring{version: e.scoresVersion(r), isComplete: r.Complete, table: r.Scores.Content()}
		s.column = facefold.ScoreColumn{Column: r.Scores.Columns[0].Column, Estimates: r.Scores.Columns[0].Estimates}
		s.placeOf, s.fingerprints = seq.Places(r.Scores.Items.IDs), r.Scores.Items.Fingerprints
		if s.column.Summary.Method == score.Description {
			s.ranks = ranksOf(s.column.Estimates)
		}
		return s, nil
	})
	return latest
}

func ranksOf(estimates []score.Estimate) []int {
	ranks := make([]int, len(estimates))
	highestFirst := func(a, b int) int { return cmp.Compare(estimates[b].Score, estimates[a].Score) }
	for rank, place := range seq.Order(len(estimates), highestFirst) {
		ranks[place] = rank + 1
	}
	return ranks
}

func (s *scoring) hasClasses() bool { return s != nil && s.column.Classes != nil }

// estimateOf returns one without a score if there is none for that picture. The rank is 0 unless it is all there is.
func (s *scoring) estimateOf(k Key) (estimate score.Estimate, rank int) {
	none := score.Estimate{Score: math.NaN(), Low: math.NaN(), High: math.NaN()}
	if s == nil {
		return none, 0
	}
	place, isScored := s.placeOf[k.ID]
	if !isScored || s.fingerprints[place] != "" && k.Fingerprint != "" && s.fingerprints[place] != k.Fingerprint {
		return none, 0
	}
	if s.ranks != nil {
		rank = s.ranks[place]
	}
	return s.column.Estimates[place], rank
}

// ErrNoScores is returned where scores are needed, while there are none.
var ErrNoScores = errors.New("there are no scores yet: rate a few photos, and give them different answers")

// WithScores waits for the fit of the answers as they are now. The ranking may be used until work returns.
func (w *Workspace) WithScores(ctx context.Context, work func(*session.Ranking) error) error {
	return w.do(func(e *edition) error {
		r, err := e.freshRanking(ctx)
		if err != nil {
			return err
		}
		return work(r)
	})
}

func (e *edition) freshRanking(ctx context.Context) (*session.Ranking, error) {
	r, err := e.session.Fresh(ctx)
	if err == nil && r.Scores == nil {
		err = ErrNoScores
	}
	return r, err
}

// WithDataset learns from all the photos and the answers as they are now. The dataset may be used until work returns.
func (w *Workspace) WithDataset(ctx context.Context, work func(*facefold.Dataset) error) error {
	return w.do(func(e *edition) error {
		data, err := e.session.Learn(ctx)
		if errors.Is(err, score.ErrTooFewRatings) {
			return ErrNoScores
		} else if err != nil {
			return err
		}
		return work(data)
	})
}
