package session

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/table"
)

// On Windows a file that is open in a spreadsheet cannot be replaced. Changes then wait, in order, until it is closed.

// ErrUnsaved is wrapped by the error of a run that ended while answers were waiting.
var ErrUnsaved = errors.New("was still open in another program")

// write puts changes in the file, or in the queue.
func (l *ledger) write(changes []change) error {
	if len(l.waiting) == 0 {
		err := l.editor.Apply(seq.Map(changes, l.inTable)...)
		if err == nil || !errors.Is(err, atomicfile.ErrInUse) && !atomicfile.InUse(l.path) {
			return err
		}
	}
	l.waiting = append(l.waiting, changes...)
	return nil
}

func (l *ledger) inTable(c change) table.Change {
	return table.Change{Item: l.places[c.subject[0]], Other: l.places[c.subject[1]], From: c.from, To: c.to, First: c.first, Trial: c.trial}
}

// flush writes what waits, as far as it can. A change to an answer that has since been edited in the file gives way.
func (l *ledger) flush() {
	for len(l.waiting) > 0 && !atomicfile.InUse(l.path) {
		if err := l.editor.Apply(l.inTable(l.waiting[0])); err != nil && !errors.Is(err, table.ErrChanged) {
			return
		}
		l.waiting = l.waiting[1:]
	}
}

// rescue puts the answers that still wait in a new file beside the ratings.
func (s *Session) rescue() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.ledger
	var answers []change
	l.flush()
	for _, c := range l.waiting {
		if at := slices.IndexFunc(answers, func(a change) bool { return a.subject == c.subject && a.to == c.from }); at >= 0 {
			answers = slices.Delete(answers, at, at+1)
		}
		if c.from = ""; c.to != "" {
			answers = append(answers, c)
		}
	}
	if len(answers) == 0 {
		return nil
	}
	path := filenames.Stem(l.path) + time.Now().Format("-2006-01-02-150405") + filepath.Ext(l.path)
	editor, err := table.NewEditor(path, table.RatingOptions{}, s.kind(), l.request.Rater, l.items.Matcher())
	if err == nil {
		err = editor.Apply(seq.Map(answers, l.inTable)...)
	}
	if err != nil {
		return fmt.Errorf("%s %w, and its last answers are lost: %w", l.path, ErrUnsaved, err)
	}
	return fmt.Errorf("%s %w, so its last answers are in %s: give both files as ratings", l.path, ErrUnsaved, path)
}
