package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/internal/seq"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// Targets are the reliabilities for which the participants are forecast.
var Targets = []float64{0.90, 0.95}

// Norms are what the answers at one moment say of every photo.
type Norms struct {
	// Traits has an entry for each block of the plan.
	Traits []Trait

	version int
	items   []int // those that get a norm
	// data and scores are nil until some trait has enough answers. dataLock guards them.
	dataLock sync.Mutex
	data     *facefold.Dataset
	scores   *facefold.Scores
}

// Trait says what the norms of one block are worth.
type Trait struct {
	Name string
	// Answers and Raters count what the norms rest on. Measured counts the photos with any of those answers.
	Answers, Raters, Measured, Predicted int
	// Summary is nil while the answers are too few to fit.
	Summary *score.Summary
	// Reliability is the correlation to expect between the norms of all photos and what endless raters would give.
	// It is NaN for choices, and until it can be told.
	Reliability float64
	// Needed has the further participants that each of [Targets] takes, or -1 if the design cannot reach it.
	Needed []int
	// Methods is a paragraph for a paper.
	Methods string

	isMeasured map[int]bool // by item
	// judged and isLeftOut go by the participants' numbers.
	judged    map[int]score.RaterAgreement
	isLeftOut map[int]bool
}

// Norms returns those of the answers so far. It fits them, unless nothing has changed since it last did.
func (s *Study) Norms(ctx context.Context) (*Norms, error) {
	for {
		s.mu.Lock()
		latest, version, erasures, withdrawn := s.norms, s.version, s.erasures, s.head.Withdrawn
		s.mu.Unlock()
		if latest != nil && latest.version == version {
			return latest, nil
		}
		n, err := s.fit(ctx, s.everyone(), withdrawn)
		if err != nil {
			return nil, err
		}
		n.version = version
		if s.keep(n, erasures) {
			return n, nil
		}
	}
}

// keep returns false for norms that rest on someone who has withdrawn since.
func (s *Study) keep(n *Norms, erasures int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.erasures == erasures && (s.norms == nil || s.norms.version < n.version) {
		s.norms = n
	}
	return s.erasures == erasures
}

func (s *Study) fit(ctx context.Context, people []*participant, withdrawn int) (*Norms, error) {
	n := &Norms{items: s.normedItems(), Traits: make([]Trait, len(s.plan.Blocks))}
	given := s.ratingsOf(people)
	blocks, err := n.learn(ctx, s, given)
	if err != nil {
		return nil, err
	}
	for block, b := range s.plan.Blocks {
		n.Traits[block] = Trait{Name: b.Trait, Reliability: math.NaN()}
		n.Traits[block].count(given[block], len(n.items))
	}
	if n.data == nil {
		return n, nil
	}
	fits, err := n.data.Fits(ctx)
	if err != nil {
		return nil, err
	}
	n.data.Procedures = map[string]string{}
	for column, block := range blocks {
		t := &n.Traits[block]
		t.Summary = &n.scores.Columns[column].Summary
		t.count(given[block].Without(t.Summary.LeftOut...), len(n.items))
		if err := errors.Join(t.judgeRaters(ctx, fits[column]), s.forecast(ctx, t, block, fits[column])); err != nil {
			return nil, err
		}
		n.data.Procedures[t.Name] = s.procedure(block, t, people, withdrawn)
	}
	summary, err := n.data.Summary(ctx)
	if err != nil {
		return nil, err
	}
	for column, block := range blocks {
		n.Traits[block].Methods = summary.Methods(column)
	}
	return n, nil
}

// ratingsOf returns each block's answers that count. Raters go by their numbers, so that no id reaches a report.
func (s *Study) ratingsOf(people []*participant) []score.Ratings {
	all := seq.Map(s.plan.Blocks, func(b Block) score.Ratings { return score.Ratings{Name: b.Trait} })
	for _, p := range people {
		rater := strconv.Itoa(p.Number)
		for _, a := range p.answers() {
			if a.isScored() && s.dealer.canShow(a.About) && !s.failedTooMany(p) {
				addAnswer(&all[a.Block], s.plan.Blocks[a.Block], rater, seq.At(s.itemOf, a.About[:]), a.Value)
			}
		}
	}
	return all
}

