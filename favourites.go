package facefold

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// favouriteStars is the fewest stars that make a photo a favourite.
const favouriteStars = 4

var errOnlyFavourites = errors.New("the stars mark only favourites, so there are no ratings to check against: " +
	"also give 1 to 3 stars to some photos that you like less")

// noticeFavourites decides whether the ratings are stars that mark only favourites, and says so if they are.
// Stars of 4 against those of 5 would teach little, so they are then learned against the unstarred photos.
func (d *Dataset) noticeFavourites(tables []table.Source) error {
	// A stray low star or reject is no sample of the photos that a person likes less.
	const fewest, strayOneIn = 3, 10
	var paths []string
	for _, source := range tables {
		folder, areStars := source.(stars)
		if !areStars {
			return nil
		}
		paths = append(paths, folder.unstarred...)
	}
	given := d.columns[0].Ratings
	favourites := len(seq.Filter(given.Values, func(stars float64) bool { return stars >= favouriteStars }))
	strays := len(given.Values) - favourites
	if favourites < fewest || strayOneIn*strays > len(given.Values) || len(paths) == 0 {
		return nil
	}
	items, err := d.Items.Matcher().Follow(ratings.References{Names: paths, OneEach: true})
	if err != nil {
		return err
	}
	isItem := func(item int) bool { return item >= 0 }
	unstarred := seq.Filter(seq.At(d.Items.Rows, seq.Filter(items, isItem)), isItem)
	isStarred := seq.Set(given.Items)
	unstarred = slices.DeleteFunc(seq.Distinct(unstarred), func(row int) bool { return isStarred[row] })
	if len(unstarred) < favourites {
		return nil
	}
	d.favourites = &score.Favourites{Ratings: given, Least: favouriteStars, Unrated: unstarred}
	const format = "The stars mark favourites, with few or none below 4, so learning the %s against the %s."
	d.notify.Say(format, words.Count(favourites, "favourite"), words.Count(len(unstarred), "unstarred photo"))
	if d.settings.Axes != nil {
		d.notify.Say("Not using the description, which goes with ratings on a scale.")
		d.settings.Axes = nil
	}
	return nil
}

// lowestFavourite returns the lowest rating of the items that score above all the unrated ones, as favourites do.
// No unrated item may count for more than that. It is infinite if there are none.
func lowestFavourite(scored []Pick) float64 {
	highestUnrated := math.NaN()
	for _, pick := range scored {
		if !pick.isRated && cmp.Less(highestUnrated, pick.Score) {
			highestUnrated = pick.Score
		}
	}
	lowest := math.Inf(1)
	for _, pick := range scored {
		if pick.isRated && pick.Score > highestUnrated {
			lowest = min(lowest, pick.rating)
		}
	}
	return lowest
}
