package project

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/table"
)

// Kind is a sort of decision. It names the file that holds them.
type Kind string

// The kinds.
const (
	// Ratings are numbers or classes. A file that the rating page fills may also have raters, or pairs.
	Ratings Kind = "ratings"
	// Names say whom a face shows.
	Names Kind = "names"
	// Picks are [Keep] or [Reject].
	Picks Kind = "picks"
	// Albums have a line for each album that a photo is in.
	Albums Kind = "albums"
	// Exclusions have a line for each name that a face does not have. For a stranger that is [Anyone].
	Exclusions Kind = "exclusions"
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{Ratings, Names, Picks, Albums, Exclusions} }

// IsAboutFaces tells whether the kind's decisions are about faces, and so have boxes.
func (k Kind) IsAboutFaces() bool { return k == Names || k == Exclusions }

// HasSeveral tells whether one item may have several decisions of the kind.
func (k Kind) HasSeveral() bool { return k == Albums || k == Exclusions }

// The exclusions that are no names.
const (
	// Anyone is for a face that is nobody to be named.
	Anyone = "anyone"
	// Unnamed is for one that a person took out of a group that had no name.
	Unnamed = "unnamed"
)

// The values of a pick.
const (
	Keep   = "keep"
	Reject = "reject"
)

// NoteGuessed is the note of a row whose name is facefold's guess.
const NoteGuessed = "named after its group"

// RefuseGuesses returns an error if a table's columns show that all of its names are facefold's guesses.
func RefuseGuesses(path string, hasColumn func(string) bool) error {
	// These columns are those of identify, of score for classes, and of select.
	for _, column := range []string{"best_match", "probability", "set"} {
		if hasColumn(column) {
			const format = "the names in %s are facefold's guesses: " +
				"keep the rows that you have checked, and delete the column %s to say so"
			return fmt.Errorf(format, path, column)
		}
	}
	return nil
}

var boxColumns = []string{"x", "y", "width", "height"}

// columns are those of a new file. The second holds the value.
func (k Kind) columns() []string {
	switch k {
	case Ratings:
		return []string{"id", "rating", "fingerprint"}
	case Names:
		return append([]string{"id", "person", "fingerprint"}, boxColumns...)
	case Exclusions:
		return append([]string{"id", "is_not", "fingerprint"}, boxColumns...)
	case Picks:
		return []string{"id", "pick", "fingerprint"}
	}
	return []string{"id", "album", "fingerprint"}
}

// Decision is what a person said of one photo, or of one face.
type Decision struct {
	ID, Value string
	// Fingerprint and Box make it follow the picture through a rename, and keep it off any other.
	Fingerprint string
	Box         image.Rectangle
	// Orientation is the Exif orientation that the box is for, or 0 if that is unknown.
	Orientation int
	// Rater is empty unless the file says who decided.
	Rater string
	// Line counts the file's lines from 1.
	Line int
}

// File is the decisions of one kind.
type File struct {
	Path      string
	Decisions []Decision
	// Damaged says of each line that cannot be read why. Such a line counts for nothing, and stays in the file.
	Damaged []string
	// Guessed has the id of each line with the note [NoteGuessed]. Such a line decides nothing.
	Guessed []string

	Kind Kind

	scale      *Scale
	areNumbers bool
	lines      *table.Lines
}

// In returns the path of the kind's file in a project's folder.
func (k Kind) In(folder string) string { return filepath.Join(folder, string(k)+".csv") }

// Files returns the paths of all that a project in that folder has.
func Files(folder string) []string {
	return append(seq.Map(Kinds(), func(kind Kind) string { return kind.In(folder) }), filepath.Join(folder, settingsName))
}

// Read returns the decisions of a kind. A missing file has none.
func (p *Project) Read(kind Kind) (*File, error) {
	lines, err := table.ReadLines(kind.In(p.Folder), kind.columns(), "winner")
	if err != nil {
		return nil, err
	}
	f := &File{Path: kind.In(p.Folder), Kind: kind, scale: p.Scale, lines: lines}
	f.areNumbers = kind == Ratings && f.holdsMostlyNumbers()
	for _, needed := range kind.columns()[:2] {
		if kind != Ratings && !lines.Has(needed) { // ratings have several layouts
			return nil, fmt.Errorf("%s has no column %q", f.Path, needed)
		}
	}
	if err := RefuseGuesses(f.Path, lines.Has); kind == Names && err != nil {
		return nil, err
	}
	for i := range lines.Records {
		f.take(&lines.Records[i])
	}
	return f, nil
}

