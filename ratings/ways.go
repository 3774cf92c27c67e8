package ratings

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"facefold/internal/filenames"
	"facefold/internal/seq"
)

// A way says how far a name may differ from an id. Every way allows for letter
// case, backslashes, Unicode normalisation, a missing extension and a number's leading zeros.
type way struct {
	stem      stemRule
	anyFolder bool // either may have leading folders that the other lacks
	words     string
}

type stemRule int

const (
	sameExtension stemRule = iota
	anyExtension
	anySpacing
	wholePart
	anyPrefix
)

// allWays runs from the strictest.
var allWays = []way{
	{sameExtension, false, "as they are spelled"},
	{sameExtension, true, "apart from leading folders"},
	{anyExtension, false, "apart from their extension"},
	{anyExtension, true, "apart from leading folders and their extension"},
	{anySpacing, true, "apart from blanks and punctuation"},
	{wholePart, true, "as a whole part of the name"},
	{anyPrefix, true, "apart from a common prefix"},
}

// A survey's headings may have more to them than a name, but share no prefix with other columns.
var strongWays, headerWays = allWays[:5], allWays[:6]

// isWeak tells whether unrelated text, such as a number, can fit by chance.
func (w way) isWeak() bool { return w.stem >= wholePart }

// itemIndex finds ids by their stems.
type itemIndex struct {
	spelled        []spelling
	byStem         map[string][]int
	parts          func() [][]string
	bySqueezedStem func() map[string][]int
	shared         string // the folders that all the ids start with
}

func newItemIndex(ids []string) *itemIndex {
	x := &itemIndex{spelled: seq.Map(ids, spell)}
	x.parts = sync.OnceValue(func() [][]string { return seq.Map(x.spelled, func(s spelling) []string { return parts(s.stem) }) })
	x.bySqueezedStem = sync.OnceValue(func() map[string][]int {
		return byKey(len(ids), func(item int) string { return squeezed(x.spelled[item].stem) })
	})
	x.byStem = byKey(len(ids), func(item int) string { return unpadded(x.spelled[item].stem) })
	for item, id := range x.spelled {
		if item == 0 {
			x.shared = id.folder
		}
		for !strings.HasPrefix(id.folder, x.shared) {
			x.shared, _ = path.Split(strings.TrimSuffix(x.shared, "/"))
		}
	}
	return x
}

func byKey(n int, key func(i int) string) map[string][]int {
	members := make(map[string][]int, n)
	for i := range n {
		members[key(i)] = append(members[key(i)], i)
	}
	return members
}

// alike returns the items that each name fits, whatever their folders.
func (x *itemIndex) alike(names []spelling, rule stemRule) [][]int {
	switch rule {
	case anySpacing:
		itemOf := x.bySqueezedStem()
		return seq.Map(names, func(name spelling) []int { return itemOf[squeezed(name.stem)] })
	case wholePart:
		found, nameParts := make([][]int, len(names)), seq.Map(names, func(s spelling) []string { return parts(s.stem) })
		nameOf := byKey(len(names), func(i int) string { return strings.Join(nameParts[i], " ") })
		itemOf := byKey(len(x.spelled), func(item int) string { return strings.Join(x.parts()[item], " ") })
		for item, parts := range x.parts() {
			runs(parts, func(run string) {
				for _, i := range nameOf[run] {
					found[i] = append(found[i], item)
				}
			})
		}
		for i, parts := range nameParts {
			runs(parts, func(run string) { found[i] = append(found[i], itemOf[run]...) })
		}
		return seq.Map(found, seq.Distinct)
	case anyPrefix:
		own, theirs := commonPrefix(names), commonPrefix(x.spelled)
		itemOf := byKey(len(x.spelled), func(item int) string { return unpadded(x.spelled[item].stem[len(theirs):]) })
		if !strings.HasSuffix(own, theirs) && !strings.HasSuffix(theirs, own) { // IMG_1 is not DSC_1
			itemOf = nil
		}
		return seq.Map(names, func(name spelling) []int { return itemOf[unpadded(name.stem[len(own):])] })
	}
	return seq.Map(names, func(name spelling) []int {
		return seq.Filter(x.byStem[unpadded(name.stem)], func(item int) bool {
			id := x.spelled[item]
			return name.extension == "" || id.stem == name.stem && (rule == anyExtension || id.extension == name.extension || id.extension == "")
		})
	})
}

