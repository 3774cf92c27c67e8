package study

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"facefold/internal/atomicfile"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
	"facefold/ratings"
	"facefold/table"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// longFile is a study's own CSV file, with a row for each answer. It follows the record, and is mended from it.
type longFile struct {
	*Study
	path string

	fileLock sync.Mutex
	// seen is the file as it was left, or nil if it may lack answers.
	seen fs.FileInfo
}

func newLongFile(s *Study) *longFile { return &longFile{Study: s, path: s.options.Ratings} }

// checkUnused keeps a new study from taking over a file of other ratings.
func (f *longFile) checkUnused() error {
	if _, err := os.Stat(f.record.path); err == nil {
		return nil
	}
	if info, err := os.Stat(f.path); err == nil && info.Size() > 0 {
		const format = "%s exists, and there is no %s to say that it is this study's: name a new file for the answers"
		return fmt.Errorf(format, f.path, f.record.path)
	}
	return nil
}

// header has the columns that the plan's kinds of question need.
func (f *longFile) header() []string {
	var names []string
	addIf := func(isNeeded func(Block) bool, more ...string) {
		if slices.ContainsFunc(f.plan.Blocks, isNeeded) {
			names = append(names, more...)
		}
	}
	isSingle, isPairs := func(b Block) bool { return !b.Pairs }, func(b Block) bool { return b.Pairs }
	names = append(names, "rater", "trait")
	addIf(isSingle, "id")
	addIf(func(b Block) bool { return b.Scale != nil }, "rating")
	addIf(func(b Block) bool { return b.Choices != nil }, "class")
	addIf(isPairs, "left", "right", "winner", "side")
	names = append(names, "block", "trial", "kind", "response", "failed_check", "response_ms", "time")
	if f.head.Drawing.hasFaces() {
		addIf(isSingle, append(table.BoxNames[:], table.OrientationName)...)
	}
	addIf(isSingle, "fingerprint")
	addIf(isPairs, "left_fingerprint", "right_fingerprint")
	return names
}

// cells returns an answer's row by column. part counts the person's blocks from 1.
func (f *longFile) cells(p *participant, part int, a answered) map[string]string {
	b := f.plan.Blocks[a.Block]
	cells := map[string]string{
		"rater": p.id, "trait": b.Trait, "block": strconv.Itoa(part), "trial": strconv.Itoa(a.Trial),
		"kind": string(a.Kind), "response": a.Value,
		"response_ms": strconv.FormatInt(a.ResponseMS, 10), "time": a.time.UTC().Format(timeLayout),
	}
	if a.Kind == Check {
		cells["failed_check"] = strings.ToUpper(strconv.FormatBool(a.Value != a.Expected))
		return cells
	}
	first, second := f.head.Drawing.Stimuli[a.About[0]], f.head.Drawing.Stimuli[a.About[1]]
	if b.Pairs {
		cells["left"], cells["left_fingerprint"] = first.ID, first.Fingerprint
		cells["right"], cells["right_fingerprint"] = second.ID, second.Fingerprint
	} else {
		cells["id"], cells["fingerprint"] = first.ID, first.Fingerprint
		box := first.box()
		for k, value := range []int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()} {
			cells[table.BoxNames[k]] = strconv.Itoa(value)
		}
		cells[table.OrientationName] = strconv.Itoa(first.Orientation)
	}
	switch {
	case !a.isScored():
	case b.Pairs:
		cells["side"], cells["winner"] = a.Value, cmp.Or(cells[a.Value], ratings.Tie)
	case b.Choices != nil:
		cells["class"] = a.Value
	default:
		cells["rating"] = a.Value
	}
	return cells
}

// lines spells some answers of one person, a line for each.
func (f *longFile) lines(p *participant, answers ...answered) []string {
	header, blocks := f.header(), p.blocks()
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	return seq.Map(answers, func(a answered) string {
		cells := f.cells(p, 1+slices.Index(blocks, a.Block), a)
		text.Reset()
		_ = w.Write(seq.Map(header, func(name string) string { return sheet.Guard(cells[name]) }))
		w.Flush()
		return text.String()
	})
}

// add appends an answer that the record has. If it cannot, [Study.writeTables] does so later.
func (f *longFile) add(p *participant, a answered) {
	line := f.lines(p, a)[0]
	f.fileLock.Lock()
	defer f.fileLock.Unlock()
	if f.isAsLeft() && appendTo(f.path, []byte(line), nil) == nil {
		f.seen, _ = os.Stat(f.path)
	} else {
		f.seen = nil
	}
}

func (f *longFile) isAsLeft() bool {
	info, err := os.Stat(f.path)
	return err == nil && f.seen != nil && info.Size() == f.seen.Size() && info.ModTime().Equal(f.seen.ModTime())
}

// content returns the file for some people, with their answers in order of time.
func (f *longFile) content(people []*participant) string {
	var lines []string
	var answers []answered
	for _, p := range people {
		own := p.answers()
		answers, lines = append(answers, own...), append(lines, f.lines(p, own...)...)
	}
	order := seq.Order(len(lines), func(a, b int) int { return answers[a].time.Compare(answers[b].time) })
	return strings.Join(f.header(), ",") + "\n" + strings.Join(seq.At(lines, order), "")
}

