package identify

import (
	"context"
	"slices"

	"facefold/internal/seq"
)

// A trial is an enrolled photo, matched against a gallery that was fitted without it.
type trial struct {
	person     int
	candidates []candidate
}

func (t trial) score() float64 { return t.candidates[0].score }

const (
	strangerFolds = 10
	triesAPerson  = 5
	enoughPeople  = 500 // bounds the work for a large gallery
)

// strangerTrials leaves people out altogether, of the rule's fitting too: a rule
// that had seen them would tell them apart better than it does real strangers.
// It also returns how many times larger the gallery is than those tried.
func strangerTrials(ctx context.Context, rule Rule, s sample) (trials []trial, growth float64, err error) {
	people := len(s.members)
	folds := min(people, max(strangerFolds, people/enoughPeople))
	for fold := 0; people > 1 && fold < folds && fold*people/folds < enoughPeople; fold++ {
		var tried []int
		for person := fold; person < people; person += folds {
			tried = append(tried, seq.Spaced(s.members[person], triesAPerson)...)
		}
		more, err := try(ctx, rule, s, tried, func(row int) bool { return s.owner[row]%folds == fold })
		if err != nil {
			return nil, 0, err
		}
		trials = append(trials, more...)
	}
	return trials, float64(folds) / float64(max(folds-1, 1)), nil
}

// memberTrials leaves out one photo at a time of the people who have several.
func memberTrials(ctx context.Context, rule Rule, s sample) (trials []trial, err error) {
	for round := 0; round < triesAPerson && len(trials) < enoughPeople; round++ {
		var tried []int
		for person, rows := range s.members {
			// People take turns, so that in a gallery of pairs most pairs stay whole.
			if turn := (person + round) % triesAPerson; len(rows) > 1 && turn < len(rows) {
				tried = append(tried, seq.Spaced(rows, triesAPerson)[turn])
			}
		}
		tried = seq.Spaced(tried, 2*enoughPeople)
		slices.Sort(tried)
		isTried := seq.Set(tried)
		more, err := try(ctx, rule, s, tried, func(row int) bool { return isTried[row] })
		if err != nil {
			return nil, err
		}
		trials = append(trials, more...)
	}
	return trials, nil
}

// try matches some rows against those that are not left out.
func try(ctx context.Context, rule Rule, s sample, tried []int, leftOut func(row int) bool) (trials []trial, err error) {
	if len(tried) == 0 {
		return nil, nil
	}
	rest, people := s.subset(seq.Where(s.x.Rows, func(row int) bool { return !leftOut(row) }))
	m, err := rule.fit(rest)
	if err != nil {
		return nil, err
	}
	ranked, err := m.rank(ctx, s.x.Gather(tried), seq.IfAny(s.scores, tried))
	if err != nil {
		return nil, err
	}
	for i, row := range tried {
		candidates := ranked[i]
		for j := range candidates {
			candidates[j].person = people[candidates[j].person]
		}
		// A copy, such as a group photo in two folders, says nothing about new photos.
		if !slices.Equal(s.x.Row(row), rest.x.Row(candidates[0].nearest)) {
			trials = append(trials, trial{s.owner[row], candidates})
		}
	}
	return trials, nil
}
