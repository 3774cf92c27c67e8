package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"facefold"
	"facefold/internal/seq"
	"facefold/library/project"
	"facefold/photo"
)

// Burst is one set of duplicates, and where it stands among all.
type Burst struct {
	// IsReady is false until the sets have been found.
	IsReady bool `json:"isReady"`
	Total   int  `json:"total"`
	// Open counts the sets in which some photo has no pick, and NextOpen is the place of the next such one, or -1.
	Open     int     `json:"open"`
	NextOpen int     `json:"nextOpen"`
	Place    int     `json:"place"`
	Frames   []Frame `json:"frames"`
}

// Frame is a [facefold.Duplicate] by its key.
type Frame struct {
	Key  Key    `json:"key"`
	Name string `json:"name"`
	Kind string `json:"kind"`
	Why  string `json:"why"`
	// IsProposed is set for the best of a set, and for a copy that is more than its pixels.
	IsProposed bool   `json:"isProposed"`
	Pick       string `json:"pick"`
}

// findBursts waits for the embedding, since it would only do that a second time.
func (e *edition) findBursts() outcome[*facefold.Duplicates] {
	status := e.session.Status("")
	if !status.Embedded {
		return outcome[*facefold.Duplicates]{err: status.EmbedTrouble}
	}
	version := fmt.Sprint("of ", e.library.DecisionsVersion(project.Picks), e.scoresVersion(status.Ranking))
	return e.bursts.want(e, version, func(ctx context.Context) (*facefold.Duplicates, error) {
		r := facefold.DuplicatesRequest{Seed: e.request.Learn.Settings.Seed}
		if scores := e.scoring(); scores != nil && !scores.hasClasses() {
			r.Scores = scores
		}
		found, err := facefold.FindDuplicates(ctx, e.quiet(), r)
		if err == nil {
			e.session.Withhold(spareCopies(found))
		}
		return found, err
	})
}

// spareCopies are not asked about. A rater cannot see that a photo is a copy, and their rating would put it
// before its original.
func spareCopies(found *facefold.Duplicates) (ids []string) {
	for _, d := range slices.Concat(found.Sets...) {
		if d.Kind == facefold.Copy && !d.Keep {
			ids = append(ids, found.Items.IDs[d.Item])
		}
	}
	return ids
}

// Burst returns the set that a photo is in. Without one, it returns that at a place, or for -1 the first open one.
func (w *Workspace) Burst(ctx context.Context, holding *Key, place int) (Burst, error) {
	return with(w, func(e *edition) (Burst, error) {
		found := e.findBursts()
		if found.result == nil || len(found.result.Sets) == 0 {
			return Burst{IsReady: found.result != nil}, found.err
		}
		picks, err := e.library.Column(ctx, "pick")
		if err != nil {
			return Burst{}, err
		}
		sets := found.result.Sets
		isUndecided := func(d facefold.Duplicate) bool { return !picks.Has(d.Item) }
		open := seq.Where(len(sets), func(set int) bool { return slices.ContainsFunc(sets[set], isUndecided) })
		b := Burst{IsReady: true, Total: len(sets), Open: len(open), Place: e.placeAmong(sets, holding, place)}
		if b.Place < 0 {
			b.Place = max(nextAfter(-1, open), 0)
		}
		b.NextOpen = nextAfter(b.Place, open)
		for rank, d := range sets[b.Place] {
			b.Frames = append(b.Frames, Frame{
				Key:        keyIn(found.result.Items, d.Item),
				Name:       found.result.Items.IDs[d.Item],
				Kind:       d.Kind,
				Why:        d.Why,
				IsProposed: d.Keep && (rank == 0 || d.Kind == facefold.Copy),
				Pick:       cmp.Or(picks.Texts(d.Item)...),
			})
		}
		// The order of the names stays as it is when a pick changes which is best.
		slices.SortFunc(b.Frames, func(x, y Frame) int { return cmp.Compare(x.Name, y.Name) })
		return b, nil
	})
}

func (e *edition) placeAmong(sets [][]facefold.Duplicate, holding *Key, otherwise int) int {
	if holding != nil {
		file, _, err := e.find(*holding)
		isHeld := func(d facefold.Duplicate) bool { return err == nil && d.Item == file }
		holds := func(set []facefold.Duplicate) bool { return slices.ContainsFunc(set, isHeld) }
		if at := slices.IndexFunc(sets, holds); at >= 0 {
			return at
		}
	}
	return min(otherwise, len(sets)-1)
}

// nextAfter goes round to the first of some ascending places. It returns -1 if there is no other.
func nextAfter(place int, places []int) int {
	at, _ := slices.BinarySearch(places, place+1)
	if len(places) == 0 || places[at%len(places)] == place {
		return -1
	}
	return places[at%len(places)]
}

// CloseUps returns the largest faces of a photo, from left to right.
func (w *Workspace) CloseUps(ctx context.Context, k Key) ([]Key, error) {
	const most = 6
	return with(w, func(e *edition) (faces []Key, err error) {
		file, _, err := e.find(k)
		if err != nil {
			return nil, err
		}
		one := e.faces.Only([]photo.File{e.files[file]})
		defer one.Close()
		items, err := one.Features(ctx)
		if isFaceless(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		faces = seq.Tabulate(min(len(items.IDs), most), func(face int) Key { return keyIn(items, face) })
		slices.SortFunc(faces, func(a, b Key) int { return a.Box.Min.X - b.Box.Min.X })
		return faces, nil
	})
}
