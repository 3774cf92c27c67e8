package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/table/internal/array"
	"facefold/table/internal/sheet"
)

// Editor changes one rater's answers in a ratings file, and leaves its other rows, columns, separator and
// encoding as they are. It keeps no copy of the file, so several processes may edit one. It is not for concurrent use.
type Editor struct {
	// Items may be replaced by a matcher with more ids after the same ones.
	Items *Matcher

	path, rater string
	kind        AnswerKind
	options     RatingOptions
	added       map[[2]int]int // the rows that this editor added for each item or pair, which an undo removes again
}

// AnswerKind is what an [Editor] writes.
type AnswerKind int

// The kinds of answer.
const (
	ScoreAnswers AnswerKind = iota
	ClassAnswers
	PairAnswers
)

// The answers to a pair.
const (
	LeftWins  = "left"
	RightWins = "right"
	Tie       = "tie"
)

// Answer is one row's score, class or verdict. Item and Other are places among the ids, and equal but for a pair.
type Answer struct {
	Item, Other int
	Value       string // a score is spelled as by [SpellScore]
	Own         bool   // the editor's rater gave it
	InStudy     bool
}

// SpellScore writes a score without needless digits.
func SpellScore(value float64) string { return sheet.FormatNumber(value) }

// ReadsAsEmpty tells whether a class of this name, such as NA, would be taken for no answer.
func ReadsAsEmpty(class string) bool { return sheet.IsGap(class) }

// Change replaces one of the rater's answers. An empty From adds one, and an empty To removes one.
type Change struct {
	Item, Other int
	From, To    string
	// First picks the earliest of several equal answers, and not the latest.
	First bool
	// Trial, unless nil, is recorded beside a new answer.
	Trial *Trial
}

// Trial says when an answer of a study was given.
type Trial struct {
	Number   int
	At       time.Time
	Response time.Duration
}

// ErrChanged is wrapped by the error for a change whose From is no longer in the file.
var ErrChanged = errors.New("that answer has been changed in the file, and the file's stands")

// NewEditor checks that path, which need not exist, is of a format that can be edited. If the items are photos,
// each rating that it writes gets a fingerprint. rater is "" for the rows that name no rater.
func NewEditor(path string, options RatingOptions, kind AnswerKind, rater string, items *Matcher) (*Editor, error) {
	if array.IsFile(path) || !sheet.FormatOf(path).CanRewrite() || CheckResultPath(path) != nil {
		return nil, fmt.Errorf("%s: ratings can be added to .csv, .tsv, .txt, .xlsx and .jsonl files: save it as one of those", path)
	} else if len(options.Columns) > 1 {
		return nil, errNotOneScore
	} else if rater != "" && ReadsAsEmpty(rater) {
		return nil, fmt.Errorf("the rater's name %q would read as an empty cell: use another", rater)
	}
	return &Editor{Items: items, path: path, options: options, kind: kind, rater: strings.TrimSpace(rater), added: map[[2]int]int{}}, nil
}

// Contents is what a file holds at one moment.
type Contents struct {
	// Answers has every rater's, in the file's order. Those that name no item are left out.
	Answers []Answer
	// Column names the one that takes the answers, and Options read the file by it.
	Column  string
	Options RatingOptions
}

// Read returns the file's contents as they are now.
func (e *Editor) Read() (Contents, error) {
	file, err := e.open()
	if err != nil {
		return Contents{}, inFile(e.path, err)
	}
	answers := seq.Filter(file.answers, func(a Answer) bool { return a.Value != "" && min(a.Item, a.Other) >= 0 })
	return Contents{answers, file.header[file.value], file.options}, nil
}

// Apply makes all of the changes or none, and returns once they are on disk.
func (e *Editor) Apply(changes ...Change) error {
	unlock, err := atomicfile.Lock(context.Background(), e.path)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := e.open()
	if err != nil {
		return inFile(e.path, err)
	}
	edits := make([]sheet.Edit, len(changes))
	for k, change := range changes {
		if edits[k], err = e.edit(file, change); err != nil {
			return inFile(e.path, err)
		}
	}
	if file.grid == nil {
		err = newTable(file.header, edits).WriteFile(e.path)
	} else {
		err = atomicfile.Write(e.path, func(w io.Writer) error { return file.rewrite(w, edits, file.newColumns()) })
	}
	for k := 0; k < len(edits) && err == nil; k++ {
		if pair := [2]int{changes[k].Item, changes[k].Other}; edits[k].Line == 0 {
			e.added[pair]++
		} else if edits[k].Remove {
			e.added[pair]--
		}
	}
	return err
}

