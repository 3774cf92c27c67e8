package study

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/session"
)

// Options say where a study's answers go.
type Options struct {
	// Ratings is the path of the answers. The study's other files lie beside it, and are named after it.
	Ratings string
	// Seed draws the design.
	Seed uint64
}

// Study is a plan under way. It is safe for concurrent use.
type Study struct {
	plan          Plan
	options       Options
	answerOptions [][]session.Option // of each block
	lib           *library.Library
	items         *library.Collection
	isLeftOut     []bool // by item
	itemOf        []int  // by stimulus; -1 for one that is gone
	dealer        *dealer
	previews      previews
	record        record
	unlock        func()
	// One of these two is set: the study's own file of answers, or a ratings file that others edit too.
	own    *longFile
	shared *sharedFile

	// changing is shared by all who add to the files, and held alone to rewrite them.
	changing sync.RWMutex

	mu        sync.Mutex
	head      *head
	people    []*participant // in the order of joining
	byKey     map[string]*participant
	byBrowser map[string][]*participant // by the digest of its secret
	// version counts the changes, and erasures those that took someone out.
	version, erasures int
	norms             *Norms
	troubles          map[string]error // by what they keep from working
}

// Open begins a study, or resumes the one whose record lies beside the answers. It embeds the photos first.
func Open(ctx context.Context, lib *library.Library, plan Plan, options Options) (*Study, error) {
	if !strings.EqualFold(filepath.Ext(options.Ratings), ".csv") {
		return nil, fmt.Errorf("%s: a study writes its answers as CSV, so the name must end in .csv", options.Ratings)
	}
	s, err := newStudy(ctx, lib, plan, options)
	if err != nil {
		return nil, err
	}
	s.record.path = s.beside(".study")
	s.own = newLongFile(s)
	if s.unlock, err = atomicfile.TryLock(hiddenBeside(s.record.path, ".running")); err != nil {
		return nil, fmt.Errorf("%s: this study seems to be running already: %w", options.Ratings, err)
	}
	if err = s.own.checkUnused(); err == nil {
		err = s.load(ctx, nil, func() error { return nil })
	}
	if err == nil {
		err = s.writeTables()
	}
	if err != nil {
		s.unlock()
		return nil, err
	}
	return s, nil
}

func newStudy(ctx context.Context, lib *library.Library, plan Plan, options Options) (_ *Study, err error) {
	if err := cmp.Or(plan.Check(), atomicfile.CheckWritable(options.Ratings)); err != nil {
		return nil, err
	}
	s := &Study{
		plan: plan, options: options, lib: lib, answerOptions: seq.Map(plan.Blocks, Block.options),
		byKey: map[string]*participant{}, byBrowser: map[string][]*participant{}, troubles: map[string]error{},
	}
	if s.items, err = lib.Features(ctx); err != nil {
		return nil, err
	}
	s.isLeftOut = make([]bool, len(s.items.IDs))
	for _, name := range plan.LeaveOut {
		if item, err := s.items.Find(name); err == nil {
			s.isLeftOut[item] = true
		}
	}
	return s, nil
}

func (s *Study) notify() library.Notifier { return s.lib.Options().Notify }

// beside returns the path of the answers with another ending.
func (s *Study) beside(ending string) string {
	return strings.TrimSuffix(s.options.Ratings, filepath.Ext(s.options.Ratings)) + ending
}

func hiddenBeside(path, ending string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+ending)
}

// load reads the record, or draws a design while nobody has joined. For begun, see [Study.draw].
// finish runs before other processes may add to the record.
func (s *Study) load(ctx context.Context, begun []subject, finish func() error) error {
	unlock, err := atomicfile.Lock(ctx, s.record.path)
	if err != nil {
		return err
	}
	defer unlock()
	stored, events, err := s.record.read()
	if err != nil {
		return err
	}
	if len(events) > 0 {
		s.head, err = stored, s.checkProtocol(stored)
	} else {
		err = s.begin(ctx, stored, begun)
	}
	if err != nil {
		return err
	}
	if err := s.findStimuli(); err != nil {
		return err
	}
	for at, e := range events {
		if err := s.checkStored(s.byKey[keyOf(e.ID)], e); err != nil {
			return s.record.damaged(at, err)
		}
		s.apply(e)
	}
	return finish()
}

