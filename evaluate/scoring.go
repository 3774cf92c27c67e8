package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score"
)

// Protocol says how the ratings are split, by one of Folds, Rated and Tests. The zero value is five folds.
type Protocol struct {
	Folds int
	// Rated lists numbers of training ratings, each drawn Repeats times (10 by
	// default). The draws are stratified by rating or class unless Unstratified.
	Rated        []int
	Repeats      int
	Unstratified bool
	// Tests lists the test items of each split; the other ratings train.
	Tests [][]int
	// Unseen hides all but the training items from the method. Otherwise the rest are present, unrated.
	Unseen bool
	// Methods replaces the settings' method. Those that do not suit the ratings are passed over.
	Methods []score.Method
	// By, unless nil, names each item's subgroup; each gets results of its own.
	By []string
	// Progress, unless nil, hears of each finished fit.
	Progress func(done, total int64)
}

// Result is one method's metrics over the splits of one size.
type Result struct {
	Column string       `json:"column,omitempty"`
	Method score.Method `json:"method"`
	// Rated is the mean number of training items.
	Rated int `json:"rated"`
	// Subgroup is empty for all the test items.
	Subgroup string `json:"subgroup,omitempty"`
	Splits   int    `json:"splits"`
	// Items counts the different test items.
	Items   int               `json:"items"`
	Metrics map[Metric]Spread `json:"metrics"`
}

// Spread is a metric's mean and standard deviation over the splits. For subgroups and tiny splits it
// is pooled instead: the metric of all their test items at once, its standard error, and a 95% interval.
type Spread struct {
	Mean float64  `json:"mean"`
	SD   float64  `json:"sd"`
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
}

// Report is the outcome of [Scoring].
type Report struct {
	Results []Result `json:"results"`
	// Duplicates counts the items that are copies of others. Copies never straddle a split.
	Duplicates int `json:"duplicates"`
	// Withheld counts, over all the test lists, the ratings kept from training for sharing a group with a test item.
	Withheld int `json:"withheld"`
	// Learned counts the rated items that a saved model learned from, and which therefore did not test it.
	Learned int `json:"learned,omitzero"`
}

// Measured lists the metrics that any of the results has.
func (r Report) Measured() []Metric {
	return seq.Filter(Metrics(), func(metric Metric) bool {
		return slices.ContainsFunc(r.Results, func(r Result) bool { return !math.IsNaN(r.Of(metric).Mean) })
	})
}

// Series names a result apart from those of other methods, columns and subgroups.
func (r Report) Series(result Result) string {
	name := strings.TrimSuffix(fmt.Sprintf("%s, %s", result.Method, result.Subgroup), ", ")
	if slices.ContainsFunc(r.Results, func(other Result) bool { return other.Column != result.Column }) {
		name = result.Column + ": " + name
	}
	return strings.Join(strings.FieldsFunc(name, func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) }), " ")
}

// Of returns NaN for a metric that was not measured.
func (r Result) Of(metric Metric) Spread {
	if spread, ok := r.Metrics[metric]; ok {
		return spread
	}
	return Spread{Mean: math.NaN(), SD: math.NaN()}
}

type scoring struct {
	Protocol
	views    []matrix.View
	columns  []score.Ratings
	truths   []map[int]score.Truth // for each column, by item
	classes  [][]string            // for each column, sorted
	rated    map[int]bool
	settings score.Settings
	items    *score.Items
}