// edit reuses a row of the item that has no answer, before it adds one.
func (e *Editor) edit(file *editedFile, c Change) (edit sheet.Edit, err error) {
	if min(c.Item, c.Other) < 0 || max(c.Item, c.Other) >= len(e.Items.ids) {
		return edit, errors.New("an answer needs an item")
	}
	rows := seq.Where(len(file.answers), func(i int) bool {
		a := file.answers[i]
		return a.Item == c.Item && a.Other == c.Other && strings.EqualFold(a.Value, c.From) && e.mayUse(file, i, c)
	})
	edit.Cells = map[int]any{file.value: nil}
	if len(rows) == 0 && (c.From != "" || c.To == "") {
		return edit, ErrChanged
	} else if len(rows) > 0 {
		row := rows[len(rows)-1]
		if c.First || c.From == "" {
			row = rows[0]
		}
		edit.Line, file.answers[row].Value = file.rows[row].Line, c.To
		if c.To == "" {
			edit.Remove = e.added[[2]int{c.Item, c.Other}] > 0 && file.holdsOnlyOurs(row)
			return edit, nil
		}
	}
	if edit.Cells[file.value] = c.To; e.kind == ScoreAnswers {
		value, err := strconv.ParseFloat(c.To, 64)
		if edit.Cells[file.value] = value; err != nil || math.IsNaN(value-value) {
			return edit, errors.New("a score must be a finite number")
		}
	}
	e.describe(file, c, edit)
	return edit, nil
}

// mayUse tells whether a change can go into a row. One that also writes a name or a time must not pin them on the row's other cells.
func (e *Editor) mayUse(file *editedFile, row int, c Change) bool {
	if own := file.answers[row].Own; c.From != "" || own && c.Trial == nil {
		return own
	} else if !own && file.rows[row].Cell(file.rater) != "" {
		return false
	}
	return file.holdsOnlyOurs(row) && !slices.ContainsFunc(trialColumns, func(name string) bool { return file.rows[row].Cell(indexOfName(file.names, name)) != "" })
}

// describe fills in whose answer it is, and to what.
func (e *Editor) describe(file *editedFile, c Change, edit sheet.Edit) {
	fingerprint := ""
	if file.fingerprint >= 0 {
		fingerprint = e.Items.disk.fingerprint(c.Item)
	}
	if fingerprint != "" {
		edit.Cells[file.fingerprint] = fingerprint
	}
	if edit.Line == 0 {
		edit.Cells[file.id] = sheet.ValidText(file.folders + e.Items.ids[c.Item])
		if at := slices.IndexFunc(file.answers, func(a Answer) bool { return a.Item == c.Item }); at >= 0 && fingerprint == "" {
			edit.Cells[file.id] = file.rows[at].Cell(file.id)
		}
		if e.kind == PairAnswers {
			edit.Cells[file.other] = sheet.ValidText(file.folders + e.Items.ids[c.Other])
		}
	}
	if e.rater != "" && c.From == "" {
		edit.Cells[file.rater] = e.rater
	}
	if t := c.Trial; t != nil && c.From == "" {
		for k, cell := range []any{float64(t.Number), t.At.Format(time.RFC3339), float64(t.Response.Milliseconds())} {
			edit.Cells[file.column(trialColumns[k])] = cell
		}
	}
}

func newTable(header []string, rows []sheet.Edit) Result {
	return Result{Columns: seq.Tabulate(len(header), func(j int) ResultColumn {
		if _, isNumber := rows[0].Cells[j].(float64); isNumber {
			return Numbers(header[j], rows, func(row sheet.Edit) float64 {
				if value, filled := row.Cells[j].(float64); filled {
					return value
				}
				return math.NaN()
			})
		}
		return Texts(header[j], rows, func(row sheet.Edit) string { text, _ := row.Cells[j].(string); return text })
	})}
}
