package workspace

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/words"
)

// Query is a view of the photos. Its fields are those of a [facefold.SelectRequest].
type Query struct {
	Where               []string
	Search, Named, Sort string
	Like                *Key
	// Each, Top and Varied take the best of the view. They have no use for its order.
	Each   string
	Top    int
	Varied bool
}

const newestFirst = "-taken"

var errNotEmbedded = errors.New("this works once every photo is embedded")

// selection returns the request for a query, given the scores that there are.
func (e *edition) selection(q Query, scores *scoring) (r facefold.SelectRequest, err error) {
	r = facefold.SelectRequest{Where: q.Where, Search: strings.TrimSpace(q.Search), Named: strings.TrimSpace(q.Named)}
	r.Each, r.Top, r.Varied, r.Seed = q.Each, q.Top, q.Varied, e.request.Learn.Settings.Seed
	switch {
	case q.Top > 0:
	case q.Like != nil:
		if _, r.Like, err = e.find(*q.Like); err != nil {
			return r, err
		}
	default:
		r.Sort = orderOf(q, scores)
	}
	if err := r.Check(); err != nil {
		return r, err
	}
	needsScores := r.NeedOfScores() != ""
	switch {
	case needsScores && scores == nil:
		return r, ErrNoScores
	case (r.Search != "" || r.Like != "" || r.Top > 0) && !e.session.Status("").Embedded:
		return r, errNotEmbedded
	case scores != nil && (needsScores || r.Search != "" || r.Varied):
		r.Scores = scores
		// A view leaves out nothing that the person has not.
		r.KeepUnlike = q.Top == 0
		r.KeepDuplicates = q.Top == 0 && scores.hasClasses()
	}
	return r, nil
}

// orderOf falls back on the date while there are no scores. A search has an order of its own.
func orderOf(q Query, scores *scoring) string {
	isByScore := facefold.SelectRequest{Sort: q.Sort}.NeedOfScores() != ""
	switch {
	case !isByScore || q.Sort != "" && scores != nil:
		return q.Sort
	case strings.TrimSpace(q.Search) != "":
		return ""
	case scores == nil:
		return newestFirst
	case scores.hasClasses():
		return "score"
	}
	return "-score"
}

// command returns the line that gives the same selection.
func (e *edition) command(r facefold.SelectRequest) string {
	line := append([]string{"facefold", "select", e.request.Folder}, e.request.Flags...)
	if learn := e.request.Learn; r.Scores != nil && (learn.Ratings != nil || learn.Rater != "" || learn.Describe != nil) {
		line = append(line, "--scores", TableName)
	}
	for _, condition := range r.Where {
		line = append(line, "--where", condition)
	}
	for _, flag := range [][2]string{
		{"--search", r.Search}, {"--named", r.Named}, {"--like", r.Like}, {"--sort", r.Sort}, {"--each", r.Each},
	} {
		if flag[1] != "" {
			line = append(line, flag[:]...)
		}
	}
	if r.Top > 0 {
		line = append(line, "--top", strconv.Itoa(r.Top))
	}
	switches := []string{"--varied", "--keep-unlike", "--keep-duplicates"}
	isOn := []bool{r.Varied, r.KeepUnlike, r.KeepDuplicates}
	line = slices.Concat(line, seq.At(switches, seq.Where(len(isOn), func(i int) bool { return isOn[i] })))
	return CommandLine(line...)
}

// TableName is that of the downloaded table of scores.
const TableName = "scores.csv"

// CommandLine joins words for the user's shell, so that each stays one word of text.
func CommandLine(line ...string) string { return strings.Join(seq.Map(line, words.ForShell), " ") }
