package study

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/ratings"
	"facefold/table"
)

// Standing sums up one participant for the owner. A figure that their answers cannot give is NaN.
type Standing struct {
	ID string
	// Number stands for them in the report.
	Number       int
	Status       Status
	Done, Trials int
	Began, Last  time.Time
	MedianMS     float64
	FailedChecks int
	// Agreement is their correlation with what the other raters and the features give the same photos.
	Agreement float64
	// Consistency is 1 if they repeat each answer, and 0 if a repeat is no closer to it than any other answer is.
	Consistency float64
	// Suspect names the traits on which their answers look random, constant or reversed.
	Suspect []string
	// Excluded, unless empty, says why some or all of their answers are left out of the norms.
	Excluded string
	// Replies has a text for each of the plan's questions, once they are given.
	Replies []string
}

// Standings lists participants in the order of their joining.
type Standings []Standing

// Overview is the state of a study, for its owner.
type Overview struct {
	People Standings
	// Withdrawn counts those who were erased, and Photos those that are dealt.
	Withdrawn, Photos int
	// Norms are the latest, or nil.
	Norms    *Norms
	Troubles []string
}

// Overview does not wait for a fit.
func (s *Study) Overview() Overview {
	o := Overview{People: s.standings(s.everyone()), Photos: len(s.dealer.open)}
	s.mu.Lock()
	defer s.mu.Unlock()
	o.Withdrawn, o.Norms = s.head.Withdrawn, s.norms
	for what, err := range s.troubles {
		if err != nil {
			o.Troubles = append(o.Troubles, what+": "+err.Error())
		}
	}
	slices.Sort(o.Troubles)
	return o
}

// everyone returns a copy of each participant, to work on without the lock.
func (s *Study) everyone() []*participant {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved := seq.Filter(s.people, func(p *participant) bool { return len(p.events) > 0 })
	return seq.Map(saved, func(p *participant) *participant {
		return &participant{
			id: p.id, dealt: p.dealt, replies: p.replies, events: p.events,
			next: p.next, failedChecks: p.failedChecks, lastActive: p.lastActive,
		}
	})
}

func (s *Study) standings(people []*participant) Standings {
	s.mu.Lock()
	norms := s.norms
	s.mu.Unlock()
	return seq.Map(people, func(p *participant) Standing {
		answers := p.answers()
		standing := Standing{
			ID: p.id, Number: p.Number, Status: s.statusOf(p), Done: len(answers), Trials: len(p.Trials),
			Began: p.events[0].Time, Last: p.lastActive, FailedChecks: p.failedChecks, Replies: p.replies,
			MedianMS: medianResponse(answers), Consistency: s.consistency(answers),
		}
		standing.Agreement, standing.Suspect = norms.judge(p.Number)
		if s.failedTooMany(p) {
			standing.Excluded = "failed checks"
		} else if standing.Suspect != nil && !s.plan.KeepSuspects {
			standing.Excluded = "suspect on " + strings.Join(standing.Suspect, ", ")
		}
		return standing
	})
}

func medianResponse(answers []answered) float64 {
	scored := seq.Filter(answers, answered.isScored)
	if len(scored) == 0 {
		return math.NaN()
	}
	times := seq.Map(scored, func(a answered) int64 { return a.ResponseMS })
	slices.Sort(times)
	return float64(times[(len(times)-1)/2]+times[len(times)/2]) / 2
}

// consistency is the mean, over the blocks with repeats, of one less the ratio of the repeats' disagreement to that
// of any two answers.
func (s *Study) consistency(answers []answered) float64 {
	var ratios []float64
	for block, b := range s.plan.Blocks {
		if b.Repeats == 0 {
			continue
		}
		own := seq.Filter(answers, func(a answered) bool { return a.Block == block && a.isScored() })
		if ratio := b.repeatDisagreement(own) / b.chanceDisagreement(own); !math.IsNaN(ratio) && !math.IsInf(ratio, 0) {
			ratios = append(ratios, ratio)
		}
	}
	return 1 - stat.Mean(ratios, nil)
}

func (b Block) repeatDisagreement(answers []answered) float64 {
	otherSide := strings.NewReplacer(ratings.LeftWins, ratings.RightWins, ratings.RightWins, ratings.LeftWins)
	first := map[subject]string{}
	var differences []float64
	for _, a := range answers {
		earlier, isRepeat := first[a.About.swapped()]
		if isRepeat && b.Pairs {
			earlier = otherSide.Replace(earlier)
		}
		if isRepeat {
			differences = append(differences, b.disagreement(earlier, a.Value))
		}
		first[a.About] = a.Value
	}
	return stat.Mean(differences, nil)
}

func (b Block) chanceDisagreement(answers []answered) (mean float64) {
	counts, n := map[string]float64{}, float64(len(answers))
	for _, a := range answers {
		counts[a.Value]++
	}
	for one, ones := range counts {
		for other, others := range counts {
			mean += ones * others * b.disagreement(one, other) / (n * (n - 1))
		}
	}
	return mean
}

// disagreement is the squared difference of two ratings. Other answers are equal or not.
func (b Block) disagreement(one, other string) float64 {
	if b.Scale != nil {
		difference := ratingOf(one) - ratingOf(other)
		return difference * difference
	} else if one != other {
		return 1
	}
	return 0
}

// ratingOf takes one of a scale's options.
func ratingOf(value string) float64 {
	rating, _ := strconv.ParseFloat(value, 64)
	return rating
}

// Table has a row for each participant, and a column for each of the plan's questions about them.
func (all Standings) Table(plan Plan) table.Result {
	columns := standingColumns(all)
	for at, ask := range plan.Asks {
		columns = append(columns, table.Texts(ask.Name, all, func(s Standing) string {
			if s.Replies == nil {
				return ""
			}
			return s.Replies[at]
		}))
	}
	return table.Result{Columns: columns}
}

func standingColumns(all Standings) []table.ResultColumn {
	rounded := func(figure float64) float64 { return math.Round(figure*1000) / 1000 }
	return []table.ResultColumn{
		table.Texts("rater", all, func(s Standing) string { return s.ID }),
		table.Counts("number", all, func(s Standing) int { return s.Number }),
		table.Texts("status", all, func(s Standing) string { return string(s.Status) }),
		table.Counts("done", all, func(s Standing) int { return s.Done }),
		table.Counts("trials", all, func(s Standing) int { return s.Trials }),
		table.Texts("consented", all, func(s Standing) string { return s.Began.UTC().Format(timeLayout) }),
		table.Texts("last_active", all, func(s Standing) string { return s.Last.UTC().Format(timeLayout) }),
		table.Numbers("median_ms", all, func(s Standing) float64 { return s.MedianMS }),
		table.Counts("failed_checks", all, func(s Standing) int { return s.FailedChecks }),
		table.Numbers("agreement", all, func(s Standing) float64 { return rounded(s.Agreement) }),
		table.Numbers("consistency", all, func(s Standing) float64 { return rounded(s.Consistency) }),
		table.Texts("excluded", all, func(s Standing) string { return s.Excluded }),
	}
}

func columnName(c table.ResultColumn) string { return c.Name }

// Schedule returns the names of the photos in each of a participant's trials. It is for the owner.
func (s *Study) Schedule(id string) [][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.byKey[keyOf(id)]
	if p == nil {
		return nil
	}
	return seq.Map(p.Trials, func(t trial) []string {
		return seq.Map(t.photos(), func(place int) string { return s.head.Drawing.Stimuli[place].ID })
	})
}
