package ratings

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"facefold/internal/seq"
	"facefold/internal/words"
)

// Matcher finds the items that the names in a user's file refer to. It is not for concurrent use.
type Matcher struct {
	ids   []string
	disk  *disk // nil unless the items are photos on this machine
	exact func() map[string]int
	index func() *itemIndex
}

// NewMatcher returns a matcher for the items with these ids.
func NewMatcher(ids []string) *Matcher {
	return &Matcher{ids: ids, index: sync.OnceValue(func() *itemIndex { return newItemIndex(ids) }), exact: sync.OnceValue(func() map[string]int {
		items := make(map[string]int, len(ids))
		for item, id := range slices.Backward(ids) {
			items[id] = item
		}
		return items
	})}
}

// Match returns the item of each name, or -1 where there is none.
//
// It takes one way of matching for all the names: the strictest, unless a
// looser one is one to one and fits more than twice as many. It is an error
// if a name fits several items, if different photos' names fit one, or if none fits.
func (m *Matcher) Match(names []string) ([]int, error) {
	found, err := m.match("", References{Names: names})
	return found.items, err
}

// Item returns the item that has exactly this id.
func (m *Matcher) Item(id string) (item int, isKnown bool) {
	item, isKnown = m.exact()[id]
	return item, isKnown
}

// References are what some rows say of their items. All but Names may be nil, and have gaps.
type References struct {
	Names, Fingerprints []string
	Boxes               []image.Rectangle
	// Orientations has the Exif orientation that each box is for.
	Orientations []int
	// OneEach is set if an item has only one row. That of a deleted copy then does not pass to the copy that is left.
	OneEach bool
}

func (r References) at(rows []int) References {
	return References{
		Names:        seq.At(r.Names, rows),
		Fingerprints: seq.IfAny(r.Fingerprints, rows),
		Boxes:        seq.IfAny(r.Boxes, rows),
		Orientations: seq.IfAny(r.Orientations, rows),
		OneEach:      r.OneEach,
	}
}

// Follow is [Matcher.Match] for references, and it is no error if none fits.
func (m *Matcher) Follow(references References) ([]int, error) {
	found, err := m.match("", references)
	if errors.Is(err, errNoMatch) {
		return slices.Repeat([]int{-1}, len(references.Names)), nil
	}
	return found.items, err
}

var errNoMatch = errors.New("no name matches an item")

// matching is the outcome of one way.
type matching struct {
	way
	items   []int
	fitting int   // names that fit an item, or several
	err     error // why the way is not one to one
	// remarks say why a name that is spelled like an item is not taken for it.
	remarks map[int]string
}

// match is [Matcher.Match] for the rows of a file.
func (m *Matcher) match(file string, references References) (matching, error) {
	if references.Boxes != nil && m.disk != nil && m.disk.Boxes != nil {
		return m.matchFaces(file, references)
	}
	return m.matchNames(file, references)
}

func (m *Matcher) matchNames(file string, references References) (matching, error) {
	if items := m.matchUnchanged(references); items != nil {
		return matching{way: allWays[0], items: items, remarks: map[int]string{}}, nil
	}
	names := references.Names
	type record struct{ name, fingerprint string }
	records := seq.Map(names, func(name string) record { return record{name: name} })
	for i, fingerprint := range references.Fingerprints {
		records[i].fingerprint = strings.TrimSpace(fingerprint)
	}
	places, records := seq.Index(records)
	distinct, prints := seq.Map(records, func(r record) string { return r.name }), seq.Map(records, func(r record) string { return r.fingerprint })

	// The rows that rate wrote are spelled like ids, whatever the way of those that were there before.
	found := m.choose(distinct, allWays)
	if older := seq.Where(len(prints), func(i int) bool { return prints[i] == "" }); len(older) < len(prints) {
		if theirs := m.choose(seq.At(distinct, older), allWays); theirs.fitting > 0 && theirs.err == nil {
			found = m.withExact(distinct, older, theirs)
		}
	}
	found.remarks = map[int]string{}
	m.disk.dropOtherPhotos(file, m.ids, distinct, &found)
	rows := References{Names: distinct, Fingerprints: prints, OneEach: references.OneEach}
	m.disk.followFingerprints(m.ids, rows, &found)
	if found.err != nil {
		return found, found.err
	}
	for i, name := range distinct {
		if found.items[i] < 0 && !utf8.ValidString(name) && prints[i] == "" {
			return found, fmt.Errorf(`the name %q is in an older encoding: save the file as UTF-8 (in Excel, "CSV UTF-8")`, name)
		}
	}
	if len(names) > 0 && slices.Max(found.items) < 0 {
		return found, m.noneMatch(distinct, found.remarks)
	}
	remarks := map[int]string{}
	for i := 0; i < len(places) && len(found.remarks) > 0; i++ {
		remarks[i] = found.remarks[places[i]]
	}
	found.items, found.remarks = seq.At(found.items, places), remarks
	return found, nil
}

// matchUnchanged is the quick way for a result whose photos are all still there, under the same names.
// It returns nil for any other rows.
func (m *Matcher) matchUnchanged(rows References) []int {
	if m.disk == nil || rows.Fingerprints == nil {
		return nil
	}
	items := make([]int, len(rows.Names))
	for i, name := range rows.Names {
		item, isKnown := m.Item(name)
		if !isKnown || !mayBeSame(m.disk.Fingerprints[item], rows.Fingerprints[i]) || m.disk.Fingerprints[item] == "" {
			return nil
		}
		items[i] = item
	}
	return items
}

// withExact extends the matching of some of the names to the others, which fit as they are spelled or else in the same way.
func (m *Matcher) withExact(names []string, some []int, found matching) matching {
	items := m.try(names, found.way).items
	for i, item := range m.try(names, allWays[0]).items {
		if item >= 0 {
			items[i] = item
		}
	}
	for k, i := range some {
		items[i] = found.items[k]
	}
	found.items = items
	return found
}

// choose matches distinct names in the best of the ways.
func (m *Matcher) choose(names []string, ways []way) matching {
	best := m.try(names, ways[0])
	for _, w := range ways[1:] {
		if 2*best.fitting >= len(names) || w.isWeak() && best.fitting > 0 || m.numbered() {
			break
		}
		next := m.try(names, w)
		byChance := w.isWeak() && 4*next.fitting < min(len(names), len(m.ids))
		if next.fitting > 2*best.fitting && !byChance && (next.err == nil || best.fitting == 0) {
			best = next
		}
	}
	return best
}

func (m *Matcher) noneMatch(names []string, remarks map[int]string) error {
	for i, name := range names {
		if remarks[i] != "" {
			return fmt.Errorf("%w: %q %s", errNoMatch, name, remarks[i])
		}
	}
	advice := ""
	if m.numbered() {
		advice = "; the rows of features have no names, so give them with FeatureOptions.IDs FILE"
	}
	return fmt.Errorf("%w: the names are like %s, and the items like %s%s", errNoMatch,
		words.Some(names[:min(len(names), 3)]), words.Some(m.ids[:min(len(m.ids), 3)]), advice)
}

// numbered tells whether the ids are only the numbers of rows.
func (m *Matcher) numbered() bool {
	last := len(m.ids) - 1
	return last >= 0 && m.ids[0] == "0" && m.ids[last] == strconv.Itoa(last)
}
