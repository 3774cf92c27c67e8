// Package outputs keeps a result from replacing a file that a person made or changed.
//
// A [Plan] is checked before the work, and each of its files again just before it is replaced.
// Both checks ask a record of the results' hashes whether the old file is still as facefold wrote it.
package outputs

import "regexp"

// Sort is a kind of file that a job writes. The record knows it by this text.
type Sort string

// The sorts of output.
const (
	Scores      Sort = "table of scores"
	Suggestions Sort = "list of suggestions"
	Audit       Sort = "audit"
	Raters      Sort = "table of raters"
	Corrected   Sort = "corrected copy"
	Evaluation  Sort = "evaluation"
	Matches     Sort = "table of people"
	People      Sort = "table of grouped faces"
	Selection   Sort = "selection"
	Balance     Sort = "balance table"
	Duplicates  Sort = "table of duplicates"
	Divergences Sort = "table of divergences"
	Stars       Sort = "table of stars"
	Names       Sort = "table of names"
	Explanation Sort = "explanation"
	Features    Sort = "file of features"
	Model       Sort = "model"
	Summary     Sort = "summary"
	Report      Sort = "report"
	Plot        Sort = "plot"
)

// hallmarks has, for each sort of table, a pattern that its header always matches when joined by commas.
// A table's columns are known only after the work, so this serves to refuse a plainly different table before it.
// It allows nothing by itself, and a new column needs no change here.
//
// A corrected copy is absent, since it has the columns of a person's own ratings.
var hallmarks = map[Sort]*regexp.Regexp{
	Scores:      regexp.MustCompile(`low,`),
	Suggestions: regexp.MustCompile(`^(id|left,right)$`),
	Audit:       regexp.MustCompile(`surprise`),
	Raters:      regexp.MustCompile(`agreement`),
	Evaluation:  regexp.MustCompile(`splits|enrolled`),
	Matches:     regexp.MustCompile(`best_match`),
	People:      regexp.MustCompile(`confidence`),
	Selection:   regexp.MustCompile(`,set`),
	Balance:     regexp.MustCompile(`smd`),
	Duplicates:  regexp.MustCompile(`keep|likeness`),
	Divergences: regexp.MustCompile(`divergence`),
	Stars:       regexp.MustCompile(`stars|sidecar`),
	Names:       regexp.MustCompile(`person|sidecar`),
	Explanation: regexp.MustCompile(`correlation|effect`),
	Features:    regexp.MustCompile(`encoder`),
}
