package facefold

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/duplicates"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
)

// keepers joins the sets of duplicates to what people decided. It looks only where it is asked, since it reads photos.
type keepers struct {
	merits
	library  *library.Library
	finder   *duplicates.Finder
	verdicts []string
	files    map[int]photoFile // of the items that have been in a group
}

// merits are some items with their scores and ratings. They are read-only.
type merits struct {
	items  *library.Collection
	usable []int
	// scores has the best of each item, and ratings how far each lies above the mean. Either may be NaN.
	scores, ratings []float64
}

func newMerits(lib *library.Library, items *library.Collection, scored []Pick) (m merits, err error) {
	m = merits{items: items, usable: items.Usable(), scores: bestScores(len(items.IDs), scored)}
	if m.ratings, err = givenRatings(lib, items, scored); err != nil {
		return m, err
	}
	given := seq.Filter(m.ratings, func(rating float64) bool { return !math.IsNaN(rating) })
	floats.AddConst(-min(stat.Mean(given, nil), lowestFavourite(scored)), m.ratings)
	return m, nil
}

func newKeepers(ctx context.Context, lib *library.Library, m merits, verdicts []string, seed uint64) (*keepers, error) {
	finder, err := lib.Duplicates(ctx, seed)
	return &keepers{merits: m, library: lib, finder: finder, verdicts: verdicts, files: map[int]photoFile{}}, err
}

// rivals are the groups around some items, and what decides among those of their members that count.
type rivals struct {
	groups    [][]int // of rows
	standings map[int]duplicates.Standing
	// aliases are the items that are only another name of one that counts, and isLinked holds those that have any.
	aliases  []int
	isLinked map[int]bool
}

// rivalsAround takes items that have features.
func (k *keepers) rivalsAround(ctx context.Context, items []int, counts func(item int) bool) (r rivals, err error) {
	if r.groups, err = k.finder.Groups(ctx, seq.At(k.items.Rows, items)); err != nil {
		return r, err
	}
	counted := func(rows []int) []int { return seq.Filter(seq.At(k.usable, rows), counts) }
	r.groups = seq.Filter(r.groups, func(rows []int) bool { return len(counted(rows)) > 1 })
	if err := k.readFiles(ctx, counted(slices.Concat(r.groups...))); err != nil {
		return r, err
	}
	r.standings, r.isLinked = map[int]duplicates.Standing{}, map[int]bool{}
	for _, rows := range r.groups {
		group := counted(rows)
		byStars := !slices.ContainsFunc(group, func(item int) bool { return !math.IsNaN(k.ratings[item]) })
		for _, names := range k.byFile(group) {
			r.standings[k.items.Rows[names[0]]] = k.standingOf(names, byStars)
			r.isLinked[names[0]] = len(names) > 1
			r.aliases = append(r.aliases, names[1:]...)
		}
	}
	return r, nil
}

// allSets returns the sets of the whole collection.
func (k *keepers) allSets(ctx context.Context) (sets [][]Duplicate, err error) {
	r, err := k.rivalsAround(ctx, k.usable, func(int) bool { return true })
	if err != nil {
		return nil, err
	}
	found, err := k.finder.Sets(ctx, r.groups, r.standings)
	for _, set := range found {
		sets = append(sets, seq.Map(set, func(m duplicates.Member) Duplicate {
			return k.duplicateOf(m, r.standings[m.Row].Rejected, r.isLinked[k.usable[m.Row]])
		}))
	}
	return sets, err
}

// outdoneAround holds the items around some others that have a better duplicate among those that count,
// unless a person picked them.
func (k *keepers) outdoneAround(ctx context.Context, items []int, counts func(item int) bool) (map[int]bool, error) {
	r, err := k.rivalsAround(ctx, items, counts)
	if err != nil {
		return nil, err
	}
	rows, err := k.finder.Outdone(ctx, r.groups, r.standings)
	isOutdone := seq.Set(r.aliases)
	for _, item := range seq.At(k.usable, rows) {
		isOutdone[item] = k.verdicts[item] != project.Keep
	}
	return isOutdone, err
}

// standingOf joins what was decided under each name of one file. Stars serve where a group has no other ratings.
func (k *keepers) standingOf(names []int, byStars bool) duplicates.Standing {
	file := k.files[names[0]]
	s := duplicates.Standing{Rating: math.NaN(), Score: math.NaN(), Name: k.items.IDs[names[0]], IsRaw: file.isRaw}
	s.Worth = file.worth(len(names))
	for _, item := range names {
		stars := k.files[item].stars
		rating := k.ratings[item]
		if byStars && stars > 0 {
			rating = float64(stars)
		}
		s.Picked = s.Picked || k.verdicts[item] == project.Keep
		s.Rejected = s.Rejected || k.verdicts[item] == project.Reject || stars == photo.Rejected
		s.Rating = higher(s.Rating, rating)
		s.Score = higher(s.Score, k.scores[item])
	}
	s.Rejected = s.Rejected && !s.Picked
	return s
}

// duplicateOf also keeps a copy that is more than its pixels, unless a person rejected it.
func (k *keepers) duplicateOf(m duplicates.Member, isRejected, isLinked bool) Duplicate {
	d := Duplicate{Item: k.usable[m.Row], Kind: kindOf(m), Keep: m.Keep, Why: m.Why}
	d.Likeness = duplicates.Rounded(m.Likeness)
	if d.Keep || isRejected {
		return d
	}
	kept := k.usable[m.Against]
	if reason := k.files[d.Item].reasonToKeep(k.files[kept], isLinked, k.verdicts[kept] == project.Keep); reason != "" {
		d.Keep = true
		d.Why += "; kept since " + reason
	}
	return d
}