// extraFolders returns the folders that a name has before its item's. It is not ok if the two contradict each other.
func (m *Matcher) extraFolders(name, id spelling, w way) (extra string, ok bool) {
	if extra, ok = leading(name.folder, id.folder); ok && (extra == "" || w.anyFolder || m.disk.isRoot(extra)) {
		return extra, true
	} else if _, ok = leading(id.folder, name.folder); ok || !w.anyFolder {
		return "", ok && w.anyFolder
	}
	// Paths from two computers agree only below the folder that holds all the items.
	extra, ok = leading(name.folder, strings.TrimPrefix(id.folder, m.index().shared))
	return extra, ok && (name.absolute || id.absolute)
}

// try matches distinct names in one way.
func (m *Matcher) try(names []string, w way) matching {
	found := matching{way: w, items: slices.Repeat([]int{-1}, len(names))}
	for i := 0; i < len(names) && w == allWays[0]; i++ {
		if item, ok := m.exact()[names[i]]; ok {
			found.items[i], found.fitting = item, found.fitting+1
		}
	}
	if found.fitting == len(names) || len(m.ids) == 0 {
		return found
	}
	x, spelled := m.index(), seq.Map(names, spell)
	extras, fits := make([]string, len(names)), x.alike(spelled, w.stem)
	for i, name := range spelled {
		if found.items[i] >= 0 {
			fits[i] = found.items[i : i+1]
		} else if m.numbered() && name.extension != "" { // 1.jpg need not be row 1
			fits[i] = nil
		}
		if fits[i] = m.closest(names[i], name, fits[i], w); len(fits[i]) > 0 {
			extras[i], _ = m.extraFolders(name, x.spelled[fits[i][0]], w)
		}
	}
	contradicts := m.contradictions(spelled, extras, fits)
	found.fitting = 0
	owners := map[int]int{}
	for i, items := range fits {
		if len(items) == 0 || contradicts[extras[i]] {
			continue
		}
		other, taken := owners[items[0]]
		switch found.fitting++; {
		case len(items) > 1:
			found.err = errAmbiguous(names[i], m.ids[items[0]], m.ids[items[1]])
			continue
		case taken && (w.isWeak() && spelled[i].stem != spelled[other].stem || areApart(extras[i], extras[other])):
			found.err = fmt.Errorf("the names %q and %q both fit the item %q: give the folder that holds both, or leave one out", names[other], names[i], m.ids[items[0]])
		}
		found.items[i], owners[items[0]] = items[0], i
	}
	return found
}

func areApart(a, b string) bool { return !strings.HasSuffix(a, b) && !strings.HasSuffix(b, a) }

// closest keeps the items whose folders fit, and of several those that are spelled most like the name.
func (m *Matcher) closest(raw string, name spelling, items []int, w way) []int {
	ids := m.index().spelled
	items = seq.Filter(items, func(item int) bool { _, ok := m.extraFolders(name, ids[item], w); return ok })
	if len(items) < 2 {
		return items
	}
	depth := func(item int) int { return min(len(ids[item].folder), len(name.folder)) }
	deepest := slices.Max(seq.Map(items, depth))
	items = seq.Filter(items, func(item int) bool { return depth(item) == deepest })
	items = seq.Prefer(items, func(item int) bool { return ids[item].stem == name.stem })
	items = seq.Prefer(items, func(item int) bool { return ids[item].extension == name.extension })
	if slices.ContainsFunc(items, func(item int) bool { return ids[item] != ids[items[0]] }) {
		return items
	}
	// They differ in letter case alone.
	return seq.Prefer(items, func(item int) bool { return strings.HasSuffix("/"+tidy(raw), "/"+tidy(m.ids[item])) })
}

// contradictions marks the leading folders that cannot be the items' own: those
// inside others that fit too, and any beside one that has the name of the items' folder.
func (m *Matcher) contradictions(names []spelling, extras []string, fits [][]int) map[string]bool {
	absolute, named := map[string]bool{}, false
	for i, extra := range extras {
		if len(fits[i]) > 0 {
			absolute[extra], named = names[i].absolute, named || m.disk.isNamedLikeRoot(extra)
		}
	}
	contradicts := map[string]bool{}
	for extra := range absolute {
		if extra == "" || m.disk.isNamedLikeRoot(extra) {
			continue
		}
		for outer := extra; outer != ""; {
			outer, _ = path.Split(strings.TrimSuffix(outer, "/"))
			_, fitsToo := absolute[outer]
			contradicts[extra] = contradicts[extra] || named || fitsToo && (outer != "" || !absolute[extra])
		}
	}
	return contradicts
}

// errAmbiguous is for a name that fits two items.
func errAmbiguous(name, first, second string) error {
	advice := "write it in full, with its folder and extension"
	if filenames.PhotoOf(first) == filenames.PhotoOf(second) {
		advice = "add the number of the face, such as " + faceNumber(first)
	}
	return fmt.Errorf("the name %q could be %q or %q: %s", name, first, second, advice)
}
