package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/encoder"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/matrix"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// Factors says what to compare the scores with. The zero value is the built-in words.
type Factors struct {
	// Words replace the built-in ones. With a table and no words, there are only its columns.
	Words []string
	By    Attributes
	// Columns chooses among the table's.
	Columns []string
}

// Factor is a word or a column, and the correlation that it would have with the ratings of all
// the items, with a 95% interval. Without ratings, it is its correlation with the scores.
type Factor struct {
	Name                   string
	Correlation, Low, High float64
	// Of names the column of scores or the class, if there are several.
	Of string
}

// IsClear tells whether the interval leaves out 0.
func (f Factor) IsClear() bool { return f.Low*f.High > 0 }

// Explanation lists factors, the strongest first.
type Explanation []Factor

// ErrNoWords is returned for features in which words are no directions.
var ErrNoWords = library.ErrNoWords

// Explain says what goes with a high score.
// These are correlations, and a word is seen through the encoder's own associations.
func (s *Scores) Explain(ctx context.Context, asked Factors) (all Explanation, err error) {
	if asked.Words != nil || asked.By.Table == nil {
		all, err = s.explainByWords(ctx, asked.Words)
		if errors.Is(err, ErrNoWords) && asked.Words == nil {
			return nil, fmt.Errorf("%w; or give columns with Attributes.Table", err)
		} else if err != nil {
			return nil, err
		}
	}
	if asked.By.Table != nil {
		columns, rows, err := asked.columns(s.Items, s.options.Notify)
		if err != nil {
			return nil, err
		}
		const mostItems = 20_000
		all = append(all, s.correlate(columns, rows, seq.Spaced(seq.UpTo(len(rows)), mostItems))...)
	}
	slices.SortStableFunc(all, func(a, b Factor) int {
		return cmp.Compare(math.Abs(b.Correlation), math.Abs(a.Correlation))
	})
	return all, nil
}

// explainByWords measures the words on a sample of the rows, and on those that are rated.
func (s *Scores) explainByWords(ctx context.Context, words []string) (Explanation, error) {
	const mostItems = 2000 // give a correlation to ±0.04
	sample := seq.Spaced(seq.UpTo(len(s.Items.Usable())), mostItems)
	var rated []int
	for _, column := range s.Columns {
		rated = append(rated, seq.Spaced(column.correlator(0).Rated(), mostItems)...)
	}
	_, rows := seq.Index(slices.Concat(sample, rated))
	columns, err := s.wordColumns(ctx, words, rows)
	if err != nil {
		return nil, err
	}
	return s.correlate(columns, rows, seq.UpTo(len(sample))), nil
}

// wordColumns returns how well each word fits each of the rows.
func (s *Scores) wordColumns(ctx context.Context, words []string, rows []int) ([]ratings.Column, error) {
	view, describer := s.Items.Source.Describer()
	if view < 0 {
		return nil, ErrNoWords
	} else if words == nil {
		words = encoder.BuiltInWords()
	}
	directions, err := encoder.WordDirections(ctx, describer, words, s.options.Report)
	if err != nil {
		return nil, err
	}
	x := matrix.New[float64](len(rows), directions.Cols)
	for i, row := range rows {
		s.Items.Views[view].ReadRow(row, x.Row(i))
		linalg.Normalize(x.Row(i))
	}
	fits := linalg.MulT(matrix.Convert[float64](directions), x)
	column := func(w int) ratings.Column { return ratings.Column{Name: words[w], Values: fits.Row(w)} }
	return seq.Tabulate(len(words), column), nil
}

// columns returns the table's columns as numbers, for the rows that have any.
func (f Factors) columns(
	items *library.Collection, notify library.Notifier,
) (columns []ratings.Column, rows []int, err error) {
	read, err := f.By.read(items, f.Columns, notify)
	if err != nil {
		return nil, nil, err
	}
	known := seq.Filter(items.Usable(), func(item int) bool {
		return slices.ContainsFunc(read, func(c ratings.Column) bool { return c.Has(item) })
	})
	var constant []string
	for _, c := range slices.Concat(seq.Map(read, ratings.Column.Numeric)...) {
		c.Values = seq.At(c.Values, known)
		values := slices.DeleteFunc(slices.Clone(c.Values), math.IsNaN)
		if len(values) > 3 && slices.Min(values) < slices.Max(values) {
			columns = append(columns, c)
		} else {
			constant = append(constant, c.Name)
		}
	}
	if notify.List(constant, "Left out, for not varying or having under 4 values:"); columns == nil {
		err = fmt.Errorf("%s has no column of numbers or classes that varies among the items", f.By.name())
	}
	return columns, seq.At(items.Rows, known), err
}

// correlate takes factors that have a value for each of the rows,
// and the places of those rows that stand for the collection.
func (s *Scores) correlate(factors []ratings.Column, rows, sample []int) (all Explanation) {
	usable := s.Items.Usable()
	for _, column := range s.Columns {
		for output := range max(len(column.Classes), 1) {
			correlator := column.correlator(output)
			rated := seq.Set(correlator.Rated())
			needed := append(seq.Where(len(rows), func(at int) bool { return rated[rows[at]] }), sample...)
			for _, factor := range factors {
				attribute := score.Attribute{Sample: seq.At(rows, seq.Filter(sample, factor.Has)), Values: map[int]float64{}}
				attribute.Scores = seq.Map(attribute.Sample, func(row int) float64 { return column.output(usable[row], output) })
				for _, at := range seq.Filter(needed, factor.Has) {
					attribute.Values[rows[at]] = factor.Values[at]
				}
				f := Factor{Name: factor.Name, Low: -1, High: 1, Of: s.nameOf(column, output)}
				if len(attribute.Sample) > 1 {
					f.Correlation, f.Low, f.High = correlator.Correlation(attribute)
				}
				all = append(all, f)
			}
		}
	}
	return all
}

func (c ScoreColumn) correlator(output int) score.Correlator {
	if c.fit == nil {
		return score.Correlator{}
	}
	return c.fit.Correlator(output)
}

// output returns an item's score, or its probability of one class.
func (c ScoreColumn) output(item, class int) float64 {
	if c.Classes != nil {
		return c.Estimates[item].Probabilities[class]
	}
	return c.Estimates[item].Score
}

func (s *Scores) nameOf(column ScoreColumn, output int) string {
	switch {
	case column.Classes == nil && len(s.Columns) == 1:
		return ""
	case column.Classes == nil:
		return column.Summary.Name
	case len(s.Columns) == 1:
		return column.Classes[output]
	}
	return column.Summary.Name + "=" + column.Classes[output]
}

// Table has a row for each factor.
func (e Explanation) Table() table.Result {
	return withOf(seq.Map(e, func(f Factor) string { return f.Of }),
		table.Texts("factor", e, func(f Factor) string { return f.Name }),
		table.Numbers("correlation", e, func(f Factor) float64 { return roundChance(f.Correlation) }),
		table.Numbers("low", e, func(f Factor) float64 { return roundChance(f.Low) }),
		table.Numbers("high", e, func(f Factor) float64 { return roundChance(f.High) }))
}

func withOf(of []string, columns ...table.ResultColumn) table.Result {
	if cmp.Or(of...) != "" {
		columns = append(columns, table.ResultColumn{Name: "of", Text: of})
	}
	return table.Result{Columns: columns}
}