// begin draws the design. Of an earlier record it keeps the key, since the link may have been given out.
func (s *Study) begin(ctx context.Context, earlier *head, begun []subject) (err error) {
	s.head = &head{Version: recordVersion, Key: strings.ToLower(rand.Text()), Protocol: s.plan.Protocol}
	if earlier != nil {
		s.head.Key = earlier.Key
		if s.checkProtocol(earlier) == nil {
			s.head.Withdrawn = earlier.Withdrawn
		}
	}
	if s.head.Drawing, err = s.draw(ctx, begun); err != nil {
		return err
	}
	for _, b := range s.plan.Blocks {
		if possible := b.possibleTrials(len(s.head.Drawing.Stimuli)); possible < b.Trials {
			s.notify().Say("The photos give only %s, so each person gets those.", words.Count(possible, "trial"))
		}
	}
	return s.record.replace(s.head, nil)
}

// checkProtocol refuses a plan whose answers would not be comparable with those that are stored.
func (s *Study) checkProtocol(stored *head) error {
	then, now := settingsOf(stored.Protocol), settingsOf(s.plan.Protocol)
	names := seq.Distinct(slices.Concat(slices.Collect(maps.Keys(then)), slices.Collect(maps.Keys(now))))
	for _, name := range names {
		if then[name] != now[name] {
			const format = "the study began with %s %s, and now has %s: change that back, or start another study " +
				"with another file for the ratings%s"
			startOver := ""
			if s.own != nil { // a shared file may hold other ratings too
				startOver = fmt.Sprintf(". To start this one over, delete %s and %s", s.options.Ratings, s.record.path)
			}
			was, is := cmp.Or(then[name], "not set"), cmp.Or(now[name], "none")
			return fmt.Errorf(format, name, was, is, startOver)
		}
	}
	if !stored.Drawing.isSound(stored.Protocol) {
		return s.record.damaged(-1, errors.New("the design does not fit the plan"))
	}
	return nil
}

// settingsOf spells each setting of a protocol, under a name such as "block 2's scale".
func settingsOf(p Protocol) map[string]string {
	settings := map[string]string{}
	add := func(prefix string, part any) {
		var fields map[string]json.RawMessage
		text, _ := json.Marshal(part)
		_ = json.Unmarshal(text, &fields)
		for name, value := range fields {
			settings[prefix+name] = string(value)
		}
	}
	for at, b := range p.Blocks {
		add(fmt.Sprintf("block %d's ", at+1), b)
	}
	for at, a := range p.Asks {
		add(fmt.Sprintf("ask %d's ", at+1), a)
	}
	p.Blocks, p.Asks = nil, nil
	add("", p)
	return settings
}

// findStimuli ties the design to the photos as they are now. It refuses to go on without one, unless the plan says so.
func (s *Study) findStimuli() (err error) {
	d := s.head.Drawing
	if d.hasFaces() != (s.items.Boxes != nil && s.items.AreFaces()) {
		crop := encoder.CropNone
		if d.hasFaces() {
			crop = encoder.CropFace
		}
		return fmt.Errorf("the study in %s began with Settings.Crop %s: give that again", s.record.path, crop)
	}
	if s.itemOf, err = d.find(s.items); err != nil {
		return err
	}
	isOpen := make([]bool, len(d.Stimuli))
	var missing []string
	for place, item := range s.itemOf {
		id := d.Stimuli[place].ID
		isNamed := slices.Contains(s.plan.LeaveOut, id)
		switch {
		case item >= 0 && s.items.Rows[item] >= 0:
			s.isLeftOut[item] = s.isLeftOut[item] || isNamed
			isOpen[place] = !s.isLeftOut[item]
		case !isNamed:
			missing = append(missing, id)
		}
	}
	if missing != nil {
		return s.missingPhotos(missing)
	}
	if s.dealer = newDealer(d, s.plan.Protocol, isOpen); len(s.dealer.open) < 2 {
		return errors.New("leave_out leaves fewer than 2 photos")
	}
	if added := len(s.normedItems()) - len(s.dealer.open); added > 0 && s.plan.Design != Same {
		s.notify().Say("The stored design lacks %s, which get predicted norms.", words.Count(added, "photo"))
	}
	return s.checkLeaveOut()
}

