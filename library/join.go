package library

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/ratings"
)

// join follows the batches of the first input, and adds the views of the others.
func join(inputs []part) batches {
	return func(yield func(*Collection, error) bool) {
		var others []*follower
		for _, other := range inputs[1:] {
			next, stop := iter.Pull2(other.batches)
			defer stop()
			others = append(others, &follower{path: other.path, leader: inputs[0].path, next: next, waiting: map[string]place{}})
		}
		joined := seq.Convert(inputs[0].batches, func(first *Collection) (*Collection, error) {
			columns := [][]place{first.places()}
			for _, other := range others {
				found, err := other.take(first.IDs)
				if err != nil {
					return nil, err
				}
				columns = append(columns, found)
			}
			return sideBySide(columns), nil
		})
		for batch, err := range joined {
			if !yield(batch, err) || err != nil {
				return
			}
		}
		for _, other := range others {
			if err := other.checkSpent(); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// follower reads an input only as far as it must to find the items that the first one lists.
type follower struct {
	path, leader string
	next         func() (*Collection, error, bool)
	waiting      map[string]place // read, and not yet taken
}

// readMore tells whether there was another batch.
func (f *follower) readMore() (bool, error) {
	batch, err, more := f.next()
	if !more || err != nil {
		return false, err
	}
	for _, item := range batch.places() {
		if f.waiting[item.id()].in != nil {
			return false, fmt.Errorf("%s: the id %q appears twice: give each row its own id", f.path, item.id())
		}
		f.waiting[item.id()] = item
	}
	return true, nil
}

func (f *follower) take(ids []string) ([]place, error) {
	found := make([]place, len(ids))
	var unmatched []string
	for i, id := range ids {
		for more := true; more && f.waiting[id].in == nil; {
			var err error
			if more, err = f.readMore(); err != nil {
				return nil, err
			}
		}
		if found[i] = f.waiting[id]; found[i].in == nil {
			unmatched = append(unmatched, id)
		}
		delete(f.waiting, id)
	}
	if unmatched == nil {
		return found, nil
	}
	// All is read by now, and names may differ as those of ratings may: by folder, extension or case.
	rest := slices.Sorted(maps.Keys(f.waiting))
	rows, err := ratings.NewMatcher(rest).Match(unmatched)
	for i := range found {
		if found[i].in != nil {
			continue
		}
		if err != nil || rows[0] < 0 || f.waiting[rest[rows[0]]].in == nil {
			return nil, missingItem(ids[i], f.leader, f.path)
		}
		found[i] = f.waiting[rest[rows[0]]]
		delete(f.waiting, rest[rows[0]])
		rows = rows[1:]
	}
	return found, nil
}

func (f *follower) checkSpent() error {
	if _, err := f.readMore(); err != nil || len(f.waiting) == 0 {
		return err
	}
	return missingItem(slices.Min(slices.Collect(maps.Keys(f.waiting))), f.path, f.leader)
}

func missingItem(id, has, lacks string) error {
	const format = "%s has an item %q, and %s has none: inputs must name the same items, or only different ones " +
		"(FeatureOptions.IDs names rows that have no ids)"
	return fmt.Errorf(format, has, id, lacks)
}

// sideBySide makes one collection from the same items in each input. An item
// has features only if it has them in every input.
func sideBySide(inputs [][]place) *Collection {
	count := len(inputs[0])
	joined := &Collection{IDs: inputs[0][0].in.IDs, Rows: make([]int, count), Notes: make([]string, count)}
	usable := make([][]place, len(inputs))
	for item := range count {
		joined.Rows[item] = len(usable[0])
		for _, places := range inputs {
			at := places[item]
			joined.Notes[item] = cmp.Or(joined.Notes[item], at.in.Notes[at.item])
			joined.addPhotoOf(at, item)
			if at.row() < 0 {
				joined.Rows[item] = -1
			}
		}
		for i := 0; i < len(inputs) && joined.Rows[item] >= 0; i++ {
			usable[i] = append(usable[i], inputs[i][item])
		}
	}
	for _, items := range usable {
		if len(items) > 0 {
			joined.addViews(items[0].in.Source, gatherViews(items))
		}
	}
	return joined
}

// addViews keeps the names distinct: a second "pooled" becomes "pooled 2".
func (c *Collection) addViews(source Source, views []matrix.View) {
	for v, view := range views {
		described := source.Views[v]
		for n := 2; slices.ContainsFunc(c.Views, func(other matrix.View) bool { return other.Name == view.Name }); n++ {
			view.Name = fmt.Sprintf("%s %d", described.Name, n)
		}
		described.Name = view.Name
		c.Views, c.Source.Views = append(c.Views, view), append(c.Source.Views, described)
	}
}
