package ratings

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

var (
	// wrappedValue is a JSON object with one member, as annotation and survey tools put in a cell.
	wrappedValue = regexp.MustCompile(`^\[?\{"[^"]*": ?"?([^"{}\[\],]*)"?\}\]?$`)
	// anchored is the end of a scale, as survey tools label it: "1 - Not at all".
	anchored = regexp.MustCompile(`^(-?\d+) ?[-–=(] ?\pL`)
)

func isNested(cell string) bool { return strings.HasPrefix(strings.TrimPrefix(cell, "["), `{"`) }

// readColumn reads each distinct cell once.
func (r *reading) readColumn(j int, asClasses bool) (Column, error) {
	if !asClasses && r.asked.Missing == nil {
		if values := r.plainNumbers(j); values != nil {
			return Column{Name: r.Names[j], Values: values}, nil
		}
	}
	places, cells := seq.Index(r.Cells(j))
	values, isMissing := make([]float64, len(cells)), r.isAmong(r.asked.Missing)
	for k, cell := range cells {
		if parts := wrappedValue.FindStringSubmatch(cell); parts != nil {
			cell = parts[1]
		} else if parts := anchored.FindStringSubmatch(cell); parts != nil && !asClasses && r.Profiles[j].Numbers > 0 {
			cell = parts[1]
		}
		if r.asked.Missing != nil && isMissing(cell) {
			cell = ""
		}
		value, isNumber := r.Number(cell)
		if !isNumber && (!asClasses || isNested(cell)) {
			return Column{}, r.unreadable(slices.Index(places, k), j, cell)
		}
		cells[k], values[k] = cell, value
	}
	if asClasses {
		return Column{Name: r.Names[j], Classes: seq.At(categories(cells), places)}, nil
	}
	return Column{Name: r.Names[j], Values: seq.At(values, places)}, nil
}

// plainNumbers is the quick way for a column that has only numbers and gaps. It returns nil for any other.
func (r *reading) plainNumbers(j int) []float64 {
	values := make([]float64, len(r.Body))
	for i, row := range r.Body {
		value, isNumber := r.Number(row.Cell(j))
		if !isNumber {
			return nil
		}
		values[i] = value
	}
	return values
}

func (r *reading) unreadable(i, j int, cell string) error {
	line, name := r.Body[i].Line, r.Names[j]
	if r.origins != nil {
		name = r.out.source.Names[r.origins[i]]
	}
	if isNested(cell) {
		const format = "row %d, %q holds nested JSON: export a flat table, such as CSV, with a name and a rating in each row"
		return fmt.Errorf(format, line, name)
	}
	const format = "%w (or, if it means unrated, pass Layout.Missing; if the column holds classes, Layout.Classes %q)"
	return fmt.Errorf(format, grid.NotANumber(line, name, cell), name)
}

// categoriesOf returns nil for the column -1.
func (r *reading) categoriesOf(j int) []string {
	if j < 0 {
		return nil
	}
	return categories(r.Cells(j))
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

// categories gives each class or rater one spelling, its first, and a gap none.
func categories(cells []string) []string {
	places, distinct := seq.Index(cells)
	spellings := map[string]string{}
	const shortestAlphabet = 10 // in which A and a are two classes; F and f among a few are one
	letters := seq.Filter(distinct, func(cell string) bool { return len(cell) == 1 })
	isAlphabet := len(seq.Set(seq.Map(letters, strings.ToLower))) >= shortestAlphabet
	return seq.At(seq.Map(distinct, func(cell string) string {
		cell = norm.NFC.String(strings.TrimSpace(cell))
		if whole := strings.TrimSuffix(cell, ".0"); sheet.IsDigits(whole) {
			cell = whole
		} else if sheet.IsGapInText(cell) {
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
