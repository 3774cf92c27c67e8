package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"sync"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/table/internal/array"
	"facefold/table/internal/sheet"
)

// Editor changes one rater's scores in a ratings file, and leaves its other
// rows, columns, separator and encoding as they are. Several goroutines, and
// several processes, may edit one file.
type Editor struct {
	path, rater string
	options     RatingOptions
	items       *Matcher

	mutex sync.Mutex
	added map[int]int // the rows that this editor added for each item, which an undo removes again
}

// Rating is a score given to the item at an index of the ids.
type Rating struct {
	Item  int
	Value float64
}

// NewEditor checks that path, which need not exist, can take scores for the
// items. If they are photos, each row that it writes gets a fingerprint. rater is "" for the rows that name no rater.
func NewEditor(path string, options RatingOptions, rater string, items *Matcher) (*Editor, error) {
	if array.IsFile(path) || !sheet.FormatOf(path).CanRewrite() || CheckResultPath(path) != nil {
		return nil, fmt.Errorf("%s: ratings can be added to .csv, .tsv, .txt, .xlsx and .jsonl files: save it as one of those", path)
	}
	e := &Editor{path: path, options: options, rater: strings.TrimSpace(rater), items: items, added: map[int]int{}}
	_, err := e.Ratings()
	return e, err
}

// Ratings returns the rater's scores as the file holds them now, in its order.
// An item may have several. Names that match no item are left out.
func (e *Editor) Ratings() (ratings []Rating, err error) {
	file, err := e.read()
	if file == nil || err != nil {
		return nil, inFile(e.path, err)
	}
	for i, item := range file.items {
		if item >= 0 && file.values.Has(i) && file.isBy(i, e.rater) {
			ratings = append(ratings, Rating{Item: item, Value: file.values.Values[i]})
		}
	}
	return ratings, nil
}

