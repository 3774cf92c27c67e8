package study

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/ratings"
	"facefold/session"
)

// Rater is one person at this machine, who adds to a ratings file that may hold other ratings too.
type Rater struct {
	Name   string
	Layout ratings.Layout
}

// sharedFile is a ratings file that several processes may add to, and that people may edit.
type sharedFile struct {
	*Study
	editorLock sync.Mutex
	editor     *ratings.Editor
}

// OpenFor is [Open] for the smallest study: one block, of which every rater gets the same trials, each in a process
// of their own. It returns the rater as a visitor who has joined. Nobody else can join, and there are no norms.
func OpenFor(ctx context.Context, lib *library.Library, b Block, options Options, r Rater) (*Study, Visitor, error) {
	plan := NewPlan()
	b.Trait = cmp.Or(b.Trait, "rating")
	plan.Design, plan.Blocks, plan.Thanks = Same, []Block{b}, "Thank you."
	// A rater keeps their seat, however long they stay away.
	plan.AbandonMinutes = 1e9
	v := Visitor{Browser: rand.Text(), ID: strings.TrimSpace(r.Name)}
	s, err := newStudy(ctx, lib, plan, options)
	if err != nil {
		return nil, v, err
	}
	if s.shared, err = newSharedFile(s, r); err != nil {
		return nil, v, err
	}
	s.record.path = s.beside("." + fileNameOf(s.Column()) + ".study")
	running := hiddenBeside(s.record.path, "."+digest(keyOf(v.ID))[:8]+".running")
	if s.unlock, err = atomicfile.TryLock(running); err != nil {
		return nil, v, fmt.Errorf("%q seems to be rating in another window already: %w", v.ID, err)
	}
	if err := s.shared.enter(ctx, v); err != nil {
		s.unlock()
		return nil, v, err
	}
	return s, v, nil
}

func fileNameOf(column string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, column)
}

// Column names the column that takes the answers, in a study from [OpenFor].
func (s *Study) Column() string { return s.shared.editor.Column() }

func newSharedFile(s *Study, r Rater) (*sharedFile, error) {
	b := s.plan.Blocks[0]
	question := ratings.Question{Text: b.Question, Scale: b.Scale}
	if b.Pairs {
		question.Kind = ratings.PairAnswers
	} else if b.Choices != nil {
		question.Kind = ratings.ClassAnswers
	}
	editor, err := ratings.NewEditor(s.options.Ratings, r.Layout, question, r.Name, s.items.Matcher())
	if err != nil {
		return nil, err
	}
	return &sharedFile{Study: s, editor: editor}, editor.Refresh()
}

// enter enrols the rater if they are new. Trials that the file has and the record lacks count as done:
// an earlier release kept no record, and a run may have been killed between the two.
func (f *sharedFile) enter(ctx context.Context, v Visitor) error {
	own, all := f.editor.Trials()
	begun := seq.Map(all, func(about ratings.Subject) subject { return subject(about) })
	if err := f.load(ctx, begun, func() error { return f.enrol(v.ID, own) }); err != nil {
		return err
	}
	p := f.byKey[keyOf(v.ID)]
	for p.next < len(p.Trials) {
		value, isDone := f.earlierAnswer(p.Trials[p.next], own)
		if !isDone {
			break
		}
		if err := f.commit(event{ID: p.id, Time: now(), Answer: &Answer{Trial: p.next + 1, Value: value}}); err != nil {
			return err
		}
	}
	if p.next == len(p.Trials) {
		const format = "%q has done all %s of the study in %s: give the next person another name with LearnRequest.Rater"
		return fmt.Errorf(format, p.id, words.Count(p.next, "trial"), f.record.path)
	}
	if err := f.checkSaved(); err != nil {
		f.notify().List([]string{err.Error()}, "Some answers are missing:")
	}
	p.Browser = digest(v.Browser)
	f.byBrowser[p.Browser] = []*participant{p}
	return nil
}

// enrol runs while the record is locked, so that raters who start at once get different seats.
func (f *sharedFile) enrol(name string, done []ratings.Subject) error {
	_, err := os.Stat(f.options.Ratings)
	if err != nil && slices.ContainsFunc(f.people, func(p *participant) bool { return p.next > 0 }) {
		const format = "%s is gone, and %s says that its study has begun: put it back, or delete that too to start over"
		return fmt.Errorf(format, f.options.Ratings, f.record.path)
	}
	if f.byKey[keyOf(name)] != nil {
		return nil
	}
	e := event{ID: name, Time: now(), Joined: f.deal()}
	isDone := func(t trial) bool {
		_, isDone := f.earlierAnswer(t, done)
		return isDone
	}
	trials := e.Joined.Trials
	e.Joined.Trials = slices.Concat(seq.Filter(trials, isDone), slices.DeleteFunc(slices.Clone(trials), isDone))
	events := []event{e}
	for _, p := range slices.Backward(f.people) {
		events = slices.Concat(p.events, events)
	}
	if err := f.record.replace(f.head, events); err != nil {
		return err
	}
	f.apply(e)
	return nil
}

// earlierAnswer looks for a trial, on either sides, among those that the file has of this rater.
func (f *sharedFile) earlierAnswer(t trial, done []ratings.Subject) (value string, isDone bool) {
	about := f.itemsOf(t)
	at := slices.IndexFunc(done, func(other ratings.Subject) bool { return subject(other).unsided() == about.unsided() })
	if at < 0 {
		return "", false
	}
	// The file has the answer, perhaps edited. The record only counts the trial, and needs some option for that.
	given := f.editor.Answers(done[at])
	options := f.answerOptions[0]
	option := slices.IndexFunc(options, func(o session.Option) bool { return slices.Contains(given, o.Value) })
	return options[max(option, 0)].Value, true
}

func (f *sharedFile) itemsOf(t trial) subject { return subject(seq.At(f.itemOf, t.About[:])) }

// add returns once an answer is in the file, or in its journal while another program holds that.
func (f *sharedFile) add(a answered) error {
	f.editorLock.Lock()
	defer f.editorLock.Unlock()
	about := ratings.Subject(f.itemsOf(a.trial))
	if done, _ := f.editor.Trials(); slices.Contains(done, about) { // the record could not be written the last time
		return nil
	}
	when := &ratings.Trial{Number: a.Trial, At: a.time, ResponseMS: a.ResponseMS}
	return f.editor.Apply(ratings.Change{Subject: about, To: []string{a.Value}, Trial: when})
}

// refresh writes the answers that wait for another program.
func (f *sharedFile) refresh() {
	f.editorLock.Lock()
	defer f.editorLock.Unlock()
	f.report(writingTables, f.editor.Refresh())
}

// checkSaved reports confirmed answers that the file lacks.
func (f *sharedFile) checkSaved() error {
	f.refresh()
	if lacking := f.editor.Waiting() + f.editor.Dropped(); lacking > 0 {
		const format = "another program has kept %s out of %s: facefold rate offers, outside a study, to restore them"
		return fmt.Errorf(format, words.Count(lacking, "answer"), f.options.Ratings)
	}
	return nil
}
