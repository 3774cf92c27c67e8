package ratings

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/table"
)

// batch is the edits that some changes come to. It changes the file's answers in memory as it goes.
type batch struct {
	file  *editedFile
	items *Matcher
	edits []sheet.Edit
	rows  []int // of each edit

	// These let it undo that.
	earlier     map[int]answer
	rowCount    int
	header      []string
	raterColumn int
}

func newBatch(f *editedFile, items *Matcher) *batch {
	b := &batch{file: f, items: items, earlier: map[int]answer{}}
	b.rowCount, b.header, b.raterColumn = len(f.answers), f.header, f.plan.rater
	return b
}

// undo is for a batch that was not written.
func (b *batch) undo() {
	f := b.file
	for _, a := range f.answers[b.rowCount:] {
		f.rowsOf[a.Subject] = slices.DeleteFunc(f.rowsOf[a.Subject], func(row int) bool { return row >= b.rowCount })
	}
	for row, a := range b.earlier {
		f.answers[row] = a
	}
	f.answers, f.header, f.plan.rater = f.answers[:b.rowCount], b.header, b.raterColumn
}

// add replaces answers in their rows, and reuses a row without an answer before it adds one.
func (b *batch) add(c Change) error {
	for k := range max(len(c.From), len(c.To)) {
		from, to := "", ""
		if k < len(c.From) {
			from = c.From[k]
		}
		if k < len(c.To) {
			to = c.To[k]
		}
		row := b.file.rowWith(c, from)
		if row < 0 && from != "" {
			return ErrChanged
		}
		if err := b.set(row, c, to, from == ""); err != nil {
			return err
		}
	}
	return nil
}

// rowWith returns the rater's last row with an answer, or for "" the first that a new one may go into, or -1.
func (f *editedFile) rowWith(c Change, value string) int {
	t := topicOf(c.Subject, c.rater)
	rows := seq.Filter(f.rowsOf[c.Subject], func(row int) bool {
		a := f.answers[row]
		if !strings.EqualFold(a.value, value) || a.rater != t.rater && (value != "" || a.rater != "") {
			return false
		}
		// A name or a time must not be pinned on what else a row holds.
		return value != "" || a.rater == t.rater && c.Trial == nil || f.holdsOnly(row, f.ownColumns())
	})
	switch {
	case len(rows) == 0:
		return -1
	case value == "":
		return rows[0]
	}
	return rows[len(rows)-1]
}

func (f *editedFile) ownColumns() []int {
	return slices.Concat(f.plan.items, f.plan.values, f.fingerprints, []int{f.plan.rater})
}

// holdsOnly tells whether a row is empty but for some columns.
func (f *editedFile) holdsOnly(row int, columns []int) bool {
	if f.Grid == nil || row >= len(f.Body) {
		return true
	}
	cells := f.Body[row].Cells
	isOtherCell := func(j int) bool { return !slices.Contains(columns, j) && !sheet.IsGap(cells[j]) }
	return len(seq.Where(len(cells), isOtherCell)) == 0
}

// set gives a row, which is new if it is -1, an answer or none.
func (b *batch) set(row int, c Change, value string, isNew bool) (err error) {
	f := b.file
	edit := sheet.Edit{Cells: map[int]any{f.value(): nil}, SpareFormulas: true}
	if row < 0 {
		if err := b.name(c.Subject, edit.Cells); err != nil {
			return err
		}
		row = len(f.answers)
		f.answers = append(f.answers, answer{isOurs: true})
		f.rowsOf[c.Subject] = append(f.rowsOf[c.Subject], row)
	} else {
		edit.Line = f.Body[row].Line
		b.earlier[row] = f.answers[row]
	}
	f.answers[row].topic, f.answers[row].value = topicOf(c.Subject, c.rater), value
	if value == "" {
		b.empty(row, &edit)
	} else if edit.Cells[f.value()], err = f.cellFor(value); err == nil && isNew {
		f.answers[row].inStudy = c.Trial != nil
		b.describe(c, edit.Cells)
	}
	b.edits, b.rows = append(b.edits, edit), append(b.rows, row)
	return err
}