func addAnswer(r *score.Ratings, b Block, rater string, items []int, value string) {
	switch {
	case b.Scale != nil:
		r.Items, r.Raters, r.Values = append(r.Items, items[0]), append(r.Raters, rater), append(r.Values, ratingOf(value))
	case b.Choices != nil:
		r.Items, r.Raters, r.Classes = append(r.Items, items[0]), append(r.Raters, rater), append(r.Classes, value)
	case value == ratings.Tie:
		r.Ties, r.TiedBy = append(r.Ties, [2]int(items)), append(r.TiedBy, rater)
	default:
		if value == ratings.RightWins {
			slices.Reverse(items)
		}
		r.Rankings, r.RankedBy = append(r.Rankings, items), append(r.RankedBy, rater)
	}
}

// learn fits the blocks that have enough answers together, and returns those.
func (n *Norms) learn(ctx context.Context, s *Study, given []score.Ratings) (blocks []int, err error) {
	blocks = seq.Where(len(given), func(block int) bool { return len(given[block].Items)+len(given[block].Rankings) > 0 })
	if len(blocks) == 0 {
		return nil, nil
	}
	n.data, n.scores, err = s.score(ctx, given, blocks)
	if errors.Is(err, score.ErrTooFewRatings) {
		hasEnough := func(block int) bool {
			_, _, err := s.score(ctx, given, []int{block})
			return !errors.Is(err, score.ErrTooFewRatings)
		}
		if blocks = seq.Filter(blocks, hasEnough); len(blocks) == 0 {
			return nil, nil
		}
		n.data, n.scores, err = s.score(ctx, given, blocks)
	}
	return blocks, err
}

func (s *Study) score(
	ctx context.Context,
	given []score.Ratings,
	blocks []int,
) (*facefold.Dataset, *facefold.Scores, error) {
	r := facefold.LearnRequest{Given: seq.At(given, blocks), Settings: score.Settings{Seed: s.head.Drawing.Seed}}
	scale := s.plan.Blocks[blocks[0]].Scale
	differs := func(block int) bool { return !slices.Equal(s.plan.Blocks[block].Scale, scale) }
	if scale != nil && !slices.ContainsFunc(blocks, differs) {
		r.Settings.Scale = &score.Range{Min: scale[0], Max: scale[1]}
	}
	if s.plan.KeepSuspects {
		r.Settings.Without = []score.Refinement{score.Screening}
	}
	data, err := facefold.Learn(ctx, s.lib, r)
	if err != nil {
		return nil, nil, err
	}
	scores, err := data.Score(ctx)
	if err != nil {
		return nil, nil, err
	}
	for column, block := range blocks {
		keepOnScale(scores.Columns[column].Estimates, s.plan.Blocks[block].Scale)
	}
	return data, scores, nil
}

// keepOnScale is for blocks whose scales differ, since a fit takes only one.
func keepOnScale(estimates []score.Estimate, ends []float64) {
	if ends == nil {
		return
	}
	scale := score.Range{Min: ends[0], Max: ends[1]}
	for at := range estimates {
		e := &estimates[at]
		e.Score, e.Low, e.High = scale.Clamp(e.Score), scale.Clamp(e.Low), scale.Clamp(e.High)
	}
}

func (t *Trait) count(r score.Ratings, photos int) {
	t.isMeasured = seq.Set(slices.Concat(r.Items, slices.Concat(r.Rankings...)))
	for _, tie := range r.Ties {
		t.isMeasured[tie[0]], t.isMeasured[tie[1]] = true, true
	}
	t.Answers, t.Raters = len(r.Items)+len(r.Rankings)+len(r.Ties), len(r.RaterNames())
	t.Measured, t.Predicted = len(t.isMeasured), photos-len(t.isMeasured)
}

func (t *Trait) judgeRaters(ctx context.Context, fit *score.Fit) error {
	raters, err := fit.Raters(ctx)
	t.judged, t.isLeftOut = map[int]score.RaterAgreement{}, map[int]bool{}
	for _, r := range raters {
		number, _ := strconv.Atoi(r.Rater)
		t.judged[number], t.isLeftOut[number] = r, slices.Contains(t.Summary.LeftOut, r.Rater)
	}
	return err
}

