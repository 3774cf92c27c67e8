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
	items    *library.Collection
	usable   []int
	finder   *duplicates.Finder
	verdicts []string
	// scores has the best of each item, and ratings how far each lies above the mean. Either may be NaN.
	scores, ratings []float64
	files           map[int]photoFile // of the items that have been in a group
}

func newKeepers(
	ctx context.Context, lib *library.Library, items *library.Collection, scored []Pick, verdicts []string, seed uint64,
) (k *keepers, err error) {
	k = &keepers{items: items, usable: items.Usable(), verdicts: verdicts, files: map[int]photoFile{}}
	k.scores = bestScores(len(items.IDs), scored)
	if k.ratings, err = givenRatings(lib, items, scored); err != nil {
		return nil, err
	}
	given := seq.Filter(k.ratings, func(rating float64) bool { return !math.IsNaN(rating) })
	floats.AddConst(-min(stat.Mean(given, nil), lowestFavourite(scored)), k.ratings)
	k.finder, err = lib.Duplicates(ctx, seed)
	return k, err
}

// setsAround returns the sets that some items with features are in, as far as their members count.
// It also lists the items that are only another name of one that counts.
func (k *keepers) setsAround(
	ctx context.Context, items []int, counts func(item int) bool,
) (sets [][]Duplicate, aliases []int, err error) {
	groups, err := k.finder.Groups(ctx, seq.At(k.items.Rows, items))
	if err != nil {
		return nil, nil, err
	}
	members := seq.Filter(seq.At(k.usable, slices.Concat(groups...)), counts)
	if err := k.readFiles(ctx, members); err != nil {
		return nil, nil, err
	}
	standings := map[int]duplicates.Standing{}
	isLinked := map[int]bool{}
	for _, rows := range groups {
		group := seq.Filter(seq.At(k.usable, rows), counts)
		byStars := !slices.ContainsFunc(group, func(item int) bool { return !math.IsNaN(k.ratings[item]) })
		for _, names := range k.byFile(group) {
			standings[k.items.Rows[names[0]]] = k.standingOf(names, byStars)
			isLinked[names[0]] = len(names) > 1
			aliases = append(aliases, names[1:]...)
		}
	}
	found, err := k.finder.Sets(ctx, groups, standings)
	for _, set := range found {
		sets = append(sets, seq.Map(set, func(m duplicates.Member) Duplicate {
			return k.duplicateOf(m, standings[m.Row].Rejected, isLinked[k.usable[m.Row]])
		}))
	}
	return sets, aliases, err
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
