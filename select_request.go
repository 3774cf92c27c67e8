package facefold

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/condition"
	"facefold/internal/delivery"
	"facefold/library/project"
	"facefold/table"
)

// SelectRequest says which items to take. Without scores, they are learned from the project's ratings if the
// request has a use for them. A column is one of the library's, of the scores, or of a table in By.
type SelectRequest struct {
	Scored
	// By lists tables with further columns. A [table.File] may also be a folder of photos, whose face regions
	// add to the column person, or [ByFolder], which adds nothing. Missing lists the values that mean unknown.
	By      []table.Source
	Missing []string
	// Where lists conditions that must all hold; see [library.Frame.Where].
	Where []string
	// Search keeps the items that clearly fit a text. Without scores, it orders the items by how well they fit.
	Search string
	// Named keeps the items whose ids hold a text.
	Named string
	// Sort names a column that orders the items in place of the scores, the lowest first, or after a minus the highest.
	Sort string
	// Like names an item. It adds the column distance, which then orders the items unless Sort does.
	Like string
	// Each names a column. There is then a set for each of its values, and an item counts for all that it has.
	Each string
	// Top and Bottom count the items to take for each set. For classes or people, Top takes the surest.
	// If both are 0, all the items that match are taken.
	Top, Bottom int
	// Varied makes the top an album, which trades some score for covering the looks, events and people.
	Varied bool
	// Sure, unless 0, takes as many of each class as it can while that share of them is right.
	Sure float64
	// Balance names columns whose classes are to be equally common in each set.
	// Match names those whose means are to be equal in the top and the bottom.
	Balance, Match []string
	// Show names columns for [Selection.Table].
	Show []string
	// KeepDuplicates lets several items of one picture be taken, and spares embedding the photos.
	KeepDuplicates bool
	// KeepUnlike lets items be taken whose scores are guesses, since they are unlike any rated item.
	KeepUnlike bool
	// Add and Replace are for a folder whose earlier picks no longer belong; see [Selection.CopyTo]. Add keeps those.
	// Replace takes back each that is unchanged, and whose original is still there.
	Add, Replace bool
	Seed         uint64
}

// Check reports a request that cannot be right for any files.
func (r SelectRequest) Check() error {
	if _, err := condition.ParseAll(r.Where); err != nil {
		return fmt.Errorf("SelectRequest.Where %w", err)
	}
	hasBothEnds := r.Top > 0 && r.Bottom > 0
	for _, rule := range []struct {
		isBroken bool
		message  string
	}{
		{r.Top < 0 || r.Bottom < 0, "SelectRequest.Top and SelectRequest.Bottom cannot be negative"},
		{r.Add && r.Replace, "SelectRequest.Add does not go with SelectRequest.Replace"},
		{r.Search != "" && strings.TrimSpace(r.Search) == "", "SelectRequest.Search needs some words"},
		{
			len(r.By) > 0 && len(r.columns()) == 0 && !r.Varied,
			"SelectRequest.By only adds columns: use one with SelectRequest.Each, SelectRequest.Where, " +
				"SelectRequest.Show, SelectRequest.Balance or SelectRequest.Match",
		},
		{
			len(r.Match) > 0 && !hasBothEnds,
			"SelectRequest.Match makes two sets alike: give both SelectRequest.Top and SelectRequest.Bottom",
		},
		{
			r.Each != "" && hasBothEnds,
			"SelectRequest.Each makes one set for each value: give SelectRequest.Top or SelectRequest.Bottom, not both",
		},
		{
			len(r.Balance) > 0 && !r.hasCounts(),
			"SelectRequest.Balance needs to know how many to take: give SelectRequest.Top or SelectRequest.Bottom",
		},
		{
			r.Varied && (r.Top == 0 || r.Bottom > 0 || len(r.Balance) > 0),
			"SelectRequest.Varied needs SelectRequest.Top, and goes with neither SelectRequest.Bottom nor SelectRequest.Balance",
		},
		{
			r.sorts() && (r.Bottom > 0 || r.Varied || r.Sure > 0 || len(r.Balance) > 0),
			"SelectRequest.Sort and SelectRequest.Like set the order, so they go with none of SelectRequest.Bottom, " +
				"SelectRequest.Varied, SelectRequest.Sure and SelectRequest.Balance",
		},
		{!(r.Sure >= 0 && r.Sure < 1), "SelectRequest.Sure is a share between 0 and 1, such as 0.95"},
		{r.Sure > 0 && r.Bottom > 0, "SelectRequest.Sure does not go with SelectRequest.Bottom"},
	} {
		if rule.isBroken {
			return errors.New(rule.message)
		}
	}
	return nil
}

