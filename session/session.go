// Package session is the rating loop: it deals the photos most worth rating,
// saves each answer, and refits in the background. It knows nothing of HTTP.
package session

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"facefold"
	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
	"facefold/score"
)

// Session is one person's rating of one collection, in any number of tabs. It is safe for concurrent use.
type Session struct {
	Question
	// Files are the photos, in random order.
	Files []photo.File
	// Path is that of the ratings file, and Column names the one that takes the answers.
	Path, Column string

	request request
	faces   bool // the items are faces, which are known only once their photo is embedded
	source  source
	fit     func(context.Context, lesson) (*Ranking, error)
	changed chan struct{} // wakes the learner

	mu           sync.Mutex
	ledger       *ledger
	items        []Item // in the order of the files
	byID         map[string]int
	tabs         map[string]*tab
	steps        int                   // the changes that were made
	answeredAt   map[subject]int       // the number of steps then
	passed       map[subject]bool      // the pairs that were skipped
	withheld     map[string]bool       // by ID
	batches      []*library.Collection // embedded, and not yet handed to the learner
	embedded     int                   // items
	whole        *library.Collection   // nil until all are embedded
	ranking      *Ranking
	fitted       int   // the version of the file that the learner saw last
	trouble      error // why it failed
	embedTrouble error
}

// Item is a photo, or the face in Box.
type Item struct {
	ID, Path string
	Box      image.Rectangle
	// Answers are the rater's. The second is a blind repeat.
	Answers []string
	skipped bool
	awayAt  time.Time // when it could not be shown
}

var errNoPhoto = errors.New("there is no such photo")

// request is a library's options, and how to learn from its ratings.
type request struct {
	library.Options
	facefold.LearnRequest
	// isProject is set if the ratings are those of the library's project.
	isProject bool
}

// Open returns a session for a library of photos and one ratings file, which need not exist. If the request
// names none, it is the project's. The photos can be rated at once; [Session.Run] makes it learn.
func Open(lib *library.Library, learning facefold.LearnRequest, q Question) (*Session, error) {
	r := request{Options: lib.Options(), LearnRequest: learning}
	r.Settings.Scale = nil
	if q.Scale != nil {
		r.Settings.Scale = &score.Range{Min: q.Scale[0].Value, Max: q.Scale[len(q.Scale)-1].Value}
	}
	if projects := lib.Projects(); r.Ratings == nil && len(projects) == 1 {
		r.Ratings = []string{project.Ratings.In(projects[0].Folder)}
		r.isProject = true
		r.Notify.Say("Using the ratings of the project %s.", projects[0].Folder)
	}
	if err := errors.Join(r.Check(r.Options), q.Check()); err != nil {
		return nil, err
	} else if len(lib.Paths()) != 1 || len(r.Ratings) != 1 {
		return nil, errors.New("rating takes one folder of photos and one ratings file")
	}
	files, err := lib.Files()
	if err != nil {
		return nil, err
	} else if q.Pairs && len(files) < 2 && r.Photos.Crop != encoder.CropFace {
		return nil, errors.New("pairs need at least two photos")
	}
	return newSession(r, q, slices.Clone(files), librarySource{lib})
}

