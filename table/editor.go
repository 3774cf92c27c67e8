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
	"facefold/table/internal/array"
	"facefold/table/internal/sheet"
)

// Editor changes one rater's scores in a ratings file, and leaves its other
// rows, columns, separator and encoding as they are. Several goroutines, and
// several processes, may edit one file.
type Editor struct {
	path, rater string
	options     RatingOptions
	ids         []string

	mutex sync.Mutex
	added map[int]int // the rows that this editor added for each item, which an undo removes again
}

// Rating is a score given to the item at an index of the ids.
type Rating struct {
	Item  int
	Value float64
}

// NewEditor checks that path, which need not exist, can take scores for the
// items with these ids. rater is "" for the rows that name no rater.
func NewEditor(path string, options RatingOptions, rater string, ids []string) (*Editor, error) {
	if array.IsFile(path) || !sheet.FormatOf(path).CanRewrite() || CheckResultPath(path) != nil {
		return nil, fmt.Errorf("%s: ratings can be added to .csv, .tsv, .txt, .xlsx and .jsonl files: save it as one of those", path)
	}
	e := &Editor{path: path, options: options, rater: strings.TrimSpace(rater), ids: ids, added: map[int]int{}}
	_, err := e.Ratings()
	return e, err
}

// Ratings returns the rater's scores as the file holds them now, in its order.
// An item may have several. Names that match no item are left out.
func (e *Editor) Ratings() (ratings []Rating, err error) {
	file, err := e.read()
	if file == nil {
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
	if item < 0 || item >= len(e.ids) || !allFinite(values) {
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
		{Name: header[0], Text: slices.Repeat(e.ids[item:item+1], len(values))},
		{Name: header[1], Numbers: append([]float64{}, values...)},
	}
	if e.rater != "" {
		columns = append(columns, ResultColumn{Name: "rater", Text: slices.Repeat([]string{e.rater}, len(values))})
	}
	e.added[item] = len(values)
	return Result{Columns: columns}.WriteFile(e.path)
}

// editedFile is a ratings file with the item, score and rater of each row.
type editedFile struct {
	*grid
	id, value, rater int
	newColumns       []string
	items            []int
	values           Column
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
	file, err := e.layOut(g)
	if err != nil {
		return nil, err
	}
	if file.value >= len(g.names) {
		file.values.Values = slices.Repeat([]float64{math.NaN()}, len(g.rows))
	} else if file.values, err = g.readColumn(file.value, false); err != nil {
		return nil, err
	}
	var moved bool
	if file.items, moved, err = NewMatcher(e.ids).match(g.cells(file.id)); err != nil {
		return nil, err
	} else if moved {
		return nil, fmt.Errorf("its names are like %q and the items like %q, so new rows would not fit the old: correct their folders or extensions first", g.rows[0].Cell(file.id), e.ids[0])
	}
	return file, nil
}

// layOut finds the columns to write to, and adds those that the file lacks.
func (e *Editor) layOut(g *grid) (*editedFile, error) {
	file, options := &editedFile{grid: g}, e.options
	addColumn := func(name string) int {
		file.newColumns = append(file.newColumns, name)
		return len(g.names) + len(file.newColumns) - 1
	}
	if ratings, _ := g.comparisons(options); ratings != nil && len(options.Columns) == 0 || len(options.Columns)+2*len(options.Classes) > 1 {
		return nil, errNotOneScore
	}
	plan, err := g.planRatings(options)
	switch {
	case errors.Is(err, errNoRatings) && plan.id >= 0: // a list of names
		if file.value = addColumn("rating"); g.Header == nil && len(g.names) == 1 {
			file.newColumns = nil
		}
	case err != nil:
		return nil, err
	case plan.id < 0 || len(plan.values) > 1 || len(plan.classes) > 0:
		return nil, errNotOneScore
	default:
		file.value = plan.values[0]
	}
	if file.id, file.rater = plan.id, plan.rater; e.rater != "" && file.rater < 0 {
		file.rater = addColumn("rater")
	}
	if g.Header == nil && file.newColumns != nil {
		return nil, errors.New(`it needs a column more, and so a header: add one as its first line, such as "id,rating"`)
	}
	return file, nil
}

var errNotOneScore = errors.New("scores can be changed only in a table with a column of names and one of scores: choose it with RatingOptions.Columns NAME, or use another file")

// edits reuses the rater's rows for an item, then its unrated ones, and then
// adds rows. It also returns by how many rows the file grows.
func (e *Editor) edits(file *editedFile, item int, values []float64) (edits []sheet.Edit, added int) {
	var own, unrated []int
	name := e.ids[item]
	for i, row := range file.rows {
		if file.items[i] != item {
			continue
		}
		if name = row.Cell(file.id); file.values.Has(i) && file.isBy(i, e.rater) {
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
		if e.rater != "" && k >= len(own) {
			edit.Cells[file.rater] = e.rater
		}
		edits = append(edits, edit)
	}
	for k := len(own) - 1; k >= len(values); k-- {
		edit := sheet.Edit{Line: file.rows[own[k]].Line, Cells: map[int]any{file.value: nil}, Remove: e.added[item]+added > 0}
		if edits = append(edits, edit); edit.Remove {
			added--
		}
	}
	return edits, added
}