// take adds a line to the decisions, or to the damaged ones. A line without a value decides nothing.
func (f *File) take(line *table.Line) {
	cell := func(column string) string { return strings.TrimSpace(f.lines.Cell(*line, column)) }
	if f.Kind == Names && strings.Contains(cell("note"), NoteGuessed) {
		f.Guessed = append(f.Guessed, cell("id"))
		return
	}
	d := Decision{
		ID:          cell("id"),
		Value:       cell(f.Kind.columns()[1]),
		Fingerprint: cell("fingerprint"),
		Rater:       cell("rater"),
		Line:        line.Number,
	}
	d.Orientation, _ = strconv.Atoi(cell(table.OrientationName)) // any other text leaves it unknown
	if d.Value != "" {
		line.Damage = f.complete(&d, seq.Map(boxColumns, cell))
	}
	if line.Damage != nil {
		f.Damaged = append(f.Damaged, fmt.Sprintf("line %d: %v", line.Number, line.Damage))
	} else if d.Value != "" {
		f.Decisions = append(f.Decisions, d)
	}
}

func (f *File) complete(d *Decision, box []string) error {
	if f.Kind.IsAboutFaces() && strings.Join(box, "") != "" {
		var x, y, width, height int
		if _, err := fmt.Sscanln(strings.Join(box, " "), &x, &y, &width, &height); err != nil {
			return errors.New("its box is not four whole numbers")
		}
		d.Box = image.Rect(x, y, x+width, y+height)
	}
	return f.check(d)
}

// check also gives a pick its one spelling.
func (f *File) check(d *Decision) error {
	switch {
	case d.ID == "":
		return errors.New("it names no photo")
	case d.Value == "":
		return fmt.Errorf("the decision about %s is empty", d.ID)
	case f.Kind == Picks:
		d.Value = strings.ToLower(d.Value)
		if d.Value != Keep && d.Value != Reject {
			return fmt.Errorf("the pick %q is neither %s nor %s", d.Value, Keep, Reject)
		}
	case f.Kind == Ratings && f.scale != nil:
		rating, isNumber := f.lines.Number(d.Value)
		if !isNumber || !(f.scale.Min <= rating && rating <= f.scale.Max) {
			return fmt.Errorf("the rating %q is no number from %v to %v", d.Value, f.scale.Min, f.scale.Max)
		}
	case f.areNumbers:
		if rating, isNumber := f.lines.Number(d.Value); !isNumber || math.IsInf(rating, 0) {
			return fmt.Errorf("the rating %q is no number, as the others are", d.Value)
		}
	}
	return nil
}

// holdsMostlyNumbers tells ratings from classes where there is no scale.
func (f *File) holdsMostlyNumbers() bool {
	lead := 0
	for _, line := range f.lines.Records {
		rating, isNumber := f.lines.Number(f.lines.Cell(line, "rating"))
		if !isNumber {
			lead--
		} else if !math.IsNaN(rating) {
			lead++
		}
	}
	return lead > 0
}

// Table returns the lines that can be read, with all of their columns.
func (f *File) Table() table.Memory { return f.lines.Table(f.Path) }

// Update lets change add and remove decisions, and saves the file atomically.
// It holds a lock from reading to writing, so that of two updates at once neither is lost.
func (p *Project) Update(ctx context.Context, kind Kind, change func(*File) error) error {
	unlock, err := atomicfile.Lock(ctx, kind.In(p.Folder))
	if err != nil {
		return err
	}
	defer unlock()
	f, err := p.Read(kind)
	if err != nil {
		return err
	}
	if err := change(f); err != nil {
		return err
	}
	return f.lines.WriteFile(f.Path)
}

// Add appends a decision, during an [Project.Update].
func (f *File) Add(d Decision) error {
	d.Value = strings.TrimSpace(d.Value)
	if err := f.check(&d); err != nil {
		return err
	}
	cells := []string{d.ID, d.Value, d.Fingerprint}
	if f.Kind.IsAboutFaces() && !d.Box.Empty() {
		cells = append(cells, seq.Map([]int{d.Box.Min.X, d.Box.Min.Y, d.Box.Dx(), d.Box.Dy()}, strconv.Itoa)...)
	}
	columns := f.Kind.columns()[:len(cells)]
	if f.Kind.IsAboutFaces() && d.Orientation != 0 {
		columns = append(columns, table.OrientationName)
		cells = append(cells, strconv.Itoa(d.Orientation))
	}
	return f.lines.Append(columns, cells)
}

// Remove takes out some of the file's decisions, during an [Project.Update].
func (f *File) Remove(decisions []Decision) {
	numbers := seq.Set(seq.Map(decisions, func(d Decision) int { return d.Line }))
	f.lines.Records = slices.DeleteFunc(f.lines.Records, func(line table.Line) bool { return numbers[line.Number] })
}