func newSession(r request, q Question, files []photo.File, from source) (*Session, error) {
	ledger, err := openLedger(r, q, files)
	if err != nil {
		return nil, err
	}
	rand.New(rand.NewPCG(r.Settings.Seed, 0)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	s := &Session{
		Question:   q,
		Files:      files,
		Path:       ledger.path,
		Column:     ledger.editor.Column(),
		request:    r,
		faces:      r.Photos.Crop == encoder.CropFace,
		source:     from,
		fit:        (&learner{request: r, question: q, files: files}).fit,
		changed:    make(chan struct{}, 1),
		ledger:     ledger,
		byID:       map[string]int{},
		tabs:       map[string]*tab{},
		answeredAt: map[subject]int{},
		passed:     map[subject]bool{},
		ranking:    &Ranking{},
	}
	for i := 0; i < len(files) && !s.faces; i++ {
		s.itemNamed(files[i].ID, files[i].Path, image.Rectangle{})
	}
	return s, nil
}

// itemNamed returns the item with this id, adding it if it is new.
func (s *Session) itemNamed(id, path string, box image.Rectangle) *Item {
	if _, known := s.byID[id]; !known {
		s.byID[id] = len(s.items)
		s.items = append(s.items, Item{ID: id, Path: path, Box: box})
	}
	return &s.items[s.byID[id]]
}

// refresh takes in what others have done to the file.
func (s *Session) refresh() {
	if s.ledger.refresh() {
		s.wakeLearner()
	}
}

// Item returns the item of that number.
func (s *Session) Item(number int) (Item, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if number < 0 || number >= len(s.items) {
		return Item{}, errNoPhoto
	}
	item := s.items[number]
	item.Answers = slices.Clone(s.ledger.own[single(item.ID)])
	return item, nil
}

// Number returns that of the item with an id, if there is one.
func (s *Session) Number(id string) (int, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number, isKnown := s.byID[id]
	return number, isKnown
}

// Seen is [Session.Number] for an item whose picture had this fingerprint when the rater saw it. Its answers are
// stored with that, so that they follow the picture even if its file has been renamed or replaced meanwhile.
func (s *Session) Seen(id, fingerprint string) (int, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number, isKnown := s.byID[id]
	return number, isKnown && s.ledger.know(id, fingerprint)
}

// Status is how far a session has come.
type Status struct {
	Given int
	// Version changes whenever the answers may have.
	Version int
	// Embedded is set once every photo is.
	Embedded bool
	// Lost counts the answers of any rater that an outside save has dropped. See [Session.Settle].
	Lost int
	// Waiting counts the changes that wait for another program to close the file, or to finish saving it.
	Waiting     int
	Consistency *Consistency // nil until there are enough repeats
	Ranking     *Ranking
	// Fitting is set while the ranking is behind the file.
	Fitting bool
	// FileTrouble is why the file cannot be read. The others are why the last fit and the embedding failed.
	FileTrouble, FitTrouble, EmbedTrouble error
}

// Status also notes that the tab is still open.
func (s *Session) Status(name string) Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tab(name)
	s.refresh()
	all, repeats := s.tally()
	given := len(all)
	for _, blind := range s.ledger.blind {
		given -= len(blind) - 1
	}
	status := Status{
		Given:        given,
		Version:      s.ledger.version,
		Embedded:     s.whole != nil,
		Lost:         s.ledger.dropped,
		Waiting:      s.ledger.editor.Waiting(),
		Ranking:      s.ranking,
		Fitting:      s.fitted != s.ledger.version || s.whole != nil && !s.ranking.Complete && s.trouble == nil,
		FileTrouble:  s.ledger.trouble,
		FitTrouble:   s.trouble,
		EmbedTrouble: s.embedTrouble,
	}
	if s.Scale != nil {
		status.Consistency = consistency(all, repeats)
	}
	return status
}

// Fresh waits for the ranking of the file as it is now.
func (s *Session) Fresh(ctx context.Context) (*Ranking, error) {
	for {
		status := s.Status("")
		if status.Waiting > 0 {
			return nil, fmt.Errorf("%s lacks the last answers: %w", s.ledger.path, atomicfile.ErrInUse)
		}
		if !status.Fitting || status.FileTrouble != nil || status.Ranking.Version == 0 && status.FitTrouble == nil {
			return status.Ranking, errors.Join(status.FileTrouble, status.FitTrouble)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Learn returns a dataset of the caller's own, from all the photos and the file as it is now.
func (s *Session) Learn(ctx context.Context) (*facefold.Dataset, error) {
	s.mu.Lock()
	s.refresh()
	whole, given := s.whole, s.lesson(s.whole)
	s.mu.Unlock()
	if whole == nil {
		return nil, errors.New("the photos are still being embedded: try again once all are")
	}
	own := &learner{request: s.request, question: s.Question, files: s.Files}
	own.request.Notify = nil
	if err := own.use(ctx, whole); err != nil {
		return nil, err
	}
	_, _, err := own.refit(ctx, given.layout)
	return own.data, err
}
