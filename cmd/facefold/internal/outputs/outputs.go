// Package outputs keeps a result from replacing a file that a person made or changed.
package outputs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"facefold"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// Sort is a kind of file that a job writes.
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
	Stars       Sort = "table of stars"
	Explanation Sort = "explanation"
	Features    Sort = "file of features"
	Model       Sort = "model"
	Summary     Sort = "summary"
	Report      Sort = "report"
	Plot        Sort = "plot"
)

// ErrWouldReplace is wrapped by each refusal of [Sort.CheckReplace].
var ErrWouldReplace = errors.New("would be replaced")

// headers matches the columns of each sort of table, joined by commas, and starts the beginning of each other sort.
var (
	headers = map[Sort]*regexp.Regexp{
		Scores: regexp.MustCompile(`^id(,[^,]*score,[^,]*low,[^,]*high,[^,]*rating,[^,]*note` +
			`(,[^,]*probability)?(,([^,]*_)?p_[^,]*)*(,[^,]*count,[^,]*spread)?)+` +
			`(,x,y,width,height)?(,fingerprint)?$`),
		Suggestions: regexp.MustCompile(`^(id|left,right)$`),
		Audit: regexp.MustCompile(
			`^id,rating,expected,surprise(,row)?(,source)?,similar(,rater)?(,suspect)?(,trait)?$`,
		),
		Raters: regexp.MustCompile(
			`^rater,count,agreement,bias,spread,longest_run,median_ms,failed_checks,suspect$`,
		),
		Evaluation: regexp.MustCompile(
			`^(column,method,subgroup,rated,splits(,\w+)*|rule,people,enrolled,unseen,all,strangers_named)$`,
		),
		Matches: regexp.MustCompile(
			`^id,person,confidence,nearest,best_match,runners_up,note(,x,y,width,height)?(,fingerprint)?$`,
		),
		People:      regexp.MustCompile(`^id,person,confidence,note(,x,y,width,height)?(,fingerprint)?$`),
		Selection:   regexp.MustCompile(`^id,score,set$`),
		Balance:     regexp.MustCompile(`^column,top,top_sd,bottom,bottom_sd,smd$`),
		Duplicates:  regexp.MustCompile(`^id,set,keep$`),
		Stars:       regexp.MustCompile(`^id,score,stars$`),
		Explanation: regexp.MustCompile(`^(factor,correlation,low,high|id,rating,effect)(,of)?$`),
		Features:    regexp.MustCompile(`^ids?,(.*,)?notes?,encoder(,fingerprints?)?(,[^,]*\])*$`),
	}
	starts = map[Sort]*regexp.Regexp{
		Model:   regexp.MustCompile(`^facefold model \d+\n`),
		Summary: regexp.MustCompile(`(?s)^\{\s*("name": .*)?"method": .*"parameters": .*"items": .*"rated": `),
		Report:  regexp.MustCompile(`<title>facefold · `),
		Plot:    regexp.MustCompile(`Plotinum VG`),
	}
)

// Written marks the file at path as a result of this sort that nobody has changed.
func (o Sort) Written(path string) { atomicfile.Seal(path, string(o)) }

// CheckReplace refuses to let an output replace what a person may have made: anything
// but an empty file, or an earlier result of the same sort into which nobody has typed.
// Ratings in an earlier result are not lost if the request's files have them too.
func (o Sort) CheckReplace(path string, r facefold.LearnRequest) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !atomicfile.IsFile(info) {
		return nil
	}
	reason := ""
	switch {
	case err != nil:
		return err
	case info.Mode().Perm()&0o200 == 0:
		reason = "is read-only"
	case info.Size() == 0 || atomicfile.IsSealed(info, string(o)):
	case !o.describes(path):
		reason = "is not an earlier " + string(o)
	case (o == Scores || o == Audit) && holdsOtherRatings(path, r):
		reason = "holds ratings that may have been typed into it"
	case o == Scores && holdsTypedNotes(path):
		reason = "holds notes that were typed into it"
	case o == Matches && holdsTypedNames(path), o == People && holdsRenamed(path):
		reason = "holds names that were typed into it"
	}
	if reason != "" {
		return fmt.Errorf("%s %s, and %w", path, reason, ErrWouldReplace)
	}
	return nil
}

