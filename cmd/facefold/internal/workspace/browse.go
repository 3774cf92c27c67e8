package workspace

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"facefold"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/photo"
	"facefold/score"
)

// Listing is the photos of a query, in an order that stays as it is. [Workspace.Photos] gives a part of them.
type Listing struct {
	Number  int64  `json:"number"`
	Total   int    `json:"total"`
	Command string `json:"command"`
	// Sort is the order that it has, which may not be the one asked for.
	Sort string `json:"sort"`
	// Scores is the version of the scores that there were.
	Scores string `json:"scores"`
	// Rejected counts the photos that it leaves out since a person rejected them.
	Rejected int `json:"rejected"`
	// Unscored counts those that it leaves out since it goes by scores, and they have none.
	Unscored int `json:"unscored"`
	// Places has that of each photo that was asked about, or -1.
	Places []int `json:"places"`
}

// List answers a query, and says where in the answer some photos are, so that a page can keep its place.
// The photos of the earlier listing with that number, if there is one, keep their order among themselves.
func (w *Workspace) List(ctx context.Context, q Query, anchors []Key, earlier int64) (Listing, error) {
	return with(w, func(e *edition) (l Listing, err error) {
		keys, err := e.list(ctx, q, &l)
		if err != nil {
			return l, err
		}
		if order, isKept := w.listings.Get(earlier); isKept {
			keepOrder(keys, order)
		}
		l.Number, l.Total = w.numbers.Add(1), len(keys)
		w.listings.Add(l.Number, keys)
		l.Places = e.placesOf(anchors, keys)
		return l, nil
	})
}

// keepOrder leaves each new photo at its place, and puts the others into the remaining ones as they were.
func keepOrder(keys, order []Key) {
	placeOf := seq.Places(keys)
	var stayers []Key
	isFree := make([]bool, len(keys))
	for _, k := range order {
		if place, stays := placeOf[k]; stays {
			stayers, isFree[place] = append(stayers, k), true
		}
	}
	for place := range keys {
		if isFree[place] {
			keys[place], stayers = stayers[0], stayers[1:]
		}
	}
}

func (e *edition) list(ctx context.Context, q Query, l *Listing) ([]Key, error) {
	// A folder that is known has its dates by then. A new one shows by name first.
	const patience = 200 * time.Millisecond
	select {
	case <-e.isIndexed:
	case <-time.After(patience):
		if len(q.Where) == 0 && q.Search+q.Named == "" && q.Like == nil && q.Top == 0 {
			return seq.Map(e.files, func(file photo.File) Key { return Key{ID: file.ID} }), nil
		}
	}
	scores := e.scoring()
	r, err := e.selection(q, scores)
	if err != nil {
		return nil, err
	}
	selection, err := facefold.Select(ctx, e.quiet(), r)
	if errors.Is(err, library.ErrNoItemHas) { // an album has been emptied, or a person renamed
		return nil, nil
	} else if err != nil {
		e.progress.clear()
		return nil, err
	}
	l.Command, l.Sort, l.Rejected = e.command(r), r.Sort, selection.Rejected
	if scores != nil {
		l.Scores = scores.version
	}
	if r.Scores != nil {
		l.Unscored = seq.Count(scores.column.Estimates, func(e score.Estimate) bool { return math.IsNaN(e.Score) })
	}
	return seq.Map(selection.Picks, func(p facefold.Pick) Key {
		return Key{ID: p.ID, Fingerprint: selection.Items.Fingerprints[p.Item]}
	}), nil
}

func (e *edition) placesOf(anchors, keys []Key) []int {
	places := slices.Repeat([]int{-1}, len(anchors))
	anchorOf := map[string]int{}
	for anchor, k := range anchors {
		if _, id, err := e.find(k); err == nil {
			anchorOf[id] = anchor
		}
	}
	for place := 0; place < len(keys) && len(anchorOf) > 0; place++ {
		if anchor, isAsked := anchorOf[keys[place].ID]; isAsked {
			places[anchor] = place
			delete(anchorOf, keys[place].ID)
		}
	}
	return places
}

// Photo is what is known now of one photo, or with faces for items of one face.
type Photo struct {
	Key    Key
	IsGone bool
	score.Estimate
	// Rank is 0 unless the scores are only a ranking.
	Rank int
	// Answers are the rater's.
	Answers []string
	// Facts has the photo's values of some columns, by their names.
	Facts map[string][]string
}

// Page is some photos, and the column of scores that they have, which may be nil.
type Page struct {
	Photos []Photo
	Column *facefold.ScoreColumn
}

// ErrOutdated is returned for a listing that has given way to newer ones.
var ErrOutdated = errors.New("that list of photos is outdated")

// Keys returns those of up to count photos of a listing.
func (w *Workspace) Keys(listing int64, from, count int) ([]Key, error) {
	keys, isKept := w.listings.Get(listing)
	if !isKept {
		return nil, ErrOutdated
	}
	keys = keys[min(max(from, 0), len(keys)):]
	return keys[:min(max(count, 0), len(keys))], nil
}

// Photos describes some photos.
func (w *Workspace) Photos(ctx context.Context, keys []Key) (Page, error) {
	return with(w, func(e *edition) (page Page, err error) {
		columns, err := e.columns(ctx, "taken", "person", "album", "pick")
		if err != nil {
			return page, err
		}
		scores := e.scoring()
		if scores != nil {
			page.Column = &scores.column
		}
		page.Photos = seq.Map(keys, func(k Key) Photo { return e.describe(k, scores, columns) })
		return page, nil
	})
}

func (e *edition) describe(k Key, scores *scoring, columns []library.Column) Photo {
	file, id, err := e.find(k)
	p := Photo{Key: k, IsGone: err != nil, Facts: map[string][]string{}}
	if p.IsGone {
		return p
	}
	if _, isItem := e.session.Number(id); !isItem { // a face stands for its photo
		id = e.files[file].ID
	}
	p.Key = Key{ID: id, Fingerprint: k.Fingerprint}
	p.Estimate, p.Rank = scores.estimateOf(p.Key)
	if number, isItem := e.session.Number(id); isItem {
		item, _ := e.session.Item(number) // the session gave the number
		p.Answers, p.Key.Box = item.Answers, item.Box
	}
	for _, column := range columns {
		p.Facts[column.Name] = column.Texts(file)
	}
	return p
}

// columns returns none before the photos have been read.
func (e *edition) columns(ctx context.Context, names ...string) (columns []library.Column, err error) {
	if e.index.Load() == nil {
		return nil, nil
	}
	for _, name := range names {
		column, err := e.library.Column(ctx, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// Facet is a value of a column, and the number of photos that have it.
type Facet struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

// Facets returns the values that a view can be filtered by, by the name of their column.
// Those of the column score are its classes.
func (w *Workspace) Facets(ctx context.Context) (map[string][]Facet, error) {
	return with(w, func(e *edition) (map[string][]Facet, error) {
		columns, err := e.columns(ctx, "person", "album", "folder", "event", "pick")
		if err != nil {
			return nil, err
		}
		facets := map[string][]Facet{}
		for _, column := range columns {
			facets[column.Name] = facetsOf(column)
		}
		if scores := e.scoring(); scores.hasClasses() {
			classes := seq.Map(scores.column.Estimates, func(e score.Estimate) string { return e.Class })
			facets["score"] = facetsOf(library.LabelColumn(classes))
		}
		return facets, nil
	})
}

func facetsOf(column library.Column) []Facet {
	return seq.Map(column.Groups(seq.UpTo(column.Len())), func(g library.Group) Facet {
		return Facet{Value: g.Value, Count: len(g.Members)}
	})
}