// Scoring measures methods on ratings that they have not seen: whatever a
// method tunes, it tunes on a split's training ratings alone.
func Scoring(ctx context.Context, views []matrix.View, columns []score.Ratings, settings score.Settings, protocol Protocol) (Report, error) {
	items, err := score.Prepare(ctx, views, settings)
	if err != nil {
		return Report{}, err
	}
	s := &scoring{Protocol: protocol, views: views, columns: columns, settings: settings, items: items}
	if s.By != nil && len(s.By) != items.Len() {
		return Report{}, fmt.Errorf("%d subgroups were given for %d items", len(s.By), items.Len())
	}
	var report Report
	series, err := s.plan(ctx, &report)
	if err != nil {
		return report, err
	}
	methods := []score.Method{cmp.Or(settings.Method, score.Auto)}
	if s.Methods != nil {
		methods = slices.DeleteFunc(slices.Clone(s.Methods), func(m score.Method) bool {
			return slices.ContainsFunc(columns, func(r score.Ratings) bool { return !m.Suits(r) })
		})
	}
	done, total := int64(0), int64(len(methods)*len(slices.Concat(series...)))
	for _, splits := range series {
		for _, method := range methods {
			results, err := s.run(ctx, method, splits, func() {
				if done++; s.Progress != nil {
					s.Progress(done, total)
				}
			})
			if err != nil {
				return report, fmt.Errorf("%s on %d ratings: %w", method, len(splits[0].train), err)
			}
			report.Results = append(report.Results, results...)
		}
	}
	return report, nil
}

// readTruths returns each rated item's truth in the first column that has one.
func (s *scoring) readTruths(items int) (map[int]score.Truth, error) {
	rated := map[int]score.Truth{}
	for _, ratings := range slices.Backward(s.columns) {
		if err := ratings.Check(items, s.settings.Scale); err != nil {
			return nil, err
		}
		truths := map[int]score.Truth{}
		for _, truth := range ratings.Truths() {
			truths[truth.Item], rated[truth.Item] = truth, truth
		}
		s.truths = slices.Insert(s.truths, 0, truths)
	}
	s.rated, s.classes = seq.Set(slices.Collect(maps.Keys(rated))), seq.Map(s.columns, func(r score.Ratings) []string { return seq.Distinct(r.Classes) })
	if len(rated) == 0 {
		return nil, errors.New("no item has a rating")
	}
	return rated, nil
}

// plan returns the splits of each size.
func (s *scoring) plan(ctx context.Context, report *Report) (series [][]split, err error) {
	rated, err := s.readTruths(s.items.Len())
	if err != nil {
		return nil, err
	}
	copies, err := s.items.Duplicates(ctx)
	if err != nil {
		return nil, err
	}
	report.Duplicates = len(copies) - len(seq.Distinct(copies))
	groups, err := s.items.Groups(ctx)
	if err != nil {
		return nil, err
	}
	cutter := newSplitter(slices.SortedFunc(maps.Values(rated), func(a, b score.Truth) int { return a.Item - b.Item }), groups, s.settings.Seed)
	switch {
	case s.Tests != nil:
		series = make([][]split, 1)
		for list, test := range s.Tests {
			cut, withheld := cutter.given(test)
			if len(cut.test) == 0 {
				return nil, fmt.Errorf("test list %d names no rated item", list+1)
			}
			series[0], report.Withheld = append(series[0], cut), report.Withheld+withheld
		}
	case s.Rated != nil:
		series = make([][]split, len(s.Rated))
		for size, count := range s.Rated {
			for range cmp.Or(max(s.Repeats, 0), 10) {
				cut, err := cutter.draw(max(count, 1), !s.Unstratified)
				if err != nil {
					return nil, err
				}
				series[size] = append(series[size], cut)
			}
		}
	default:
		folds, err := cutter.folds(cmp.Or(s.Folds, 5))
		return [][]split{folds}, err
	}
	return series, nil
}

