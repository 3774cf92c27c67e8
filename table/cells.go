package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

var (
	// wrappedValue is a JSON object with one member, as annotation and survey tools put in a cell.
	wrappedValue = regexp.MustCompile(`^\[?\{"[^"]*": ?"?([^"{}\[\],]*)"?\}\]?$`)
	// anchored is the end of a scale, as survey tools label it: "1 - Not at all".
	anchored = regexp.MustCompile(`^(-?\d+) ?[-–=(] ?\pL`)
	date     = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

func isNested(cell string) bool { return strings.HasPrefix(strings.TrimPrefix(cell, "["), `{"`) }

// readColumn reads each distinct cell once. missing lists the values that mean unrated.
func (g *grid) readColumn(j int, asClasses bool, missing []string) (Column, error) {
	places, cells := seq.Index(g.cells(j))
	values, isMissing := make([]float64, len(cells)), g.isAmong(missing)
	for k, cell := range cells {
		if parts := wrappedValue.FindStringSubmatch(cell); parts != nil {
			cell = parts[1]
		} else if parts := anchored.FindStringSubmatch(cell); parts != nil && !asClasses && g.profiles[j].Numbers > 0 {
			cell = parts[1]
		}
		if missing != nil && isMissing(cell) {
			cell = ""
		}
		var isNumber bool
		values[k], isNumber = g.Number(cell)
		if cells[k] = cell; isNumber || asClasses && !isNested(cell) {
			continue
		}
		i := slices.Index(places, k)
		name := g.names[j]
		if g.stacked {
			name = g.stackedNames[g.cellColumns[i]]
		}
		if isNested(cell) {
			return Column{}, fmt.Errorf("row %d, %q holds nested JSON: export a flat table, such as CSV, with a name and a rating in each row", g.rows[i].Line, name)
		}
		return Column{}, fmt.Errorf("%w (or, if it means unrated, pass RatingOptions.Missing; if the column holds classes, RatingOptions.Classes %q)", notANumber(g.rows[i].Line, name, cell), name)
	}
	if asClasses {
		return Column{Name: g.names[j], Classes: seq.At(categories(cells), places)}, nil
	}
	return Column{Name: g.names[j], Values: seq.At(values, places)}, nil
}

// findCode returns the place of a code for a missing value, such as −99, or else -1. A code is far larger
// than all the other values, or negative where none of them is.
func findCode(values []float64) int {
	const fewest, larger = 3, 4
	isCode := func(value float64) bool { return slices.Contains([]float64{99, 999, 9999, 99999}, math.Abs(value)) }
	if !slices.ContainsFunc(values, isCode) {
		return -1
	}
	others := seq.Distinct(seq.Filter(values, func(value float64) bool { return !isCode(value) && !math.IsNaN(value) }))
	if len(others) < fewest {
		return -1
	}
	least, most := others[0], others[len(others)-1]
	return slices.IndexFunc(values, func(value float64) bool {
		return isCode(value) && (math.Abs(value) > larger*max(-least, most) || value < 0 && least >= 0)
	})
}

// number returns the number in a cell, or NaN for a gap.
func (g *grid) number(row sheet.Row, j int) (float64, error) {
	value, ok := g.Number(row.Cell(j))
	if !ok {
		return math.NaN(), notANumber(row.Line, g.names[j], row.Cell(j))
	}
	return value, nil
}

func notANumber(line int, column, cell string) error {
	advice := "correct it"
	if date.MatchString(cell) {
		advice = "it is a date, as a spreadsheet makes of 4.5 or 4/5: format the cell as a number, and type it again"
	} else if strings.ContainsAny(cell, ",. \u00a0\u202f") && strings.Trim(cell, "0123456789-,. \u00a0\u202f") == "" {
		advice = "write it with one kind of decimal mark, and none between thousands"
	}
	return fmt.Errorf("row %d, %q: %.80q is not a number: %s", line, column, cell, advice)
}

// categories gives each class or rater one spelling, its first, and a gap none.
func categories(cells []string) []string {
	places, distinct := seq.Index(cells)
	spellings := map[string]string{}
	const shortestAlphabet = 10 // in which A and a are two classes; F and f among a few are one
	isAlphabet := len(seq.Distinct(seq.Map(seq.Filter(distinct, func(cell string) bool { return len(cell) == 1 }), strings.ToLower))) >= shortestAlphabet
	return seq.At(seq.Map(distinct, func(cell string) string {
		cell = norm.NFC.String(strings.TrimSpace(cell))
		if whole := strings.TrimSuffix(cell, ".0"); sheet.IsDigits(whole) {
			cell = whole
		} else if sheet.IsGap(cell) {
			cell = ""
		}
		same := cell
		if len(cell) > 1 || !isAlphabet {
			same = strings.ToLower(cell)
		}
		if _, seen := spellings[same]; !seen {
			spellings[same] = cell
		}
		return spellings[same]
	}), places)
}

// isNumber is true of a gap too.
func (g *grid) isNumber(cell string) bool {
	_, ok := g.Number(cell)
	return ok
}
