// Package session is the rating loop: it deals the photos most worth rating,
// saves each rating, and refits in the background. It knows nothing of HTTP.
package session

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/encoder"
	"facefold/photo"
	"facefold/score"
)

// Session is one person's rating of one collection, in any number of tabs. It is safe for concurrent use.
type Session struct {
	Scale Scale
	// Files are the photos, in random order.
	Files []photo.File

	faces   bool                 // the items are faces, which are known only once their photo is embedded
	given   map[string][]float64 // this rater's earlier ratings, by id
	save    func(id string, values []float64) error
	embed   func(context.Context, []photo.File) iter.Seq2[*facefold.Collection, error]
	fit     func(ctx context.Context, pool *facefold.Collection, avoid map[string]bool) (*Ranking, error)
	changed chan struct{} // wakes the learner

	mu       sync.Mutex
	items    []Item // in the order of the files
	byID     map[string]int
	tabs     map[string]*tab
	turns    int                    // ratings given in this run
	batches  []*facefold.Collection // embedded, and not yet handed to the learner
	embedded int                    // files
	finished bool                   // no more will be embedded
	ranking  *Ranking
	trouble  error
}

// Item is a photo, or the face in Box.
type Item struct {
	ID, Path string
	Box      image.Rectangle
	ratings  []float64 // the second is a blind repeat
	ratedAt  int       // the session's turn, or 0 for an earlier run
	skipped  bool
}

// Rating is the mean of the item's ratings, or NaN.
func (it Item) Rating() float64 { return stat.Mean(it.ratings, nil) }

// Open returns a session for the request's folder of photos and its ratings
// file, which need not exist. It can be rated at once; [Session.Run] makes it learn.
func Open(ctx context.Context, r facefold.Request, scale Scale) (*Session, error) {
	r.Settings.Scale = &score.Range{Min: scale[0].Value, Max: scale[len(scale)-1].Value}
	if err := r.Check(); err != nil {
		return nil, err
	} else if len(r.Inputs) != 1 || len(r.Ratings) != 1 {
		return nil, errors.New("rating takes one folder of photos and one ratings file")
	}
	files, err := r.FindPhotos(ctx, r.Inputs[0])
	if err != nil {
		return nil, err
	}
	ledger, given, err := openLedger(r, files)
	if err != nil {
		return nil, err
	}
	rand.New(rand.NewPCG(r.Settings.Seed, 0)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	s := newSession(scale, files, given, r.Photos.Crop == encoder.CropFace)
	s.save, s.fit = ledger.save, (&learner{request: r, files: files, ledger: ledger}).fit
	s.embed = func(ctx context.Context, files []photo.File) iter.Seq2[*facefold.Collection, error] {
		const batch = 4 // small, so that the first faces can be rated soon
		return facefold.Embed(ctx, files, r.Options, batch)
	}
	return s, nil
}

func newSession(scale Scale, files []photo.File, given map[string][]float64, faces bool) *Session {
	s := &Session{
		Scale: scale, Files: files, given: given, faces: faces,
		changed: make(chan struct{}, 1), byID: map[string]int{}, tabs: map[string]*tab{}, ranking: &Ranking{},
	}
	for i := 0; i < len(files) && !faces; i++ {
		s.itemNamed(files[i].ID, files[i].Path, image.Rectangle{})
	}
	return s
}

// itemNamed returns the item with this id, adding it if it is new.
func (s *Session) itemNamed(id, path string, box image.Rectangle) *Item {
	if _, known := s.byID[id]; !known {
		s.byID[id] = len(s.items)
		s.items = append(s.items, Item{ID: id, Path: path, Box: box, ratings: s.given[id]})
	}
	return &s.items[s.byID[id]]
}

// withItem calls use with the session locked.
func (s *Session) withItem(number int, use func(*Item) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if number < 0 || number >= len(s.items) {
		return errors.New("there is no such photo")
	}
	return use(&s.items[number])
}

// Item returns the item of that number.
func (s *Session) Item(number int) (item Item, err error) {
	err = s.withItem(number, func(it *Item) error { item = *it; return nil })
	return item, err
}

// Skip keeps an item from being dealt again in this run.
func (s *Session) Skip(number int) error {
	return s.withItem(number, func(it *Item) error { it.skipped = true; return nil })
}

// Rate replaces the item's ratings from the card's turn on, so a repeated call
// does no harm; nil removes them. It returns once that is on disk.
func (s *Session) Rate(card Card, value *float64) error {
	return s.withItem(card.Item, func(it *Item) error {
		ratings := slices.Clone(it.ratings[:min(max(card.Turn, 0), len(it.ratings))])
		if value != nil {
			at := slices.IndexFunc(s.Scale, func(level Level) bool { return level.Label() == Level{Value: *value}.Label() })
			if at < 0 {
				return fmt.Errorf("%g is not on the scale", *value)
			}
			ratings = append(ratings, s.Scale[at].Value)
		}
		if err := s.save(it.ID, ratings); err != nil {
			return err
		}
		s.turns++
		it.ratings, it.ratedAt = ratings, s.turns
		s.wakeLearner()
		return nil
	})
}

// Status is how far a session has come.
type Status struct {
	Given, Embedded int
	Consistency     *Consistency // nil until there are enough repeats
	Ranking         *Ranking
	// Trouble is why the last fit failed, if it did.
	Trouble error
}

// Status also notes that the tab is still open.
func (s *Session) Status(name string) Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tab(name)
	given, repeats := s.tally()
	return Status{given, s.embedded, s.consistency(repeats), s.ranking, s.trouble}
}

// Pinned returns the ranking that the tab got last, or the newest if renew is set,
// so that a refit neither repeats nor hides a photo as a gallery scrolls.
func (s *Session) Pinned(name string, renew bool) *Ranking {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tab(name)
	if renew || t.ranking == nil {
		t.ranking = s.ranking
	}
	return t.ranking
}
