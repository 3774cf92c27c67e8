package ratings

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"facefold/internal/array"
	"facefold/internal/atomicfile"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/table"
)

// Editor changes one rater's answers in a ratings file, and leaves its other rows, columns, separator and encoding
// as they are. Each change also goes into the file's journal. Several processes may edit one file, and people may
// edit it meanwhile. An Editor is not for concurrent use.
type Editor struct {
	// WithFaces, unless nil, returns the items with some more after them: those of the names that are faces in them.
	WithFaces func(names ...string) *Matcher
	// IsKnownToFit says that the file is about these items, even if all those that it names are gone.
	IsKnownToFit bool

	path, rater string
	layout      Layout
	question    Question
	items       *Matcher

	file *editedFile // as it was last read whole, or nil before that
	seen stamp
	// writtenSize is that of the file when this editor first read it, or last wrote it.
	writtenSize int64
	trouble     error // why the version that was seen cannot be read
	journal     journal
	history     *history
	// added counts the rows that this editor has added, by topic.
	added map[topic]int
	// waiting are in the journal, and not yet in the file.
	waiting []Change
	// version counts the changes to the answers.
	version int
}

// NewEditor checks that path, which need not exist, is of a format that can be edited. If the items are photos,
// each answer gets their fingerprints. rater is "" for the rows that name no rater. [Editor.Refresh] comes next.
func NewEditor(path string, layout Layout, q Question, rater string, items *Matcher) (*Editor, error) {
	switch {
	case array.IsFile(path) || !sheet.FormatOf(path).CanRewrite() || table.CheckResultPath(path) != nil:
		const format = "%s: ratings can be added to .csv, .tsv, .txt, .xlsx and .jsonl files: save it as one of those"
		return nil, fmt.Errorf(format, path)
	case len(layout.Values) > 1 || len(layout.Items) > 1:
		return nil, errNotOneScore
	case rater != "" && ReadsAsEmpty(rater):
		return nil, fmt.Errorf("the rater's name %q would read as an empty cell: use another", rater)
	}
	e := &Editor{path: path, rater: strings.TrimSpace(rater), layout: layout, question: q, items: items}
	e.journal.path, e.added = JournalOf(path), map[topic]int{}
	return e, nil
}

// findItems adds the faces that a table names to the items.
func (e *Editor) findItems(g *grid.Grid) *Matcher {
	if e.WithFaces != nil {
		e.items = e.WithFaces(facesIn(g)...)
	}
	return e.items
}

// Refresh takes in what others have done to the file, and writes what waits if it can.
// While the file cannot be read, the answers stay as they were last seen.
func (e *Editor) Refresh() error {
	if e.file != nil && stampOf(e.path) == e.seen && !e.journal.hasChanged() && len(e.waiting) == 0 {
		return e.trouble
	}
	return e.locked(func() error { return nil })
}

// locked does some work on the file as it is now, while other editors wait.
func (e *Editor) locked(work func() error) error {
	unlock, err := atomicfile.Lock(context.Background(), e.path)
	if err != nil {
		return err
	}
	defer unlock()
	if err := e.look(); err != nil {
		return err
	}
	for len(e.waiting) > 0 && !e.isBusy() {
		// A change to an answer that has since been edited in the file gives way.
		next := e.waiting[0]
		if err := e.write(next); err != nil && !errors.Is(err, ErrChanged) {
			break
		}
		e.waiting = e.waiting[1:]
		e.version++
	}
	return work()
}

// look reads the file and the journal if they have changed, unless another program is in the middle of a save.
func (e *Editor) look() error {
	now := stampOf(e.path)
	if e.file != nil && (now == e.seen && !e.journal.hasChanged() || e.isBeingSaved(now)) {
		return e.trouble
	}
	if e.file == nil {
		e.writtenSize = now.size
	}
	e.seen = now
	e.version++
	e.trouble = grid.InFile(e.path, e.read())
	return e.trouble
}

func (e *Editor) read() error {
	if err := e.journal.read(); err != nil {
		return err
	}
	if e.WithFaces != nil {
		e.items = e.WithFaces(slices.Concat(seq.Map(e.journal.entries, func(e entry) []string { return e.IDs })...)...)
	}
	file, err := e.open()
	if err != nil {
		return err
	}
	history, err := newHistory(e.journal.entries, file.header[file.value()], e.items)
	if err != nil {
		return err
	}
	for t, count := range e.added {
		rows := seq.Filter(file.rowsOf[t.Subject], func(row int) bool { return file.answers[row].topic == t })
		for _, row := range rows[max(len(rows)-count, 0):] {
			file.answers[row].isOurs = true
		}
	}
	if e.file == nil && len(history.topics) == 0 { // only the values can tell their scale
		if err := file.checkScale(e.question.Scale); err != nil {
			return err
		}
	}
	e.file, e.history = file, history
	return history.checkQuestion(e.question, file.held)
}

