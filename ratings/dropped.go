package ratings

import (
	"os"
	"slices"

	"facefold/internal/grid"
	"facefold/internal/seq"
)

// Dropped counts the subjects about which the file has lost a confirmed answer of any rater, in this run or an
// earlier one. A spreadsheet does that if it was open while somebody rated.
func (e *Editor) Dropped() int { return len(e.dropped()) }

func (e *Editor) dropped() (changes []Change) {
	for _, t := range e.history.topics {
		// The answers to another question would not belong beside the new ones.
		c, isDropped := e.history.dropped(t, e.held(t))
		if isDropped && e.history.last(t).checkQuestion(e.question) == nil {
			changes = append(changes, c)
		}
	}
	return changes
}

// Restore puts the dropped answers back in the file.
func (e *Editor) Restore() error {
	e.awaitQuiet()
	return e.locked(func() error {
		changes := e.dropped()
		e.version++
		if len(changes) == 0 {
			return nil
		}
		return grid.InFile(e.path, e.write(changes...))
	})
}

// Dismiss lets the dropped answers go, so that no run offers them again.
func (e *Editor) Dismiss() error {
	return e.locked(func() error {
		changes := seq.Map(e.dropped(), Change.Undone)
		entries := seq.Map(changes, func(c Change) entry {
			held := e.held(topicOf(c.Subject, c.rater))
			confirmed, _ := c.Undone().appliedTo(held)
			return e.entryFor(c, confirmed, held)
		})
		if len(changes) == 0 {
			return nil
		}
		return e.confirm(changes, entries)
	})
}

// CountDropped is [Editor.Dropped] over all the columns that a file's journal knows. What cannot be read has none.
func CountDropped(path string, items func() *Matcher) (count int) {
	j := journal{path: JournalOf(path)}
	if _, err := os.Stat(j.path); err != nil || j.read() != nil {
		return 0
	}
	_, columns := seq.Group(seq.Map(j.entries, func(e entry) string { return e.Column }))
	for _, places := range columns {
		last := j.entries[slices.Max(places)]
		q := Question{Kind: ClassAnswers}
		if len(last.IDs) > 1 {
			q.Kind = PairAnswers
		} else if last.Scale != nil {
			q.Kind = ScoreAnswers
		}
		e, err := NewEditor(path, Layout{Values: []string{last.Column}}, q, "", items())
		if err == nil {
			e.journal = j
			err = e.read()
		}
		if err == nil {
			count += e.Dropped()
		}
	}
	return count
}
