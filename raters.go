package facefold

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

// Rater sums up one person's answers, over all the columns. A figure that their answers cannot give is NaN.
type Rater struct {
	Name  string
	Count int
	// Agreement is the correlation with what the other raters and the features give the same items.
	Agreement float64
	// Bias is how much higher they rate, and Spread is their ratings' standard deviation.
	Bias, Spread float64
	// LongestRun is the most equal answers in a row, in the order of the file.
	LongestRun float64
	// MedianMS and FailedChecks come from the columns response_ms and failed_check.
	MedianMS, FailedChecks float64
	// Suspect is set if they answered at random, always alike, or on a reversed scale, in any column.
	Suspect bool
}

// Raters lists people, the one who agrees least first.
type Raters []Rater

// Raters lists everyone who rated.
func (d *Dataset) Raters(ctx context.Context) (Raters, error) {
	counts := map[string]int{}
	for _, c := range d.columns {
		if c.Rater != "" {
			return nil, errors.New("raters are compared with each other, so leave out LearnRequest.Rater")
		}
		for _, name := range slices.Concat(c.Raters, c.RankedBy, c.TiedBy) {
			counts[name]++
		}
	}
	if len(counts) == 0 {
		return nil, errors.New("the ratings have no column that names the raters; choose it with Layout.Rater")
	}
	times, timesErr := d.numbersByRater("response_ms")
	failures, failuresErr := d.numbersByRater("failed_check")
	if err := cmp.Or(timesErr, failuresErr); err != nil {
		return nil, err
	}
	for _, file := range d.files {
		for name, checks := range file.Checks {
			failures[name] = append(failures[name], checks...)
		}
	}
	judged, err := d.judgedRaters(ctx)
	if err != nil {
		return nil, err
	}
	runs := d.longestRuns()
	var all Raters
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		r := newRater(name, counts[name], judged[name])
		if run, has := runs[name]; has {
			r.LongestRun = float64(run)
		}
		if own := times[name]; own != nil {
			slices.Sort(own)
			r.MedianMS = (own[(len(own)-1)/2] + own[len(own)/2]) / 2
		}
		if own := failures[name]; own != nil {
			r.FailedChecks = floats.Sum(own)
		}
		all = append(all, r)
	}
	// NaN compares as the least, so the negated figure puts those without one last.
	slices.SortStableFunc(all, func(a, b Rater) int { return cmp.Compare(-b.Agreement, -a.Agreement) })
	return all, nil
}

// judgedRaters has an entry for each column that a rater answered.
func (d *Dataset) judgedRaters(ctx context.Context) (map[string][]score.RaterAgreement, error) {
	fits, err := d.Fits(ctx)
	if err != nil {
		return nil, err
	}
	judged := map[string][]score.RaterAgreement{}
	for _, fit := range fits {
		raters, err := fit.Raters(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range raters {
			judged[r.Rater] = append(judged[r.Rater], r)
		}
	}
	return judged, nil
}

// newRater averages over the columns, each by its number of answers.
func newRater(name string, count int, columns []score.RaterAgreement) Rater {
	mean := func(fewest int, of func(score.RaterAgreement) float64) float64 {
		sum, total := 0.0, 0.0
		for _, c := range columns {
			if c.Ratings >= fewest && !math.IsNaN(of(c)) {
				sum += float64(c.Ratings) * of(c)
				total += float64(c.Ratings)
			}
		}
		return sum / total
	}
	return Rater{
		Name: name, Count: count, LongestRun: math.NaN(), MedianMS: math.NaN(), FailedChecks: math.NaN(),
		Agreement: mean(4, func(c score.RaterAgreement) float64 { return c.Correlation }),
		Bias:      mean(1, func(c score.RaterAgreement) float64 { return c.Bias }),
		Spread:    mean(2, func(c score.RaterAgreement) float64 { return c.Spread }),
		Suspect:   slices.ContainsFunc(columns, func(c score.RaterAgreement) bool { return c.Outlier }),
	}
}

// longestRuns looks at each column by itself. Comparisons have no runs.
func (d *Dataset) longestRuns() map[string]int {
	longest := map[string]int{}
	for _, c := range d.columns {
		isSame := func(a, b int) bool {
			return c.Classes != nil && c.Classes[a] == c.Classes[b] || c.Values != nil && c.Values[a] == c.Values[b]
		}
		_, byRater := seq.Group(c.Raters)
		for _, records := range byRater {
			name, run := c.Raters[records[0]], 0
			for at, record := range records {
				if at > 0 && !isSame(record, records[at-1]) {
					run = 0
				}
				run++
				longest[name] = max(longest[name], run)
			}
		}
	}
	return longest
}

// numbersByRater collects a column of the ratings files, once for each row that a rater answered.
func (d *Dataset) numbersByRater(column string) (map[string][]float64, error) {
	type answer struct {
		line  int
		rater string
	}
	byRater := map[string][]float64{}
	for _, file := range d.files {
		numbers, err := file.NumbersBy(column)
		if err != nil {
			return nil, err
		}
		lines, seen := slices.Concat(file.Rows, file.TieRows), map[answer]bool{}
		for at, rater := range slices.Concat(file.Raters, file.TieRaters) {
			if number, has := numbers[lines[at]]; has && !seen[answer{lines[at], rater}] {
				seen[answer{lines[at], rater}] = true
				byRater[rater] = append(byRater[rater], number)
			}
		}
	}
	return byRater, nil
}

// Table has a row for each rater.
func (all Raters) Table() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		table.Texts("rater", all, func(r Rater) string { return r.Name }),
		table.Counts("count", all, func(r Rater) int { return r.Count }),
		table.Numbers("agreement", all, func(r Rater) float64 { return roundChance(r.Agreement) }),
		table.Numbers("bias", all, func(r Rater) float64 { return r.Bias }),
		table.Numbers("spread", all, func(r Rater) float64 { return r.Spread }),
		table.WholeNumbers.Of(table.Numbers("longest_run", all, func(r Rater) float64 { return r.LongestRun })),
		table.Numbers("median_ms", all, func(r Rater) float64 { return r.MedianMS }),
		table.Numbers("failed_checks", all, func(r Rater) float64 { return r.FailedChecks }),
		table.Booleans("suspect", all, func(r Rater) bool { return r.Suspect }),
	}}
}
