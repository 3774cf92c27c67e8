package web

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"math"
	"slices"
	"sync"

	"facefold"
	"facefold/photo"
)

// Setup is what a session is about, and what it relies on.
type Setup struct {
	Title string
	Scale Scale
	// Files are the photos, in random order.
	Files []photo.File
	// Faces says that the items are faces, which are known only once their photo is embedded.
	Faces bool
	// Given holds this rater's earlier ratings of each item, by id.
	Given map[string][]float64
	// Save makes values this rater's ratings of the item, and returns once they are on disk.
	Save func(id string, values []float64) error
	// Embed yields the features of the files, a few at a time.
	Embed func(context.Context, []photo.File) iter.Seq2[*facefold.Collection, error]
	// Learn fits the saved ratings, and suggests no item whose id is in avoid.
	// It gets the same collection until more photos have been embedded.
	Learn func(ctx context.Context, items *facefold.Collection, avoid map[string]bool) (*Lesson, error)
}

// Lesson is what the model made of the ratings at one moment.
type Lesson struct {
	// Next holds the ids of the items to rate, the most useful first.
	Next []string
	// Accuracy says in plain words how good the scores are, or why there are none yet.
	Accuracy string
	Curve    []CurvePoint
	// Estimates has an entry for each item of the collection, or is nil.
	Estimates []Estimate
	// WriteTable writes the estimates as CSV.
	WriteTable func(io.Writer) error
}

// Estimate is an item's score and its interval; NaN stands for none.
type Estimate struct {
	Score, Low, High float64
	Note             string
}

// Session is one person's rating of one collection, in any number of tabs.
type Session struct {
	setup    Setup
	changed  chan struct{} // wakes the learner
	decoding chan struct{} // a place for each photo being decoded for the page

	mu       sync.Mutex
	items    []item // in the order of the files
	byID     map[string]int
	tabs     map[string]*tab
	turns    int                    // ratings given in this run
	batches  []*facefold.Collection // embedded, and not yet handed to the learner
	embedded int                    // files
	finished bool                   // no more will be embedded
	ranking  *ranking
	trouble  string
}

// item is a photo, or a face in one.
type item struct {
	id, path string
	box      image.Rectangle
	ratings  []float64 // the second is a blind repeat
	ratedAt  int       // the session's turn, or 0 for an earlier run
	skipped  bool
}

// NewSession returns a session that can be rated at once. [Session.Run] makes it learn.
func NewSession(setup Setup) *Session {
	s := &Session{
		setup: setup, changed: make(chan struct{}, 1), decoding: make(chan struct{}, photosAtOnce),
		byID: map[string]int{}, tabs: map[string]*tab{}, ranking: &ranking{Lesson: &Lesson{}},
	}
	if !setup.Faces {
		for _, file := range setup.Files {
			s.itemNamed(file.ID, file.Path, image.Rectangle{})
		}
	}
	return s
}

// itemNamed returns the item with this id, adding it if it is new.
func (s *Session) itemNamed(id, path string, box image.Rectangle) *item {
	if _, known := s.byID[id]; !known {
		s.byID[id] = len(s.items)
		s.items = append(s.items, item{id: id, path: path, box: box, ratings: s.setup.Given[id]})
	}
	return &s.items[s.byID[id]]
}

func (s *Session) item(number int) (*item, error) {
	if number < 0 || number >= len(s.items) {
		return nil, errors.New("there is no such photo")
	}
	return &s.items[number], nil
}

// rating is the mean of the item's ratings, or NaN.
func (it *item) rating() float64 {
	if len(it.ratings) == 0 {
		return math.NaN()
	}
	sum := 0.0
	for _, value := range it.ratings {
		sum += value
	}
	return sum / float64(len(it.ratings))
}

// rate replaces the item's ratings from the card's turn on, so a call that is repeated does no harm.
func (s *Session) rate(asked request) (any, error) {
	it, err := s.item(asked.Item)
	if err != nil {
		return nil, err
	}
	ratings := slices.Clone(it.ratings[:min(max(asked.Turn, 0), len(it.ratings))])
	if asked.Value != nil {
		at := slices.IndexFunc(s.setup.Scale, func(level Level) bool { return level.Label() == formatRating(*asked.Value) })
		if at < 0 {
			return nil, fmt.Errorf("%g is not on the scale", *asked.Value)
		}
		ratings = append(ratings, s.setup.Scale[at].Value)
	}
	if err := s.setup.Save(it.id, ratings); err != nil {
		return nil, err
	}
	s.turns++
	it.ratings, it.ratedAt = ratings, s.turns
	s.wakeLearner()
	return struct{}{}, nil
}

func (s *Session) skip(asked request) (any, error) {
	it, err := s.item(asked.Item)
	if err == nil {
		it.skipped = true
	}
	return struct{}{}, err
}