// Apply makes some changes, all or none, and returns once they are on disk: in the file or, while another
// program holds that, in the journal.
func (e *Editor) Apply(changes ...Change) error {
	if e.WithFaces != nil {
		e.items = e.WithFaces()
	}
	changes = slices.Clone(changes)
	for k, c := range changes {
		if min(c.Subject[0], c.Subject[1]) < 0 || max(c.Subject[0], c.Subject[1]) >= len(e.items.ids) {
			return errors.New("an answer needs an item")
		}
		changes[k].rater = e.rater
	}
	e.awaitQuiet()
	return e.locked(func() error { return e.apply(changes...) })
}

func (e *Editor) apply(changes ...Change) error {
	var entries []entry
	for _, c := range changes {
		before := e.held(topicOf(c.Subject, c.rater))
		after, isThere := c.appliedTo(before)
		if !isThere {
			return grid.InFile(e.path, ErrChanged)
		}
		entries = append(entries, e.entryFor(c, before, after))
	}
	err := errBusy
	if len(e.waiting) == 0 && !e.isBusy() {
		err = e.write(changes...)
	}
	isBusy := errors.Is(err, errBusy) || errors.Is(err, atomicfile.ErrInUse) || err != nil && atomicfile.InUse(e.path)
	if err != nil && !isBusy {
		return grid.InFile(e.path, err)
	}
	if err := e.confirm(changes, entries); err != nil {
		return err
	}
	if isBusy {
		e.waiting = append(e.waiting, changes...)
	}
	return nil
}

func (e *Editor) entryFor(c Change, before, after []string) entry {
	items := c.Subject[:len(e.file.plan.items)]
	return entry{
		Time:         time.Now().Truncate(time.Second),
		Column:       e.Column(),
		Question:     e.question,
		Rater:        c.rater,
		IDs:          seq.Map(seq.At(e.items.ids, items), sheet.ValidText),
		Fingerprints: seq.Filter(seq.Map(items, e.items.disk.fingerprint), func(string) bool { return e.items.disk != nil }),
		Before:       before,
		After:        after,
		IsCorrection: len(c.From) > 0 && len(c.To) > 0,
		Trial:        c.Trial,
	}
}

// confirm puts an entry for each change in the journal.
func (e *Editor) confirm(changes []Change, entries []entry) error {
	e.version++
	if err := e.journal.read(); err != nil { // others may have added to it while the file was busy
		return err
	}
	if err := e.journal.append(entries...); err != nil {
		return err
	}
	for k, c := range changes {
		e.history.add(topicOf(c.Subject, c.rater), entries[k])
	}
	return nil
}

// write puts some changes in the file: all of them, or none.
func (e *Editor) write(changes ...Change) (err error) {
	b := newBatch(e.file, e.items)
	for k := 0; k < len(changes) && err == nil; k++ {
		err = b.add(changes[k])
	}
	isCurrent := false
	if err == nil && len(b.edits) > 0 {
		isCurrent, err = b.write(e.path, e.checkUnchanged)
	}
	for k := 0; k < len(b.edits) && err == nil; k++ {
		if t := e.file.answers[b.rows[k]].topic; b.edits[k].Line == 0 {
			e.added[t]++
		} else if b.edits[k].Remove {
			e.added[t]--
		}
	}
	if err == nil {
		e.seen = stampOf(e.path)
		e.writtenSize = e.seen.size
	} else {
		b.undo()
	}
	if err == nil && !isCurrent {
		e.trouble = grid.InFile(e.path, e.read())
	}
	return err
}

// held is what the file has about a topic, once all that waits is written.
func (e *Editor) held(t topic) []string {
	answers := e.file.held(t)
	for _, c := range e.waiting {
		if topicOf(c.Subject, c.rater) == t {
			answers, _ = c.appliedTo(answers)
		}
	}
	return answers
}

// Version changes whenever the answers may have.
func (e *Editor) Version() int { return e.version }

// Column names the one that takes the answers.
func (e *Editor) Column() string { return e.file.header[e.file.value()] }

// Layout returns one that reads the answers, or nil while the file has none of any rater.
func (e *Editor) Layout() *Layout {
	if !slices.ContainsFunc(e.file.answers, func(a answer) bool { return a.value != "" }) {
		return nil
	}
	return new(e.file.layout)
}

// Answers returns the rater's about a subject, in the file's order.
func (e *Editor) Answers(about Subject) []string { return e.held(topicOf(about, e.rater)) }

// Blind is [Editor.Answers], but for a repeated subject that was corrected it returns the answers before that.
func (e *Editor) Blind(about Subject) []string {
	t := topicOf(about, e.rater)
	return e.history.blind(t, e.held(t))
}

// Subjects lists what the rater has answered, in the file's order.
func (e *Editor) Subjects() (own []Subject) {
	rater := topicOf(Subject{}, e.rater).rater
	for _, a := range e.file.answers {
		if a.value != "" && a.rater == rater {
			own = append(own, a.Subject)
		}
	}
	own = append(own, seq.Map(e.waiting, func(c Change) Subject { return c.Subject })...)
	_, own = seq.Index(own)
	return seq.Filter(own, func(about Subject) bool { return len(e.Answers(about)) > 0 })
}

// Waiting counts the changes that are only in the journal, since another program holds the file or is saving it.
func (e *Editor) Waiting() int { return len(e.waiting) }