// forecast sets a trait's reliability, and the participants that would raise it.
func (s *Study) forecast(ctx context.Context, t *Trait, block int, fit *score.Fit) error {
	// With fewer raters, the tastes that they happen to share pass for everyone's.
	const fewestRaters = 5
	items := s.normedItems()
	reliability, err := fit.Reliability(ctx, seq.At(s.items.Rows, items))
	if err != nil || reliability == nil || t.Raters < fewestRaters || !showsSignal(t.Summary) {
		return err
	}
	t.Reliability = reliability.Now()
	shown, trials := s.dealer.reach(block)
	isShown := seq.Set(seq.At(s.itemOf, shown))
	places := seq.Where(len(items), func(place int) bool { return isShown[items[place]] })
	answersEach := float64(trials*s.plan.blocksEach()) / float64(len(s.plan.Blocks))
	t.Needed = seq.Map(Targets, func(target float64) int {
		answers, isReached := reliability.AnswersFor(target, places)
		if !isReached {
			return -1
		}
		return int(math.Ceil(float64(answers) / answersEach))
	})
	return nil
}

// showsSignal tells whether the raters agree with the features, or with each other, by more than chance.
// Random answers would otherwise get a reliability, since a variance that cannot be negative is never estimated at 0.
func showsSignal(s *score.Summary) bool {
	const clearlyAbove = 0.02
	return s.Accuracy != nil && s.Accuracy.Useful ||
		s.Agreement != nil && s.Agreement.SingleLow > clearlyAbove ||
		s.Alpha != nil && s.Alpha.Low > clearlyAbove
}

// judge returns a participant's mean agreement, and the traits on which they are suspect. n may be nil.
func (n *Norms) judge(number int) (agreement float64, suspect []string) {
	const fewestAnswers = 4
	var correlations []float64
	for at := 0; n != nil && at < len(n.Traits); at++ {
		r := n.Traits[at].judged[number]
		if r.Ratings >= fewestAnswers && !math.IsNaN(r.Correlation) {
			correlations = append(correlations, r.Correlation)
		}
		if r.Outlier {
			suspect = append(suspect, n.Traits[at].Name)
		}
	}
	return stat.Mean(correlations, nil), suspect
}

// Use lends the fit of the traits that have one, as for a report.
func (n *Norms) Use(work func(*facefold.Dataset, *facefold.Scores) error) error {
	if n.data == nil {
		return fmt.Errorf("there are no norms yet: %w", score.ErrTooFewRatings)
	}
	n.dataLock.Lock()
	defer n.dataLock.Unlock()
	return work(n.data, n.scores)
}

// Table is that of [facefold.Scores], with a column for each trait that tells measured norms from predicted ones.
func (n *Norms) Table() (result table.Result, err error) {
	err = n.Use(func(_ *facefold.Dataset, scores *facefold.Scores) error {
		fitted := seq.Filter(n.Traits, func(t Trait) bool { return t.Summary != nil })
		columns := scores.Table().Columns
		if len(fitted) == 1 && len(n.Traits) > 1 { // a lone trait's headings would not say which it is
			for at := 1; at < len(columns)-len(scores.Items.PhotoColumns()); at++ {
				columns[at].Name = fitted[0].Name + "_" + columns[at].Name
			}
		}
		for _, column := range columns {
			column.Text, column.Numbers = seq.IfAny(column.Text, n.items), seq.IfAny(column.Numbers, n.items)
			result.Columns = append(result.Columns, column)
		}
		for _, t := range fitted {
			prefix := ""
			if len(n.Traits) > 1 {
				prefix = t.Name + "_"
			}
			after := slices.Index(seq.Map(result.Columns, columnName), prefix+"high")
			result.Columns = slices.Insert(result.Columns, after+1, table.Texts(prefix+"source", n.items, t.source))
		}
		return nil
	})
	return result, err
}

func (t Trait) source(item int) string {
	if t.isMeasured[item] {
		return "measured"
	}
	return "predicted"
}