// Set makes the rater's scores of an item exactly values, a row each, and
// returns once that is on disk. No values means unrated.
func (e *Editor) Set(item int, values []float64) error {
	if item < 0 || item >= len(e.items.ids) || !allFinite(values) {
		return fmt.Errorf("%s: a rating needs an item and a finite value", e.path)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	unlock, err := atomicfile.Lock(context.Background(), e.path)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := e.read()
	if err != nil {
		return inFile(e.path, err)
	}
	if file == nil {
		return e.create(item, values)
	}
	edits, added := e.edits(file, item, values)
	if err := atomicfile.Write(e.path, func(w io.Writer) error { return file.rewrite(w, edits, file.newColumns) }); err != nil {
		return err
	}
	e.added[item] += added
	return nil
}

func (e *Editor) create(item int, values []float64) error {
	header := []string{"id", "rating"}
	if e.options.IDColumn != "" {
		header[0] = e.options.IDColumn
	}
	copy(header[1:], e.options.Columns)
	columns := []ResultColumn{
		{Name: header[0], Text: slices.Repeat(e.items.ids[item:item+1], len(values))},
		{Name: header[1], Numbers: append([]float64{}, values...)},
	}
	if e.rater != "" {
		columns = append(columns, ResultColumn{Name: "rater", Text: slices.Repeat([]string{e.rater}, len(values))})
	}
	if fingerprint := e.items.disk.fingerprint(item); fingerprint != "" {
		columns = append(columns, ResultColumn{Name: fingerprintColumn, Text: slices.Repeat([]string{fingerprint}, len(values))})
	}
	e.added[item] = len(values)
	return Result{Columns: columns}.WriteFile(e.path)
}

// editedFile is a ratings file with the item, score and rater of each row.
type editedFile struct {
	*grid
	id, value, rater, fingerprint int
	folders                       string // that the file's names have before the ids
	newColumns                    []string
	items                         []int
	values                        Column
}

func (f *editedFile) isBy(i int, rater string) bool {
	return strings.EqualFold(strings.TrimSpace(f.rows[i].Cell(f.rater)), rater)
}

// read returns nil for a file that is absent or empty.
func (e *Editor) read() (*editedFile, error) {
	if info, err := os.Stat(e.path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil, nil
	}
	g, err := readGrid(e.path, e.options)
	if errors.Is(err, ErrEmpty) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &reading{asked: e.options, grid: g, items: e.items, Ratings: &Ratings{Path: e.path}}
	err = r.read()
	isList := errors.Is(err, errNoRatings) && r.plan.id >= 0
	switch {
	case err != nil && !isList:
		return nil, err
	case r.plan.id < 0 || r.stacked || r.Comparisons != nil || len(r.plan.values) > 1 || len(r.plan.classes) > 0:
		return nil, errNotOneScore
	}
	g = r.source
	file, err := e.layOut(g, r.plan)
	if err != nil {
		return nil, err
	}
	file.values.Values = seq.Map(g.rows, func(row sheet.Row) float64 {
		if value, isNumber := g.Number(row.Cell(file.value)); isNumber {
			return value
		}
		return math.NaN() // in a row of no item, or the reading would have failed
	})
	return file, e.findItems(file, r.plan)
}

// layOut finds the columns to write to, and adds those that the file lacks.
func (e *Editor) layOut(g *grid, p plan) (*editedFile, error) {
	file := &editedFile{grid: g, id: p.id, rater: p.rater, fingerprint: p.fingerprint}
	addColumn := func(name string) int {
		file.newColumns = append(file.newColumns, name)
		return len(g.names) + len(file.newColumns) - 1
	}
	switch {
	case len(p.values) > 0:
		file.value = p.values[0]
	case g.Header == nil && len(g.names) == 1: // a bare list of names
		file.value = 1
	default:
		file.value = addColumn("rating")
	}
	if e.rater != "" && file.rater < 0 {
		file.rater = addColumn("rater")
	}
	if g.Header == nil && file.newColumns != nil {
		return nil, errors.New(`it needs a column more, and so a header: add one as its first line, such as "id,rating"`)
	}
	if g.Header != nil && e.items.disk != nil && file.fingerprint < 0 {
		file.fingerprint = addColumn(fingerprintColumn)
	}
	return file, nil
}

// findItems matches the rows, and sees how a new one must be spelled to be matched in the same way.
func (e *Editor) findItems(file *editedFile, p plan) error {
	names := file.cells(file.id)
	filled := seq.Where(len(names), func(i int) bool { return strings.TrimSpace(names[i]) != "" })
	found, err := e.items.match(e.path, seq.At(names, filled), seq.IfAny(file.optional(p.fingerprint), filled))
	if err != nil {
		return err
	}
	file.items = slices.Repeat([]int{-1}, len(names))
	spelledAlike := found.stem == sameExtension
	for k, item := range found.items {
		if file.items[filled[k]] = item; item >= 0 {
			folders, alike := leading(strings.ReplaceAll(names[filled[k]], `\`, "/"), e.items.ids[item])
			if spelledAlike = spelledAlike && (alike || !found.anyFolder); alike {
				file.folders = names[filled[k]][:len(folders)]
			}
		}
	}
	if !spelledAlike && len(filled) > 0 && file.fingerprint < 0 {
		return fmt.Errorf(`its names are like %q and the items like %q, so new rows would not fit the old: add a header, such as "id,rating"`, names[filled[0]], e.items.ids[0])
	}
	return nil
}

var errNotOneScore = errors.New("scores can be changed only in a table with a column of names and one of scores: choose it with RatingOptions.Columns NAME, or use another file")

// edits reuses the rater's rows for an item, then its unrated ones, and then
// adds rows. It also returns by how many rows the file grows.
func (e *Editor) edits(file *editedFile, item int, values []float64) (edits []sheet.Edit, added int) {
	var own, unrated []int
	name, fingerprint := sheet.ValidText(file.folders+e.items.ids[item]), e.items.disk.fingerprint(item)
	for i, row := range file.rows {
		if file.items[i] != item {
			continue
		}
		if file.fingerprint < 0 || fingerprint == "" {
			name = row.Cell(file.id)
		}
		if file.values.Has(i) && file.isBy(i, e.rater) {
			own = append(own, i)
		} else if !file.values.Has(i) && (file.isBy(i, e.rater) || file.isBy(i, "")) {
			unrated = append(unrated, i)
		}
	}
	rows := append(own, unrated...)
	for k, value := range values {
		edit := sheet.Edit{Cells: map[int]any{file.value: value}}
		if k < len(rows) {
			edit.Line = file.rows[rows[k]].Line
		} else {
			edit.Cells[file.id], added = name, added+1
		}
		if file.fingerprint >= 0 && fingerprint != "" {
			edit.Cells[file.fingerprint] = fingerprint
		}
		if e.rater != "" && k >= len(own) {
			edit.Cells[file.rater] = e.rater
		}
		edits = append(edits, edit)
	}
	for k := len(own) - 1; k >= len(values); k-- {
		edit := sheet.Edit{Line: file.rows[own[k]].Line, Cells: map[int]any{file.value: nil}, Remove: e.added[item]+added > 0}
		edits = append(edits, edit)
		if edit.Remove {
			added--
		}
	}
	return edits, added
}
