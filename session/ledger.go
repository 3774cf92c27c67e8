package session

import (
	"errors"
	"fmt"
	"slices"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo"
	"facefold/ratings"
)

// subject is the ids that an answer is about: a pair, or one id twice.
type subject [2]string

func single(id string) subject { return subject{id, id} }

// ledger is the ratings file by id, as its editor last saw it.
type ledger struct {
	path    string
	request request
	items   *library.Collection // grows, since the faces in a group photo are not known at the start
	matcher *ratings.Matcher
	places  map[string]int
	editor  *ratings.Editor

	version  int                  // the editor's, when the rest was taken from it
	trouble  error                // why the last look failed
	own      map[subject][]string // this rater's answers, in the file's order
	blind    map[subject][]string // the ratings of a repeated item before it was corrected
	subjects []subject            // the keys of own, in that order
	dropped  int
}

// openLedger refuses a rating off the scale, or new ratings would be on another.
func openLedger(r request, q Question, files []photo.File) (l *ledger, err error) {
	l = &ledger{request: r, path: r.Ratings[0], items: library.Unembedded(files)}
	l.items.Fingerprints = make([]string, len(files))
	l.matcher, l.places = l.items.Matcher(), seq.Places(l.items.IDs)
	if err := atomicfile.CheckWritable(l.path); err != nil {
		return nil, err
	}
	if l.editor, err = ratings.NewEditor(l.path, r.Layout, q.asked(), r.Rater, l.matcher); err != nil {
		return nil, err
	}
	l.editor.IsKnownToFit = r.isProject
	if r.Photos.Crop == encoder.CropFace {
		l.editor.WithFaces = l.withFaces
	}
	if l.refresh(); l.trouble != nil || q.Scale == nil {
		return l, l.trouble
	}
	scale := r.Settings.Scale
	for _, s := range l.subjects {
		for _, value := range numbers(l.own[s]) {
			if scale.Clamp(value) != value {
				const format = "%s: %s is rated %g, outside the scale %g,%g: give the scale with Settings.Scale MIN,MAX"
				return nil, fmt.Errorf(format, l.path, s[0], value, scale.Min, scale.Max)
			}
		}
	}
	return l, nil
}

// withFaces adds the ids that are new, and name a face in one of the photos.
func (l *ledger) withFaces(ids ...string) *ratings.Matcher {
	if more := l.items.WithFaces(ids...); len(more.IDs) > len(l.items.IDs) {
		for place := len(l.items.IDs); place < len(more.IDs); place++ {
			l.places[more.IDs[place]] = place
		}
		l.items, l.matcher = more, more.Matcher()
	}
	return l.matcher
}

// refresh takes in what others have done to the file, and tells whether they have done anything.
func (l *ledger) refresh() bool {
	l.trouble = l.editor.Refresh()
	if l.trouble != nil || l.version == l.editor.Version() {
		return false
	}
	l.own, l.blind, l.subjects = map[subject][]string{}, map[subject][]string{}, nil
	for _, about := range l.editor.Subjects() {
		l.take(about)
	}
	l.version, l.dropped = l.editor.Version(), l.editor.Dropped()
	return true
}

func (l *ledger) subjectAt(about ratings.Subject) subject {
	return subject{l.items.IDs[about[0]], l.items.IDs[about[1]]}
}

// take copies the answers about one subject from the editor.
func (l *ledger) take(about ratings.Subject) {
	s, answers := l.subjectAt(about), l.editor.Answers(about)
	if l.own[s] == nil && answers != nil {
		l.subjects = append(l.subjects, s)
	}
	l.own[s] = answers
	delete(l.blind, s)
	if blind := l.editor.Blind(about); len(blind) > len(answers) {
		l.blind[s] = blind
	}
	if len(answers) == 0 {
		delete(l.own, s)
		l.subjects = slices.DeleteFunc(l.subjects, func(other subject) bool { return other == s })
	}
}

// know notes the fingerprint that an item was seen with, and tells whether that agrees with any that is known.
func (l *ledger) know(id, fingerprint string) bool {
	l.withFaces(id)
	place := l.places[id]
	if !l.matcher.Know(place, fingerprint) {
		return false
	}
	l.items.Fingerprints[place] = fingerprint // for the matcher that a further face will need
	return true
}

// edit is a [Change] by ids.
type edit struct {
	about    subject
	from, to []string
}

// apply returns once the edits are on disk.
func (l *ledger) apply(edits ...edit) error {
	changes := seq.Map(edits, func(e edit) ratings.Change {
		l.withFaces(e.about[:]...)
		return ratings.Change{Subject: ratings.Subject{l.places[e.about[0]], l.places[e.about[1]]}, From: e.from, To: e.to}
	})
	err := l.editor.Apply(changes...)
	if isOnlyChange := l.editor.Version() == l.version+1; err == nil && isOnlyChange && l.dropped == 0 {
		for _, c := range changes {
			l.take(c.Subject)
		}
		l.version++
	}
	l.refresh()
	return err
}

// ErrUnsaved is wrapped by the error of a run that ends while the file lacks some of its confirmed answers.
var ErrUnsaved = errors.New("the same command offers to restore them")

// checkSaved is for the end of a run.
func (l *ledger) checkSaved() error {
	l.refresh()
	if waiting := l.editor.Waiting(); waiting > 0 {
		const format = "another program still holds %s, so it lacks the last %s: %w"
		return fmt.Errorf(format, l.path, words.Count(waiting, "answer"), ErrUnsaved)
	} else if l.dropped > 0 {
		return fmt.Errorf("%s was saved from elsewhere without %s: %w", l.path, words.Count(l.dropped, "answer"), ErrUnsaved)
	}
	return nil
}
