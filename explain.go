package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/encoder"
	"facefold/internal/fisher"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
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

// Factor is a word or a column, and its correlation with the scores, with a 95% interval.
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
var ErrNoWords = errors.New("words need SigLIP 2's pooled view, from photos, from embed, or as an array or file named pooled")

// Explain says what goes with a high score. These are correlations, and a word is seen through the encoder's own associations.
func (s *Scores) Explain(ctx context.Context, asked Factors, options Options) (all Explanation, err error) {
	const mostItems = 2000 // give a correlation to ±0.04
	rows := seq.Spaced(seq.UpTo(len(s.Columns[0].Estimates)), mostItems)
	var factors []table.Column
	if asked.Words != nil || asked.By.File == "" {
		if factors, err = s.Items.wordColumns(ctx, asked.Words, rows, options); errors.Is(err, ErrNoWords) && asked.Words == nil {
			return nil, fmt.Errorf("%w; or give columns with Attributes.File", err)
		} else if err != nil {
			return nil, err
		}
	}
	if all, err = s.correlate(ctx, factors, rows); err == nil && asked.By.File != "" {
		if factors, rows, err = asked.columns(s.Items, options); err == nil {
			var more Explanation
			more, err = s.correlate(ctx, factors, rows)
			all = append(all, more...)
		}
	}
	slices.SortStableFunc(all, func(a, b Factor) int { return cmp.Compare(math.Abs(b.Correlation), math.Abs(a.Correlation)) })
	return all, err
}

// wordColumns returns how well each word fits each of the rows.
func (c *Collection) wordColumns(ctx context.Context, words []string, rows []int, options Options) ([]table.Column, error) {
	view, describer := c.Source.describer()
	if view < 0 {
		return nil, ErrNoWords
	} else if words == nil {
		words = encoder.BuiltInWords()
	}
	directions, err := encoder.WordDirections(ctx, describer, words, options.Report)
	if err != nil {
		return nil, err
	}
	x := matrix.New[float64](len(rows), directions.Cols)
	for i, row := range rows {
		c.Views[view].ReadRow(row, x.Row(i))
		linalg.Normalize(x.Row(i))
	}
	fits := linalg.MulT(matrix.Convert[float64](directions), x)
	return seq.Tabulate(len(words), func(w int) table.Column { return table.Column{Name: words[w], Values: fits.Row(w)} }), nil
}

// columns returns the table's columns as numbers, for some of the rows that have any.
func (f Factors) columns(items *Collection, options Options) (columns []table.Column, rows []int, err error) {
	const mostItems = 20_000
	read, err := f.By.read(items, f.Columns, options)
	if err != nil {
		return nil, nil, err
	}
	known := seq.Spaced(seq.Filter(items.Usable(), func(item int) bool {
		return slices.ContainsFunc(read, func(c table.Column) bool { return c.Has(item) })
	}), mostItems)
	var constant []string
	for _, c := range slices.Concat(seq.Map(read, table.Column.Numeric)...) {
		c.Values = seq.At(c.Values, known)
		if values := seq.Filter(c.Values, func(value float64) bool { return !math.IsNaN(value) }); len(values) > 3 && slices.Min(values) < slices.Max(values) {
			columns = append(columns, c)
		} else {
			constant = append(constant, c.Name)
		}
	}
	if options.notify(constant, "Left out, for not varying or having under 4 values:"); columns == nil {
		err = fmt.Errorf("%s has no column of numbers or classes that varies among the items", f.By.File)
	}
	return columns, seq.At(items.Rows, known), err
}

// correlate allows for which items were rated, and for the collection being a sample. Each factor has a value for each of the rows.
func (s *Scores) correlate(ctx context.Context, factors []table.Column, rows []int) (all Explanation, err error) {
	for _, column := range s.Columns {
		var halves []matrix.F64
		var share float64
		if column.fit != nil && factors != nil {
			if halves, share, err = column.fit.Resample(ctx, rows); err != nil {
				return nil, err
			}
		}
		for output := range max(len(column.Classes), 1) {
			scores := seq.Map(seq.At(column.Estimates, rows), func(e score.Estimate) float64 {
				if column.Classes != nil {
					return e.Probabilities[output]
				}
				return e.Score
			})
			resampled := seq.Map(halves, func(half matrix.F64) []float64 { return half.Col(output) })
			for _, factor := range factors {
				f := correlation(factor, scores, resampled, share)
				f.Of = s.nameOf(column, output)
				all = append(all, f)
			}
		}
	}
	return all, nil
}

func correlation(factor table.Column, scores []float64, resampled [][]float64, share float64) Factor {
	known := seq.Where(len(scores), factor.Has)
	values := seq.At(factor.Values, known)
	with := func(scores []float64) float64 {
		if r := stat.Correlation(values, seq.At(scores, known), nil); !math.IsNaN(r) {
			return r
		}
		return 0 // the scores are all equal
	}
	f, variance := Factor{Name: factor.Name, Correlation: with(scores)}, 0.0
	if len(resampled) > 1 {
		variance = share * stat.Variance(seq.Map(resampled, func(scores []float64) float64 { return fisher.Z(with(scores)) }), nil)
	}
	f.Low, f.High = fisher.Interval(f.Correlation, len(known), variance)
	return f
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