// mend makes the file whole, if it is not as it was left. No change may be under way.
func (f *longFile) mend() error {
	if f.isAsLeft() {
		return nil
	}
	found, err := os.ReadFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	want := f.content(f.people)
	lacking, isEdited := compareLines(string(found), want)
	switch {
	case isEdited && hasRows(found):
		if err := f.setAside(f.path); err != nil {
			return err
		}
	case found == nil && lacking > 1:
		f.notify().Say("%s was gone, and is written anew from %s, with %s. To start over, delete both.",
			f.path, f.record.path, words.Count(lacking-1, "answer"))
	case lacking == 0 && len(found) == len(want):
		f.seen, err = os.Stat(f.path)
		return err
	}
	return f.replace(want)
}

// hasRows is false for a bare header, such as that of an earlier plan.
func hasRows(content []byte) bool {
	return bytes.ContainsAny(bytes.TrimSpace(content), "\r\n")
}

// compareLines counts the wanted lines that a text lacks, and tells whether it has any others.
// A last line that was cut short is no edit.
func compareLines(text, want string) (lacking int, isEdited bool) {
	wanted := seq.Set(slices.Collect(strings.Lines(want)))
	for line := range strings.Lines(text) {
		isTorn := !strings.HasSuffix(line, "\n") && strings.Contains(want, line)
		isEdited = isEdited || !wanted[line] && !isTorn
		delete(wanted, line)
	}
	return len(wanted), isEdited
}

func (f *longFile) replace(content string) (err error) {
	f.seen = nil
	if err := writeText(f.path, content); err != nil {
		return err
	}
	f.seen, err = os.Stat(f.path)
	return err
}

func writeText(path, content string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

// editedCopies lists the files that were set aside, and returns a free name for the next.
func (f *longFile) editedCopies() (paths []string, next string) {
	// The owner may have deleted some, so a gap does not end the search.
	const longestGap = 100
	for number, gap := 1, 0; gap < longestGap; number++ {
		path := f.beside(fmt.Sprintf(".edited-%d.csv", number))
		if _, err := os.Stat(path); err == nil {
			paths, gap = append(paths, path), 0
		} else {
			next, gap = cmp.Or(next, path), gap+1
		}
	}
	return paths, next
}

// setAside keeps what someone has saved over one of the tables, as a spreadsheet does.
func (f *longFile) setAside(path string) error {
	_, kept := f.editedCopies()
	if err := os.Rename(path, kept); err != nil {
		return err
	}
	f.notify().List([]string{"The edited file is kept as " + kept + "."},
		"%s was changed by another program, and is written anew from the record:", path)
	return nil
}

// erase takes a person out of the tables, and then calls finish. If either fails, the tables are mended later.
// No change may be under way.
func (f *longFile) erase(p *participant, others []*participant, finish func() error) error {
	f.fileLock.Lock()
	defer f.fileLock.Unlock()
	// This sets any edited table aside, among the copies.
	if err := cmp.Or(f.mend(), f.list(f.people)); err != nil {
		return err
	}
	copies, _ := f.editedCopies()
	for _, path := range copies {
		if err := removeRows(path, p.id); err != nil {
			return fmt.Errorf("%s must be mended or deleted: %w", path, err)
		}
	}
	err := cmp.Or(f.replace(f.content(others)), f.list(others))
	if err == nil {
		err = finish()
	}
	if err != nil {
		f.seen = nil
	}
	return err
}

// removeRows takes a rater's rows out of a table that a person has edited, and keeps all else.
func removeRows(path, id string) error {
	g, err := grid.Read(path, "", "rater")
	if err != nil {
		return err
	}
	raters, err := g.Column("rater")
	if err != nil {
		return err
	}
	var edits []sheet.Edit
	for _, row := range g.Body {
		if keyOf(row.Cell(raters)) == keyOf(id) {
			edits = append(edits, sheet.Edit{Line: row.Line, Remove: true})
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := g.Rewrite(w, edits, len(g.Names), nil)
		return err
	})
}

// list writes the table of some participants, if it has changed.
func (f *longFile) list(people []*participant) error {
	var text strings.Builder
	if err := f.standings(people).Table(f.plan).WriteCSV(&text); err != nil {
		return err
	}
	_, path, _ := f.Files()
	found, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The record cannot say what the table held when it was last written, so a file keeps the digest of that.
	digestPath := hiddenBeside(path, ".sha256")
	written, _ := os.ReadFile(digestPath) // without it, any difference counts as an edit
	wanted := text.String()
	if string(found) != wanted {
		if digest(string(found)) != string(written) && hasRows(found) {
			if err := f.setAside(path); err != nil {
				return err
			}
		}
		if err := writeText(path, wanted); err != nil {
			return err
		}
	}
	if string(written) == digest(wanted) {
		return nil
	}
	return writeText(digestPath, digest(wanted))
}

// writeTables brings the answers and the table of participants up to date with the record.
func (s *Study) writeTables() error {
	f := s.own
	f.fileLock.Lock()
	isWhole := f.isAsLeft()
	f.fileLock.Unlock()
	var mendErr error
	if !isWhole {
		s.changing.Lock()
		f.fileLock.Lock()
		mendErr = f.mend()
		f.fileLock.Unlock()
		s.changing.Unlock()
	}
	s.changing.RLock()
	defer s.changing.RUnlock()
	return cmp.Or(mendErr, f.list(s.everyone()))
}
