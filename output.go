package facefold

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

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

// Output is a sort of file that a job writes.
type Output string

// The sorts of output.
const (
	ScoresOutput      Output = "table of scores"
	SuggestionsOutput Output = "list of suggestions"
	AuditOutput       Output = "audit"
	RatersOutput      Output = "table of raters"
	CorrectedOutput   Output = "corrected copy"
	EvaluationOutput  Output = "evaluation"
	MatchesOutput     Output = "table of people"
	PeopleOutput      Output = "table of grouped faces"
	SelectionOutput   Output = "selection"
	BalanceOutput     Output = "balance table"
	DuplicatesOutput  Output = "table of duplicates"
	StarsOutput       Output = "table of stars"
	ExplanationOutput Output = "explanation"
	FeaturesOutput    Output = "file of features"
	ModelOutput       Output = "model"
	SummaryOutput     Output = "summary"
	ReportOutput      Output = "report"
	PlotOutput        Output = "plot"
)

// ErrWouldReplace is wrapped by each refusal of [Output.CheckReplace].
var ErrWouldReplace = errors.New("would be replaced")

// headers matches the columns of each sort of table, joined by commas, and starts the beginning of each other sort.
var (
	headers = map[Output]*regexp.Regexp{
		ScoresOutput:      regexp.MustCompile(`^id(,[^,]*score,[^,]*low,[^,]*high,[^,]*rating,[^,]*note(,[^,]*probability)?(,([^,]*_)?p_[^,]*)*(,[^,]*count,[^,]*spread)?)+(,x,y,width,height)?$`),
		SuggestionsOutput: regexp.MustCompile(`^(id|left,right)$`),
		AuditOutput: regexp.MustCompile(
			`^id,rating,expected,surprise(,row)?(,source)?,similar(,rater)?(,suspect)?(,trait)?$`,
		),
		RatersOutput: regexp.MustCompile(
			`^rater,count,agreement,bias,spread,longest_run,median_ms,failed_checks,suspect$`,
		),
		EvaluationOutput: regexp.MustCompile(
			`^(column,method,subgroup,rated,splits(,\w+)*|rule,people,enrolled,unseen,all,strangers_named)$`,
		),
		MatchesOutput: regexp.MustCompile(
			`^id,person,confidence,nearest,best_match,runners_up,note(,x,y,width,height)?$`,
		),
		PeopleOutput:      regexp.MustCompile(`^id,person,confidence,note(,x,y,width,height)?$`),
		SelectionOutput:   regexp.MustCompile(`^id,score,set$`),
		BalanceOutput:     regexp.MustCompile(`^column,top,top_sd,bottom,bottom_sd,smd$`),
		DuplicatesOutput:  regexp.MustCompile(`^id,set,keep$`),
		StarsOutput:       regexp.MustCompile(`^id,score,stars$`),
		ExplanationOutput: regexp.MustCompile(`^(factor,correlation,low,high|id,rating,effect)(,of)?$`),
		FeaturesOutput:    regexp.MustCompile(`^ids?,(.*,)?notes?,encoder(,[^,]*\])*$`),
	}
	starts = map[Output]*regexp.Regexp{
		ModelOutput:   regexp.MustCompile(`^facefold model \d+\n`),
		SummaryOutput: regexp.MustCompile(`(?s)^\{\s*("name": .*)?"method": .*"parameters": .*"items": .*"rated": `),
		ReportOutput:  regexp.MustCompile(`<title>facefold · `),
		PlotOutput:    regexp.MustCompile(`Plotinum VG`),
	}
)

// Written marks the file at path as a result of this sort that nobody has changed.
func (o Output) Written(path string) { atomicfile.Seal(path, string(o)) }

// CheckReplace refuses to let an output replace what a person may have made: anything
// but an empty file, or an earlier result of the same sort into which nobody has typed.
// Ratings in an earlier result are not lost if the request's files have them too.
func (o Output) CheckReplace(path string, r Request) error {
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
	case (o == ScoresOutput || o == AuditOutput) && holdsOtherRatings(path, r):
		reason = "holds ratings that may have been typed into it"
	case o == ScoresOutput && holdsTypedNotes(path):
		reason = "holds notes that were typed into it"
	case o == MatchesOutput && holdsTypedNames(path), o == PeopleOutput && holdsRenamed(path):
		reason = "holds names that were typed into it"
	}
	if reason != "" {
		return fmt.Errorf("%s %s, and %w", path, reason, ErrWouldReplace)
	}
	return nil
}

