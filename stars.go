package facefold

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
	"facefold/photo/sidecar"
	"facefold/table"
)

// StarsJob names the runs that wrote stars, in their record.
const StarsJob sidecar.Job = "stars"

// StarsRequest gives the scores. Without them, they are learned from the project's ratings.
type StarsRequest struct {
	Scored
	Seed uint64
}

// Starring tells which photos get stars.
type Starring struct {
	// Given has the photos that get stars, and Stars how many each.
	Given []Pick
	Stars []int
	// Shares are those of 1 to 5 stars, and Learned tells whether they are the person's own.
	Shares  [5]float64
	Learned bool
	// Skipped counts the photos that a person has starred, rejected or cleared.
	Skipped int
	// Edits has those of each photo in Given. There are none if its sidecars have these stars already.
	Edits [][]sidecar.Edit
	// Problems says of each photo that should get stars, and cannot, why.
	Problems []string
}

// StarsPlan is what [PlanStars] would write, for a person to look over.
type StarsPlan struct {
	Starring

	files  snapshot
	notify library.Notifier
}

// WriteStars is [PlanStars] and then [StarsPlan.Apply].
func WriteStars(ctx context.Context, lib *library.Library, r StarsRequest) (*Starring, error) {
	plan, err := PlanStars(ctx, lib, r)
	if err != nil {
		return nil, err
	}
	return plan.Apply(ctx)
}

// PlanStars chooses stars for the scored photos that no person has starred, and writes nothing.
// Scores shrink toward the mean, so the stars go by quantile. A rating from 1 to 5 beside the score is kept.
func PlanStars(ctx context.Context, lib *library.Library, r StarsRequest) (_ *StarsPlan, err error) {
	if _, err := lib.Files(); err != nil {
		return nil, err
	}
	if r.Scored, err = r.orLearned(ctx, lib, r.Seed); err != nil {
		return nil, err
	}
	items, picks, err := r.load(ctx, lib, false)
	if err != nil {
		return nil, err
	}
	if picks[0].Set != "" {
		return nil, errors.New("stars need a table of scores that are numbers, in Scored.Scores")
	}
	scores := bestScores(len(items.IDs), picks)
	verdicts, verdictsErr := verdictsOn(lib, items)
	given, err := givenRatings(lib, items, picks)
	if err := cmp.Or(verdictsErr, err); err != nil {
		return nil, err
	}

	plan := &StarsPlan{notify: lib.Options().Notify}
	if plan.files, err = takeSnapshot(ctx, items.Paths); err != nil {
		return nil, err
	}
	found, err := readStars(ctx, items.Paths)
	if err != nil {
		return nil, err
	}
	found.sayDoubts(plan.notify)
	rated := ratedSample(given)
	samples := []sample{starredSample(found.stars), rated}
	plan.Shares, plan.Learned = chooseShares(samples, scores, plan.notify)

	var open []int
	for item, score := range scores {
		switch {
		case found.stars[item].Decided() || verdicts[item] == project.Reject:
			plan.Skipped++
		case math.IsNaN(score):
		case found.faults[item] != nil:
			plan.Problems = append(plan.Problems, found.faults[item].Error())
		default:
			open = append(open, item)
		}
	}
	awards := make([]photo.Award, len(scores))
	for item, stars := range awardStars(open, scores, rated, plan.Shares) {
		awards[item] = photo.Award{Path: items.Paths[item], Companions: found.companions[item], Stars: stars}
	}
	edits, faults, err := photo.PlanStars(ctx, awards)
	if err != nil {
		return nil, err
	}
	for _, item := range open {
		pick := Pick{ID: items.IDs[item], Item: item, Score: scores[item]}
		plan.add(pick, awards[item].Stars, edits[item], faults[item])
	}
	return plan, nil
}

// add lists a photo with its stars, or else its fault.
func (s *Starring) add(pick Pick, stars int, edits []sidecar.Edit, fault error) {
	if fault != nil {
		s.Problems = append(s.Problems, fault.Error())
		return
	}
	s.Given = append(s.Given, pick)
	s.Stars = append(s.Stars, stars)
	s.Edits = append(s.Edits, edits)
}

// Apply writes the sidecars, as one run that [UndoStars] can revert, and returns the photos that have their stars.
// If some cannot get them, it writes the rest and returns those with an error.
//
// It returns [ErrOutdated], and writes nothing, if any photo's files have changed since the plan was made.
func (p *StarsPlan) Apply(ctx context.Context) (*Starring, error) {
	faults, err := p.files.apply(ctx, StarsJob, p.Edits)
	if err != nil {
		return nil, err
	}
	done := &Starring{Shares: p.Shares, Learned: p.Learned, Skipped: p.Skipped, Problems: slices.Clone(p.Problems)}
	for i, edits := range p.Edits {
		done.add(p.Given[i], p.Stars[i], edits, faults[i])
	}
	return done, reportProblems(p.notify, done.Problems, "stars")
}

// UndoStars reverts the latest run that wrote stars for the library's photos. Each further call goes one run back.
// A sidecar that has changed since the run is left as it is.
//
// If some sidecars cannot be written, it reverts the rest and returns the outcome with an error.
func UndoStars(ctx context.Context, lib *library.Library) (*Undoing, error) {
	return undoSidecars(ctx, lib, StarsJob)
}

// Table has a row for each photo that gets stars.
func (s *Starring) Table() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		table.IDs("id", seq.Map(s.Given, func(p Pick) string { return p.ID })),
		table.Numbers("score", s.Given, func(p Pick) float64 { return p.Score }),
		table.Counts("stars", s.Stars, func(stars int) int { return stars }),
	}}
}
