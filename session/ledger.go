package session

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/photo"
	"facefold/table"
)

// subject is the ids that an answer is about: a pair, or one id twice.
type subject [2]string

func single(id string) subject { return subject{id, id} }

// change is a [table.Change] by id.
type change struct {
	subject
	from, to string
	first    bool
	trial    *table.Trial
}

func (c change) undone() change {
	c.from, c.to = c.to, c.from
	return c
}

// ledger is the ratings file, by id. The file is the truth: what is kept here is only
// the last look at it, by which the next look tells what an outside save has dropped.
type ledger struct {
	path    string
	request request
	items   *library.Collection // grows, since the faces in a group photo are not known at the start
	places  map[string]int
	editor  *table.Editor

	seen       fs.FileInfo // nil for a file that is absent
	generation int         // counts the file's versions
	trouble    error       // why the last look failed
	contents   table.Contents
	own        map[subject][]string // this rater's answers, in the file's order
	subjects   []subject            // the keys of own, in that order
	studied    []subject            // what any rater has answered in a study
	made       map[subject]change   // the last change in this run
	waiting    []change             // what is yet to be written
	lost       []change             // what would bring back the answers that have gone
}

// openLedger refuses a rating off the scale, or new ratings would be on another.
func openLedger(r request, q Question, files []photo.File) (l *ledger, err error) {
	l = &ledger{request: r, path: r.Ratings[0], items: library.Unembedded(files)}
	l.own, l.made = map[subject][]string{}, map[subject]change{}
	l.places = seq.Places(l.items.IDs)
	if err := atomicfile.CheckWritable(l.path); err != nil {
		return nil, err
	}
	if l.editor, err = table.NewEditor(l.path, r.Reading, q.kind(), r.Rater, l.items.Matcher()); err != nil {
		return nil, err
	}
	if l.look(); l.trouble != nil || q.Scale == nil {
		return l, l.trouble
	}
	for _, s := range l.subjects {
		for _, value := range numbers(l.own[s]) {
			if scale := r.Settings.Scale; scale.Clamp(value) != value {
				return nil, fmt.Errorf("%s: %s is rated %g, outside the scale %g,%g: give the scale with Settings.Scale MIN,MAX", l.path, s[0], value, scale.Min, scale.Max)
			}
		}
	}
	return l, nil
}

// addFaces adds the ids that are new, and name a face in one of the photos.
func (l *ledger) addFaces(ids ...string) {
	if !slices.ContainsFunc(ids, func(id string) bool { return filenames.PhotoOf(id) != id }) {
		return
	}
	if more := l.items.WithFaces(ids...); len(more.IDs) > len(l.items.IDs) {
		for place := len(l.items.IDs); place < len(more.IDs); place++ {
			l.places[more.IDs[place]] = place
		}
		l.items, l.editor.Items = more, more.Matcher()
	}
}

// refresh looks at the file if it has changed, and tells whether it had.
func (l *ledger) refresh() bool {
	l.flush()
	now, _ := os.Stat(l.path)
	same := now == nil && l.seen == nil || now != nil && l.seen != nil && os.SameFile(now, l.seen) && now.ModTime().Equal(l.seen.ModTime()) && now.Size() == l.seen.Size()
	if same && l.trouble == nil {
		return false
	}
	l.look()
	return !same || l.trouble == nil
}

func (l *ledger) look() {
	l.seen, _ = os.Stat(l.path) // the editor reports what is wrong
	if l.request.Photos.Crop == encoder.CropFace {
		l.addFaces(table.NamesIn(l.path)...)
	}
	contents, err := l.editor.Read()
	if l.trouble = err; err != nil {
		return
	}
	before, earlier := l.own, l.subjects
	l.contents, l.own, l.subjects, l.studied = contents, map[subject][]string{}, nil, nil
	l.generation++
	for _, a := range contents.Answers {
		s := subject{l.items.IDs[a.Item], l.items.IDs[a.Other]}
		if a.InStudy {
			l.studied = append(l.studied, s)
		}
		if a.Own && l.own[s] == nil {
			l.subjects = append(l.subjects, s)
		}
		if a.Own {
			l.own[s] = append(l.own[s], a.Value)
		}
	}
	_, l.studied = seq.Index(l.studied)
	l.expect(l.waiting)
	for _, s := range l.subjects {
		if len(without(l.own[s], before[s])) > 0 {
			before[s], earlier = l.reopen(s, before[s]), append(earlier, s)
		}
	}
	_, earlier = seq.Index(earlier)
	for _, s := range earlier {
		l.findLost(s, before[s])
	}
}

// reopen returns the answers about s as they were before any was lost, for findLost
// to judge anew: a spreadsheet empties a file before it fills it, and a look may come between.
func (l *ledger) reopen(s subject, before []string) []string {
	l.lost = slices.DeleteFunc(l.lost, func(c change) bool {
		if c.subject == s {
			before = append(without(before, []string{c.from}), c.to)
		}
		return c.subject == s
	})
	return before
}

// findLost takes another value for an edit, which stands, unless it is the one that a correction replaced.
func (l *ledger) findLost(s subject, before []string) {
	gone, come, last := without(before, l.own[s]), without(l.own[s], before), l.made[s]
	if last.from != "" && slices.Contains(gone, last.to) && slices.Contains(come, last.from) {
		l.lost = append(l.lost, last)
		gone, come = without(gone, []string{last.to}), without(come, []string{last.from})
	}
	for _, value := range gone[min(len(come), len(gone)):] {
		l.lost = append(l.lost, change{subject: s, to: value, trial: last.trial})
	}
}

// without takes each of some values out of a list once.
func without(list, values []string) []string {
	list = slices.Clone(list)
	for _, value := range values {
		if at := slices.IndexFunc(list, func(other string) bool { return strings.EqualFold(other, value) }); at >= 0 {
			list = slices.Delete(list, at, at+1)
		}
	}
	return list
}

// apply returns once the changes are on disk, or wait for the file to be closed.
func (l *ledger) apply(changes ...change) error {
	l.refresh()
	for _, c := range changes {
		l.addFaces(c.subject[:]...)
	}
	if err := l.write(changes); err != nil {
		return err
	}
	l.expect(changes)
	l.look()
	return nil
}

// expect counts changes as made.
func (l *ledger) expect(changes []change) {
	for _, c := range changes {
		if l.made[c.subject] = c; l.own[c.subject] == nil {
			l.subjects = append(l.subjects, c.subject)
		}
		if l.own[c.subject] = without(l.own[c.subject], []string{c.from}); c.to != "" {
			l.own[c.subject] = append(l.own[c.subject], c.to)
		}
	}
}

// restore brings back the answers that were lost, but no correction whose rating has changed again.
func (l *ledger) restore() error {
	l.refresh()
	lost := seq.Filter(l.lost, func(c change) bool { return c.from == "" || slices.Contains(l.own[c.subject], c.from) })
	if l.lost = nil; len(lost) == 0 {
		return nil
	}
	err := l.apply(lost...)
	if err != nil {
		l.lost = lost
	}
	return err
}