// describes tells whether a file looks like an output of this sort.
func (o Output) describes(path string) bool {
	if headers[o] != nil {
		names, err := table.ReadHeader(path)
		return err == nil && headers[o].MatchString(strings.Join(seq.Map(names, func(name string) string { return strings.ReplaceAll(name, ",", " ") }), ","))
	}
	file, err := os.Open(path)
	if err != nil || starts[o] == nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<12)) // what cannot be read is not recognised
	if picture, err := png.DecodeConfig(bytes.NewReader(start)); err == nil {
		const plotHeight, plotWidth = 567, 737
		return o == PlotOutput && filepath.Ext(path) != ".svg" && picture.Height == plotHeight && picture.Width%plotWidth == 0
	}
	return starts[o].Match(start)
}

// holdsOtherRatings tells whether an earlier table rates an item in a way that the request's files do not.
func holdsOtherRatings(path string, r Request) bool {
	earlier, err := table.ReadRatings(path, table.RatingOptions{TraitColumn: table.NoTraits})
	if err != nil || len(earlier.Rows) == 0 {
		return err != nil
	}
	items := &Collection{IDs: seq.Distinct(earlier.Names)}
	items.Rows = seq.UpTo(len(items.IDs))
	d := &Dataset{Items: items}
	files, err := r.openRatings(context.Background())
	if err != nil || files.readFor(items) != nil || d.Join(r.Rater, files.read...) != nil {
		return true
	}
	values, classes := map[string][]float64{}, map[[2]string]bool{}
	for _, c := range d.columns {
		for _, truth := range c.given() {
			id := items.IDs[truth.Item]
			values[id], classes[[2]string{id, truth.Class}] = slices.Concat(values[id], []float64{truth.Value}, seq.IfAny(c.Values, truth.Records)), true
		}
	}
	for _, c := range earlier.Columns {
		for _, i := range seq.Where(len(earlier.Names), c.Has) {
			id := earlier.Names[i]
			if c.Classes != nil && !classes[[2]string{id, c.Classes[i]}] ||
				c.Classes == nil && !slices.ContainsFunc(values[id], func(value float64) bool { return math.Abs(value-c.Values[i]) <= 1e-6*math.Abs(value) }) {
				return true
			}
		}
	}
	return false
}

// holdsTypedNotes tells whether an item with a score has a note that no fit gives.
func holdsTypedNotes(path string) bool {
	names, _ := table.ReadHeader(path) // it has been read before
	return slices.ContainsFunc(names, func(name string) bool {
		prefix, isNote := strings.CutSuffix(name, "note")
		if !isNote || !slices.Contains(names, prefix+"score") {
			return false
		}
		earlier, err := table.ReadRatings(path, table.RatingOptions{IDColumn: "id", Classes: []string{prefix + "score", name}, TraitColumn: table.NoTraits})
		return err != nil || len(seq.Where(len(earlier.Rows), func(i int) bool {
			return earlier.Columns[0].Has(i) && !slices.Contains([]string{"", score.NoteUnlike, score.NoteCutOff, score.NoteUncalibrated}, earlier.Columns[1].Classes[i])
		})) > 0
	})
}

// holdsTypedNames tells whether a table of people names anybody but the best match.
func holdsTypedNames(path string) bool {
	earlier, err := table.ReadRatings(path, table.RatingOptions{IDColumn: "id", Classes: []string{"person", "best_match"}})
	return err != nil || len(seq.Where(len(earlier.Rows), func(i int) bool {
		return earlier.Columns[0].Has(i) && earlier.Columns[0].Classes[i] != earlier.Columns[1].Classes[i]
	})) > 0
}

// holdsRenamed tells whether a table of grouped faces has a label that is not a numbered one.
func holdsRenamed(path string) bool {
	earlier, err := table.ReadRatings(path, table.RatingOptions{IDColumn: "id", Classes: []string{"person", "confidence"}})
	return err != nil || len(earlier.Rows) > 0 && slices.ContainsFunc(earlier.Columns[0].Classes, func(label string) bool { return label != "" && !isPersonLabel(label) })
}