func (s *Study) missingPhotos(ids []string) error {
	advice := "put them back, or list them in the plan's leave_out"
	if s.shared != nil {
		advice = "put them back, so that all raters get the same"
	}
	const format = "the study in %s has %s that cannot be found as before (%s): %s"
	return fmt.Errorf(format, s.record.path, words.Count(len(ids), "photo"), words.Some(ids), advice)
}

// checkLeaveOut refuses a name that is mistyped, since its photo would be shown.
func (s *Study) checkLeaveOut() error {
	for _, name := range s.plan.LeaveOut {
		_, err := s.items.Find(name)
		if err != nil && !slices.ContainsFunc(s.head.Drawing.Stimuli, func(one stimulus) bool { return one.ID == name }) {
			return fmt.Errorf("leave_out: %w", err)
		}
	}
	return nil
}

// normedItems lists those that get a norm.
func (s *Study) normedItems() []int {
	return seq.Filter(s.items.Usable(), func(item int) bool { return !s.isLeftOut[item] })
}

// apply takes in an event that is on disk. The caller holds the lock.
func (s *Study) apply(e event) {
	p := s.byKey[keyOf(e.ID)]
	if p == nil {
		p = &participant{}
		s.byKey[keyOf(e.ID)] = p
		s.people = append(s.people, p)
	}
	if e.Access != nil && e.Access.Browser != p.Browser {
		s.unbind(p)
		s.byBrowser[e.Access.Browser] = append(s.byBrowser[e.Access.Browser], p)
	}
	p.apply(e)
	s.version++
}

// unbind makes a participant's browser forget them.
func (s *Study) unbind(p *participant) {
	s.byBrowser[p.Browser] = seq.Filter(s.byBrowser[p.Browser], func(other *participant) bool { return other != p })
	if len(s.byBrowser[p.Browser]) == 0 {
		delete(s.byBrowser, p.Browser)
	}
}

// Plan returns the study's plan, which is read-only.
func (s *Study) Plan() Plan { return s.plan }

// Key returns the secret part of the participants' address. It is the same in each run.
func (s *Study) Key() string { return s.head.Key }

// Files returns the paths of the answers, the table of participants and the record.
func (s *Study) Files() (answers, participants, record string) {
	return s.options.Ratings, s.beside(".participants.csv"), s.record.path
}

// Run does the work that nobody waits for, until ctx ends: it prepares photos, mends files, and fits the norms.
func (s *Study) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { s.PreparePhotos(ctx) })
	if s.shared != nil {
		repeat(ctx, s.shared.refresh)
		return
	}
	work.Go(func() { repeat(ctx, func() { s.report(writingTables, s.writeTables()) }) })
	repeat(ctx, func() {
		if _, err := s.Norms(ctx); ctx.Err() == nil {
			s.report(fitting, err)
		}
	})
}

// repeat rests several times as long as the work took, so that the participants have most of the machine.
func repeat(ctx context.Context, work func()) {
	const rest, shortestRest = 5, time.Second
	for {
		start := time.Now()
		work()
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(shortestRest, rest*time.Since(start))):
		}
	}
}

// What can be in trouble.
const (
	saving          = "Answers cannot be saved"
	writingTables   = "The tables are behind the record"
	showing         = "A photo cannot be shown"
	fitting         = "The norms cannot be fitted"
	listingSuspects = "The table of participants may not mark all suspect raters"
)

// report notes a failure for the owner, and tells of it once. A nil error says that it is over.
func (s *Study) report(what string, err error) {
	s.mu.Lock()
	isNew := err != nil && s.troubles[what] == nil
	s.troubles[what] = err
	s.mu.Unlock()
	if isNew {
		s.notify().List([]string{err.Error()}, "%s:", what)
	}
}

// Close brings the files up to date. It comes after [Study.Run] and all other calls have returned.
func (s *Study) Close() error {
	defer s.unlock()
	if s.shared != nil {
		return s.shared.checkSaved()
	}
	// The table of participants says who is suspect, which only a fit of the last answers knows.
	const longestFit = 20 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), longestFit)
	defer cancel()
	_, err := s.Norms(ctx)
	s.report(listingSuspects, err)
	return s.writeTables()
}