func (s *scoring) run(ctx context.Context, method score.Method, splits []split, advance func()) (results []Result, err error) {
	type bySubgroup = map[string][][]outcome // and then by split
	measured := seq.Tabulate(len(s.columns), func(int) bySubgroup { return bySubgroup{} })
	trained := 0
	for _, cut := range splits {
		estimates, err := s.estimate(ctx, method, cut)
		if err != nil {
			return nil, err
		}
		for c := range s.columns {
			for subgroup, outcomes := range s.outcomes(c, cut.test, estimates[c]) {
				measured[c][subgroup] = append(measured[c][subgroup], outcomes)
			}
		}
		trained += len(cut.train)
		advance()
	}
	for c, subgroups := range measured {
		for _, subgroup := range slices.Sorted(maps.Keys(subgroups)) {
			runs := subgroups[subgroup]
			tested := seq.Distinct(seq.Map(slices.Concat(runs...), func(o outcome) int { return o.truth.Item }))
			result := Result{s.columns[c].Name, method, (trained + len(splits)/2) / len(splits), subgroup, len(runs), len(tested), nil}
			if s.By != nil || len(runs) > 1 && slices.ContainsFunc(runs, func(run []outcome) bool { return len(run) < fewestPerSplit }) {
				result.Metrics = pooled(runs, s.columns[c], s.settings.Seed)
			} else {
				result.Metrics = overSplits(runs, s.columns[c])
			}
			results = append(results, result)
		}
	}
	return results, nil
}

// estimate returns each column's estimates of the test items.
func (s *scoring) estimate(ctx context.Context, method score.Method, cut split) ([]predicted, error) {
	items, err := s.items, error(nil)
	if s.Unseen {
		if items, err = s.prepareOnly(ctx, cut.train); err != nil {
			return nil, err
		}
	}
	if items, err = items.Using(method, s.settings.Parameters); err != nil {
		return nil, err
	}
	var training []score.Ratings
	for _, ratings := range s.columns {
		training = append(training, ratings.Renumbered(func(item int) (int, bool) {
			place, trains := slices.BinarySearch(cut.train, item)
			if s.Unseen {
				return place, trains
			}
			return item, trains || !s.rated[item] // beside ratings, an item may only have been compared
		}))
	}
	fits, err := items.FitTogether(ctx, training...)
	if err != nil {
		return nil, err
	}
	model, estimates := score.NewModel(fits...), make([][]score.Estimate, len(fits))
	if s.Unseen {
		estimates, err = model.PredictAll(ctx, matrix.GatherViews(s.views, cut.test))
	}
	for c := 0; c < len(fits) && err == nil && !s.Unseen; c++ {
		estimates[c], err = fits[c].EstimatesOf(ctx, cut.test)
	}
	columns := model.Columns()
	return seq.Tabulate(len(fits), func(c int) predicted { return predicted{estimates[c], columns[c]} }), err
}

// predicted is a column's estimates.
type predicted struct {
	estimates []score.Estimate
	score.Column
}

func (s *scoring) prepareOnly(ctx context.Context, items []int) (*score.Items, error) {
	settings := s.settings
	if settings.Graph != nil {
		return nil, errors.New("items cannot be hidden from a graph that already holds them")
	}
	settings.Groups = seq.IfAny(settings.Groups, items)
	return score.Prepare(ctx, matrix.GatherViews(s.views, items), settings)
}

// outcomes pairs a column's estimates with its ratings, under "" and under each subgroup.
func (s *scoring) outcomes(column int, test []int, p predicted) map[string][]outcome {
	outcomes := map[string][]outcome{}
	for i, item := range test {
		if truth, rated := s.truths[column][item]; rated {
			o := outcome{truth, p.Summary.ForMeanOf(truth.Count, p.estimates[i]), 0}
			if all := s.classes[column]; len(all) > 0 { // a split may lack some
				o.class, _ = slices.BinarySearch(all, truth.Class)
				o.estimate.Probabilities = make([]float64, len(all))
				for k, class := range p.Classes {
					place, _ := slices.BinarySearch(all, class)
					o.estimate.Probabilities[place] = p.estimates[i].Probabilities[k]
				}
			}
			outcomes[""] = append(outcomes[""], o)
			if s.By != nil && s.By[item] != "" {
				outcomes[s.By[item]] = append(outcomes[s.By[item]], o)
			}
		}
	}
	return outcomes
}
