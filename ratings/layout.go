package ratings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"facefold/internal/condition"
	"facefold/internal/grid"
	"facefold/internal/seq"
)

// Layout says what a table's columns are. A column is given by its name, or by its number counted from 1.
// Whatever is left empty is proposed from the headings and the items' names.
type Layout struct {
	Form Form
	// Items name the items: one column, or several for comparisons.
	Items []string
	// Name builds the items' names from columns instead, as in "{image}_{level}.png".
	Name string
	// Values hold the answers: scores if they are numbers, else classes.
	Values []string
	// Classes are further values, taken as classes even if they are numbers.
	Classes []string
	// Rater says who rated. Each value of Trait is a score of its own; [NoTraits] pools all rows.
	Rater, Trait string
	// Where chooses the rows: each is COLUMN=A,B, or has !=, >, >=, < or <=.
	Where []string
	// Missing lists the values that mean unrated.
	Missing []string
	// Var names a worksheet, or the array to read from a .npz or .mat file. Any other name is left to the features.
	Var string
}

// NoTraits is the Trait of a table whose rows all rate the same thing.
const NoTraits = "none"

// Form is what the columns of values are together.
type Form string

// The forms.
const (
	// AsScores makes each column a quantity of its own. With several items in a row, each has its column.
	AsScores Form = "scores"
	// AsRaters makes each column one rater's.
	AsRaters Form = "raters"
	// AsDistribution makes each column count a level, or the votes for a class.
	AsDistribution Form = "distribution"
	// AsPairs makes the values say which of a row's items won, or lost.
	AsPairs Form = "pairs"
	// AsRanking lists a row's items from the best, or gives its one item a rank.
	AsRanking Form = "ranking"
	// AsSurvey makes each column one item's, and each row one rater's.
	AsSurvey Form = "survey"
)

// Forms lists the forms.
func Forms() []Form { return []Form{AsScores, AsRaters, AsDistribution, AsPairs, AsRanking, AsSurvey} }

func (f Form) compares() bool { return f == AsPairs || f == AsRanking }

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// Check reports a layout that cannot be right for any table.
func (l Layout) Check() error {
	if _, err := condition.ParseAll(l.Where); err != nil {
		return fmt.Errorf("Layout.Where %w", err)
	}
	switch {
	case l.Form != "" && !slices.Contains(Forms(), l.Form):
		return fmt.Errorf("Layout.Form %q: choose from %v", l.Form, Forms())
	case l.Name != "" && (l.Items != nil || !placeholder.MatchString(l.Name)):
		const format = "Layout.Name %q: name columns in braces, as in {image}_{level}.png, and leave out Layout.Items"
		return fmt.Errorf(format, l.Name)
	}
	return nil
}

// conditions returns those of a layout that has been checked.
func (l Layout) conditions() []condition.Condition {
	conditions, _ := condition.ParseAll(l.Where)
	return conditions
}

// mentioned lists the columns that the layout names.
func (l Layout) mentioned() []string {
	conditions := seq.Map(l.conditions(), func(c condition.Condition) string { return c.Column })
	parts := placeholder.FindAllString(l.Name, -1)
	return slices.Concat(l.Items, l.Values, l.Classes, []string{l.Rater, l.Trait}, conditions, parts)
}

// plan is a layout whose columns have been found. One that is absent is -1.
type plan struct {
	form             Form
	items, nameParts []int
	values           []int
	classes          []int // those of values that hold classes
	rater, trait     int
}

func (p plan) uses(j int) bool {
	return j == p.rater || j == p.trait || slices.Contains(slices.Concat(p.items, p.nameParts, p.values), j)
}

func (p plan) withItems(items ...int) plan {
	p.items = items
	return p
}

func (p plan) withValues(form Form, values ...int) plan {
	p.form, p.values = form, values
	return p
}

// resolve finds the layout's columns in a table.
func (l Layout) resolve(g *grid.Grid) (plan, error) {
	var failures []error
	find := func(name string) int {
		if name == "" {
			return -1
		}
		j, err := g.Column(name)
		failures = append(failures, err)
		return j
	}
	p := plan{form: l.Form, rater: find(l.Rater), trait: -1, classes: seq.Map(l.Classes, find)}
	if l.Trait != NoTraits {
		p.trait = find(l.Trait)
	}
	for _, name := range l.Items {
		p.items = append(p.items, find(name))
	}
	for _, part := range placeholder.FindAllString(l.Name, -1) {
		p.nameParts = append(p.nameParts, find(strings.Trim(part, "{}")))
	}
	if _, values := seq.Index(slices.Concat(seq.Map(l.Values, find), p.classes)); len(values) > 0 {
		p.values = values
	}
	if at := slices.IndexFunc(failures, func(err error) bool { return err != nil }); at >= 0 {
		return p, failures[at]
	} else if slices.Contains(p.values, p.rater) {
		return p, fmt.Errorf("the column %q cannot hold both the raters and their answers", g.Names[p.rater])
	}
	return p, nil
}

// filledIn returns the layout that reads a table as the plan does, and leaves nothing to propose.
func (l Layout) filledIn(p plan, g *grid.Grid) Layout {
	name := func(j int) string {
		if len(g.Where(func(other int) bool { return g.Names[other] == g.Names[j] })) > 1 {
			return fmt.Sprint(j + 1)
		}
		return g.Names[j]
	}
	l.Form, l.Items, l.Values, l.Classes = p.form, nil, nil, nil
	for _, j := range p.items {
		l.Items = append(l.Items, name(j))
	}
	for _, j := range p.values {
		l.Values = append(l.Values, name(j))
		if slices.Contains(p.classes, j) {
			l.Classes = append(l.Classes, name(j))
		}
	}
	if p.rater >= 0 {
		l.Rater = name(p.rater)
	}
	if p.form.compares() && p.trait < 0 {
		l.Trait = NoTraits
	}
	return l
}

// settle takes the plan that fits. If there are several, the error lists the options that choose each.
func (r *reading) settle(plans []plan, err error) error {
	const mostListed = 10
	if err != nil {
		return err
	} else if len(plans) == 1 {
		r.plan = plans[0]
		return nil
	}
	choices := seq.Map(plans, r.optionsFor)
	if hidden := len(choices) - mostListed; hidden > 0 { // the forms come last
		choices = slices.Replace(choices, mostListed-3, len(choices)-3, fmt.Sprintf("%d more columns", hidden))
	}
	return errors.New("it can be read in several ways: choose " + strings.Join(choices, "; or "))
}

// optionsFor spells what a plan adds to what is settled.
func (r *reading) optionsFor(p plan) string {
	const mostSpelled = 12
	chosen := r.asked.filledIn(p, r.Grid)
	var options []string
	if !slices.Equal(p.items, r.plan.items) {
		for _, name := range chosen.Items {
			options = append(options, "Layout.Items "+spellOption(name))
		}
	}
	if len(p.values) > mostSpelled && p.form == AsScores {
		options = append(options, "Layout.Values NAME,NAME...")
	} else if !slices.Equal(p.values, r.plan.values) && len(p.values) <= mostSpelled {
		options = append(options, "Layout.Values "+spellOption(strings.Join(chosen.Values, ",")))
	}
	if p.form != "" && (p.form != AsScores || len(p.values) > 1) {
		options = append(options, "Layout.Form "+string(p.form))
	}
	return strings.Join(options, " ")
}

var plainOption = regexp.MustCompile(`^[\pL\d_.,-]+$`)

func spellOption(value string) string {
	if plainOption.MatchString(value) {
		return value
	}
	return fmt.Sprintf("%.200q", value)
}
