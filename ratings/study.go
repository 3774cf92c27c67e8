package ratings

import (
	"fmt"
	"slices"

	"facefold/internal/condition"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// studyHeadings are the columns that every study's file of answers has.
var studyHeadings = []string{"rater", "trait", "block", "trial", "kind", "response", "failed_check", "response_ms"}

// studyLayouts has a layout for each kind of question. Only the rows of that kind fill its column of values.
var studyLayouts = []Layout{
	{Form: AsScores, Items: []string{"id"}, Values: []string{"rating"}},
	{Form: AsScores, Items: []string{"id"}, Classes: []string{"class"}},
	{Form: AsPairs, Items: []string{LeftWins, RightWins}, Values: []string{"winner"}},
}

// takeStudyLayout reads the answers of a study by their headings alone, unless the user has said what to read.
// The rows of practice and attention checks rate nothing, and are left out.
func (r *reading) takeStudyLayout() (err error) {
	isLacking := func(name string) bool { return !slices.Contains(r.Names, name) }
	if slices.ContainsFunc(studyHeadings, isLacking) || r.plan.items != nil || r.plan.nameParts != nil {
		return nil
	}
	r.isStudy = true
	r.countFailedChecks()
	answersIn := func(l Layout) []sheet.Row {
		j := slices.Index(r.Names, slices.Concat(l.Values, l.Classes)[0])
		isAsked := r.plan.values == nil || slices.Contains(r.plan.values, j)
		return seq.Filter(r.Body, func(row sheet.Row) bool { return isAsked && row.Cell(j) != "" })
	}
	found := seq.Filter(studyLayouts, func(l Layout) bool { return len(answersIn(l)) > 0 })
	if len(found) == 0 {
		return nil
	} else if len(found) > 1 {
		_, traits := seq.Index(r.Cells(slices.Index(r.Names, "trait")))
		const format = "its traits (%s) are different kinds of question: choose with Layout.Where %s"
		return fmt.Errorf(format, words.Some(traits), condition.Typed("trait", traits[0]))
	}
	layout, rows := found[0], answersIn(found[0])
	layout.Rater, layout.Trait = "rater", "trait"
	if r.asked.Trait != "" {
		layout.Trait = r.asked.Trait
	}
	if r.asked.Rater != "" {
		layout.Rater = r.asked.Rater
	}
	layout.Classes = slices.Concat(layout.Classes, r.asked.Classes)
	r.leaveOut(len(r.Body)-len(rows), "row", "without an answer to score, such as practice and checks")
	r.Grid = r.WithRows(rows)
	r.plan, err = layout.resolve(r.Grid)
	return err
}

// countFailedChecks sees the rows of a study that hold no rating too.
func (r *reading) countFailedChecks() {
	rater, failed := slices.Index(r.Names, "rater"), slices.Index(r.Names, "failed_check")
	isTrue := r.isAmong([]string{"true", "1"})
	for i, name := range r.categoriesOf(rater) {
		if cell := r.Body[i].Cell(failed); !sheet.IsGap(cell) {
			if r.out.Checks == nil {
				r.out.Checks = map[string][]float64{}
			}
			outcome := 0.0
			if isTrue(cell) {
				outcome = 1
			}
			r.out.Checks[name] = append(r.out.Checks[name], outcome)
		}
	}
}

// Trials lists the subjects that were answered in a study: those of this editor's rater, and those of anyone.
func (e *Editor) Trials() (own, all []Subject) {
	for _, a := range e.file.answers {
		if !a.inStudy || a.value == "" || min(a.Subject[0], a.Subject[1]) < 0 {
			continue
		}
		all = append(all, a.Subject)
		if a.topic == topicOf(a.Subject, e.rater) {
			own = append(own, a.Subject)
		}
	}
	return own, all
}