// empty takes out a row that this editor added, unless somebody has typed into it.
func (b *batch) empty(row int, edit *sheet.Edit) {
	f := b.file
	trial := seq.Map(trialColumns, func(name string) int { return grid.IndexOfName(f.header, name) })
	own := slices.Concat(f.ownColumns(), trial)
	if !f.answers[row].isOurs || !f.holdsOnly(row, own) {
		return
	}
	edit.Remove = true
	for _, j := range seq.Filter(own, func(j int) bool { return f.Body[row].Cell(j) != "" }) {
		edit.Cells[j] = nil
	}
}

// name spells a new row's items as the file does.
func (b *batch) name(subject Subject, cells map[int]any) error {
	f := b.file
	for k, j := range f.plan.items {
		name := sheet.ValidText(f.folders + b.items.ids[subject[k]])
		if earlier := f.rowsOf[subject]; len(earlier) > 0 && earlier[0] < b.rowCount && f.fingerprints[k] < 0 {
			name = f.Body[earlier[0]].Cell(j)
		} else if err := f.checkText(name); err != nil {
			return err
		}
		cells[j] = name
	}
	return nil
}

// describe says whose a new answer is, to which pictures, and when it was given.
func (b *batch) describe(c Change, cells map[int]any) {
	f := b.file
	for k, j := range f.fingerprints {
		if fingerprint := b.items.disk.fingerprint(c.Subject[k]); j >= 0 && fingerprint != "" {
			cells[j] = fingerprint
		}
	}
	if c.rater != "" && f.plan.rater < 0 { // another rater's answer is restored
		f.plan.rater = f.column("rater")
	}
	if c.rater != "" {
		cells[f.plan.rater] = c.rater
	}
	if t := c.Trial; t != nil {
		for k, cell := range []any{float64(t.Number), t.At.Format(time.RFC3339), float64(t.ResponseMS)} {
			cells[f.column(trialColumns[k])] = cell
		}
	}
}

// write replaces the file, unless check fails just before. It tells whether the file in memory is still right.
func (b *batch) write(path string, check func() error) (isCurrent bool, err error) {
	f := b.file
	if f.Grid == nil {
		return false, b.newTable().WriteFile(path)
	}
	var newColumns []string
	if f.Header != nil {
		newColumns = f.header[len(f.Names):]
	}
	var lines []int
	err = atomicfile.Write(path, func(w io.Writer) (err error) {
		if lines, err = f.Rewrite(w, b.edits, len(f.Names), newColumns); err != nil {
			return err
		}
		return check()
	})
	if err != nil || lines == nil || len(f.header) > len(f.Names) {
		return false, err
	}
	b.keep(lines)
	return true, nil
}

// keep makes the rows in memory those of the text file that was written, which spares reading it for the next answer.
func (b *batch) keep(lines []int) {
	f := b.file
	for k, edit := range b.edits {
		if b.rows[k] == len(f.Body) {
			f.Body = append(f.Body, sheet.Row{Line: lines[k]})
		}
		row := &f.Body[b.rows[k]]
		row.Cells = slices.Concat(row.Cells, make([]string, max(len(f.header)-len(row.Cells), 0)))
		for j, cell := range edit.Cells {
			if row.Cells[j] = ""; cell != nil {
				row.Cells[j] = fmt.Sprint(cell)
			}
		}
	}
	for k, edit := range b.edits {
		if edit.Remove {
			f.forget(b.rows[k])
		}
	}
}

// forget leaves a removed row's place empty, so that the others keep their numbers.
func (f *editedFile) forget(row int) {
	subject := f.answers[row].Subject
	f.rowsOf[subject] = slices.DeleteFunc(f.rowsOf[subject], func(other int) bool { return other == row })
	for later := row + 1; later < len(f.Body); later++ {
		f.Body[later].Line--
	}
}

func (b *batch) newTable() table.Result {
	return table.Result{Columns: seq.Tabulate(len(b.file.header), func(j int) table.ResultColumn {
		name := b.file.header[j]
		if _, isNumber := b.edits[0].Cells[j].(float64); !isNumber {
			return table.Texts(name, b.edits, func(row sheet.Edit) string {
				text, _ := row.Cells[j].(string)
				return text
			})
		}
		return table.Numbers(name, b.edits, func(row sheet.Edit) float64 {
			if value, isFilled := row.Cells[j].(float64); isFilled {
				return value
			}
			return math.NaN()
		})
	})}
}