// describes tells whether a file looks like an output of this sort.
func (o Sort) describes(path string) bool {
	if headers[o] != nil {
		names, err := table.ReadHeader(path)
		withoutCommas := func(name string) string { return strings.ReplaceAll(name, ",", " ") }
		return err == nil && headers[o].MatchString(strings.Join(seq.Map(names, withoutCommas), ","))
	}
	file, err := os.Open(path)
	if err != nil || starts[o] == nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<12)) // what cannot be read is not recognised
	if picture, err := png.DecodeConfig(bytes.NewReader(start)); err == nil {
		const plotHeight, plotWidth = 567, 737
		return o == Plot && filepath.Ext(path) != ".svg" && picture.Height == plotHeight && picture.Width%plotWidth == 0
	}
	return starts[o].Match(start)
}

// holdsOtherRatings tells whether an earlier table rates an item in a way that the request's files do not.
func holdsOtherRatings(path string, r facefold.LearnRequest) bool {
	earlier, err := ratings.Read(path, ratings.Layout{Trait: ratings.NoTraits})
	if err != nil || len(earlier.Rows) == 0 {
		return err != nil
	}
	items := &library.Collection{IDs: seq.Distinct(earlier.Names)}
	items.Rows = seq.UpTo(len(items.IDs))
	r = facefold.LearnRequest{Ratings: r.Ratings, Tables: r.Tables, Layout: r.Layout, Rater: r.Rater}
	data, err := facefold.Learn(context.Background(), library.Of(items, library.Options{}), r)
	if err != nil {
		return true
	}
	values, classes := answersByID(data)
	for _, c := range earlier.Columns {
		for _, i := range seq.Where(len(earlier.Names), c.Has) {
			id := earlier.Names[i]
			if c.Classes != nil && !classes[[2]string{id, c.Classes[i]}] ||
				c.Classes == nil && !slices.ContainsFunc(values[id], func(value float64) bool {
					return math.Abs(value-c.Values[i]) <= 1e-6*math.Abs(value)
				}) {
				return true
			}
		}
	}
	return false
}

// answersByID returns each item's ratings and their mean, and the pairs of an item and its class.
func answersByID(data *facefold.Dataset) (values map[string][]float64, classes map[[2]string]bool) {
	values, classes = map[string][]float64{}, map[[2]string]bool{}
	for _, column := range data.Ratings() {
		if len(column.Items) == 0 || column.Rater != "" && !slices.Contains(column.Raters, column.Rater) {
			continue
		}
		for _, truth := range column.Truths() {
			id := data.Items.IDs[truth.Item]
			values[id] = slices.Concat(values[id], []float64{truth.Value}, seq.IfAny(column.Values, truth.Records))
			classes[[2]string{id, truth.Class}] = true
		}
	}
	return values, classes
}

// holdsTypedNotes tells whether an item with a score has a note that no fit gives.
func holdsTypedNotes(path string) bool {
	names, _ := table.ReadHeader(path) // it has been read before
	return slices.ContainsFunc(names, func(name string) bool {
		prefix, isNote := strings.CutSuffix(name, "note")
		if !isNote || !slices.Contains(names, prefix+"score") {
			return false
		}
		layout := ratings.Layout{Items: []string{"id"}, Classes: []string{prefix + "score", name}, Trait: ratings.NoTraits}
		earlier, err := ratings.Read(path, layout)
		return err != nil || len(seq.Where(len(earlier.Rows), func(i int) bool {
			ours := []string{"", score.NoteUnlike, score.NoteCutOff, score.NoteUncalibrated}
			return earlier.Columns[0].Has(i) && !slices.Contains(ours, earlier.Columns[1].Classes[i])
		})) > 0
	})
}

// holdsTypedNames tells whether a table of people names anybody but the best match.
func holdsTypedNames(path string) bool {
	earlier, err := ratings.Read(path, ratings.Layout{Items: []string{"id"}, Classes: []string{"person", "best_match"}})
	return err != nil || len(seq.Where(len(earlier.Rows), func(i int) bool {
		return earlier.Columns[0].Has(i) && earlier.Columns[0].Classes[i] != earlier.Columns[1].Classes[i]
	})) > 0
}

// holdsRenamed tells whether a table of grouped faces has a label that is not a numbered one.
func holdsRenamed(path string) bool {
	earlier, err := ratings.Read(path, ratings.Layout{Items: []string{"id"}, Classes: []string{"person", "confidence"}})
	isName := func(label string) bool { return label != "" && !facefold.IsUnnamed(label) }
	return err != nil || len(earlier.Rows) > 0 && slices.ContainsFunc(earlier.Columns[0].Classes, isName)
}
