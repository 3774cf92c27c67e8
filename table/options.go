package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table/internal/sheet"
)

// RatingOptions settle what a ratings file leaves open. A column is given by
// its name, or by its number counted from 1.
type RatingOptions struct {
	// IDColumn names the items. Name builds their names from columns instead, as in "{image}_{level}.png".
	IDColumn, Name string
	// Columns hold the ratings: scores if they are numbers, else classes.
	Columns []string
	// Classes are further columns, taken as classes even if they are numbers.
	Classes []string
	// RaterColumn says who rated. Each value of TraitColumn is a score of its own; [NoTraits] pools all rows.
	RaterColumn, TraitColumn string
	// As says what several columns are together.
	As Form
	// Where chooses the rows: each is COLUMN=A,B or COLUMN!=A,B.
	Where []string
	// Missing lists the values that mean unrated.
	Missing []string
	// Var names the array to read from a .npz or .mat file, or a worksheet. Names of anything else are left to the features.
	Var string
}

// NoTraits is the TraitColumn of a file whose rows all rate the same thing.
const NoTraits = "none"

// Form is what several columns are together.
type Form string

// The forms.
const (
	AsScores       Form = "scores"
	AsRaters       Form = "raters"
	AsDistribution Form = "distribution"
	AsPairs        Form = "pairs"
	AsRanking      Form = "ranking"
)

// Forms lists the forms.
func Forms() []Form { return []Form{AsScores, AsRaters, AsDistribution, AsPairs, AsRanking} }

func (f Form) compares() bool { return f == AsPairs || f == AsRanking }

var condition, placeholder = regexp.MustCompile(`^(.+?)(!?)==?(.*)$`), regexp.MustCompile(`\{[^{}]+\}`)

// Check reports options that cannot be right for any file.
func (o RatingOptions) Check() error {
	switch at := slices.IndexFunc(o.Where, func(text string) bool { return !condition.MatchString(text) }); {
	case at >= 0:
		return fmt.Errorf("RatingOptions.Where %q: write COLUMN=A,B or COLUMN!=A", o.Where[at])
	case o.As != "" && !slices.Contains(Forms(), o.As):
		return fmt.Errorf("RatingOptions.As %q: choose from %v", o.As, Forms())
	case o.Name != "" && (o.IDColumn != "" || !placeholder.MatchString(o.Name)):
		return fmt.Errorf("RatingOptions.Name %q: name columns in braces, as in {image}_{level}.png, and leave out RatingOptions.IDColumn", o.Name)
	}
	return nil
}

// names lists the columns that the options mention.
func (o RatingOptions) names() []string {
	conditions := seq.Map(o.Where, func(text string) string { return condition.FindStringSubmatch(text)[1] })
	return slices.Concat([]string{o.IDColumn, o.RaterColumn, o.TraitColumn}, o.Columns, o.Classes, conditions, placeholder.FindAllString(o.Name, -1))
}

// isAmong returns the test for a cell that spells one of the values, in any letter case, or is the same number.
func (g *grid) isAmong(values []string) func(cell string) bool {
	known := map[string]bool{}
	return func(cell string) bool {
		among, seen := known[cell]
		if !seen {
			number, isNumber := g.Number(cell)
			among = slices.ContainsFunc(values, func(value string) bool {
				other, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
				return strings.EqualFold(strings.TrimSpace(cell), strings.TrimSpace(value)) || isNumber && err == nil && number == other
			})
			known[cell] = among
		}
		return among
	}
}

// chooseRows applies Where.
func (r *reading) chooseRows() error {
	for _, text := range r.asked.Where {
		parts := condition.FindStringSubmatch(text)
		j, err := r.column(strings.TrimSpace(parts[1]))
		if err != nil {
			return err
		}
		wanted := append(strings.Split(parts[3], ","), parts[3])
		among := r.isAmong(wanted)
		if !slices.ContainsFunc(r.cells(j), among) && parts[2] == "" {
			_, values := seq.Index(r.cells(j))
			return fmt.Errorf("RatingOptions.Where %s: no row has that, only %s", text, quoted(values))
		}
		kept := seq.Filter(r.rows, func(row sheet.Row) bool { return among(row.Cell(j)) == (parts[2] == "") })
		r.leftOut = append(r.leftOut, fmt.Sprintf("%s by RatingOptions.Where %s", words.Count(len(r.rows)-len(kept), "row"), text))
		r.grid = r.withRows(kept)
	}
	return nil
}

// builtNames applies Name.
func (r *reading) builtNames() (names []string, err error) {
	between, columns := placeholder.Split(r.asked.Name, -1), placeholder.FindAllString(r.asked.Name, -1)
	names = slices.Repeat(between[:1], len(r.rows))
	for k, column := range columns {
		j, err := r.column(strings.Trim(column, "{}"))
		if err != nil {
			return nil, err
		}
		r.plan.nameParts = append(r.plan.nameParts, j)
		for i, row := range r.rows {
			names[i] += strings.TrimSpace(row.Cell(j)) + between[k+1]
		}
	}
	return names, nil
}