// NeedOfScores says why the request cannot be met without scores, given or learned. It is empty if it can.
func (r SelectRequest) NeedOfScores() string {
	named := slices.IndexFunc(scoreColumns, func(column string) bool { return r.uses(column) })
	switch {
	case r.Sure > 0:
		return "SelectRequest.Sure goes by the probabilities of classes"
	case named >= 0 && len(r.By) == 0:
		const format = "the column %[1]s would come from it. A shard's label of that name is shard.%[1]s"
		return fmt.Sprintf(format, scoreColumns[named])
	case r.Search != "" || r.Varied || r.sorts():
		return ""
	case r.hasCounts():
		return "SelectRequest.Top and SelectRequest.Bottom go by scores. " +
			"SelectRequest.Varied and SelectRequest.Search choose without any"
	case len(r.columns()) == 0 && r.Named == "":
		return "to list items without scores, give SelectRequest.Where, SelectRequest.Each or SelectRequest.Show"
	}
	return ""
}

// scoreColumns are those of a table of scores that a request may name without giving one.
var scoreColumns = []string{scoreColumn, "low", "high", "rating", "probability", uncertaintyColumn}

const scoreColumn = "score"

func (r SelectRequest) hasCounts() bool { return r.Top > 0 || r.Bottom > 0 }

// comparesPhotos tells whether the request is sure to look for duplicates.
func (r SelectRequest) comparesPhotos() bool {
	return (r.hasCounts() || r.Sure > 0) && !r.KeepDuplicates
}

// conditions returns those of a request that has been checked.
func (r SelectRequest) conditions() []condition.Condition {
	conditions, _ := condition.ParseAll(r.Where)
	return conditions
}

// columns lists those that the request names.
func (r SelectRequest) columns() []string {
	names := slices.Concat(r.Balance, r.Match, r.Show)
	for _, c := range r.conditions() {
		names = append(names, c.Column)
	}
	if r.Each != "" {
		names = append(names, r.Each)
	}
	if column, _ := r.order(); column != "" {
		names = append(names, column)
	}
	return names
}

// uses tells whether the request names one of some columns.
func (r SelectRequest) uses(columns ...string) bool {
	return slices.ContainsFunc(r.columns(), func(name string) bool {
		return slices.Contains(columns, strings.ToLower(name))
	})
}

// hasConditionOn tells whether a condition names one of some columns.
func (r SelectRequest) hasConditionOn(columns ...string) bool {
	return SelectRequest{Where: r.Where}.uses(columns...)
}

// asksForRejects tells whether the request names the rejected photos, which are otherwise passed over.
func (r SelectRequest) asksForRejects() bool {
	isReject := func(value string) bool { return strings.EqualFold(value, project.Reject) }
	for _, c := range r.conditions() {
		if strings.EqualFold(c.Column, "pick") && c.Operator == condition.Equal && slices.ContainsFunc(c.Values(), isReject) {
			return true
		}
	}
	return strings.EqualFold(r.Each, "pick")
}

func (r SelectRequest) earlier() delivery.Earlier {
	switch {
	case r.Add:
		return delivery.Keep
	case r.Replace:
		return delivery.TakeBack
	}
	return delivery.Stop
}
