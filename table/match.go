package table

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

// Matcher finds the items that the names in a user's file refer to.
type Matcher struct {
	ids []string
}

// NewMatcher returns a matcher for the items with these ids.
func NewMatcher(ids []string) *Matcher { return &Matcher{ids: ids} }

// Match returns the item of each name, or -1 where there is none.
//
// A name may differ from the id by its leading folders, backslashes, letter
// case, Unicode normalisation, a missing extension or a number's leading zeros;
// the closest spelling wins. It is an error if a name fits several items equally
// well, if the names of different files fit one item, or if no name fits any.
func (m *Matcher) Match(names []string) ([]int, error) {
	rows, _, err := m.match(names)
	return rows, err
}

// match also tells whether the names fit only because none of them is spelled like an id.
func (m *Matcher) match(names []string) (rows []int, moved bool, err error) {
	found := make(map[string]int, min(len(names), len(m.ids)))
	var distinct []string
	for _, name := range names {
		if _, seen := found[name]; !seen {
			found[name], distinct = -1, append(distinct, name)
		}
	}
	for row, id := range m.ids {
		if found[id] < 0 {
			found[id] = row
		}
	}
	if moved, err = m.matchLoosely(distinct, found); err != nil {
		return nil, false, err
	}
	rows, matched := make([]int, len(names)), len(names) == 0
	for i, name := range names {
		if rows[i] = found[name]; rows[i] < 0 && !utf8.ValidString(name) {
			return nil, false, fmt.Errorf(`the name %q is in an older encoding: save the file as UTF-8 (in Excel, "CSV UTF-8")`, name)
		}
		matched = matched || rows[i] >= 0
	}
	if !matched {
		return nil, false, m.noneMatch(distinct)
	}
	return rows, moved, nil
}

func (m *Matcher) noneMatch(names []string) error {
	advice := ""
	if m.numbered() {
		advice = "; the rows of features have no names, so give them with FeatureOptions.IDs FILE"
	}
	return fmt.Errorf("no name matches an item: the names are like %s, and the items like %s%s",
		quoted(names[:min(len(names), 3)]), quoted(m.ids[:min(len(m.ids), 3)]), advice)
}

// numbered tells whether the ids are only the numbers of rows.
func (m *Matcher) numbered() bool {
	last := len(m.ids) - 1
	return last >= 0 && m.ids[0] == "0" && m.ids[last] == strconv.Itoa(last)
}

// spelling is a way to reduce ids and names before they are compared.
type spelling struct {
	id, name  func(string) string
	anyFolder bool // both may lie in folders that the other does not mention
}

func tidy(name string) string {
	return strings.TrimLeft(path.Clean(norm.NFC.String(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))), "/")
}

func folded(name string) string {
	return strings.ToLower(strings.ReplaceAll(tidy(name), "\u00a0", " "))
}

func stem(name string) string {
	name = folded(name)
	return strings.TrimSuffix(name, sheet.PhotoExtension(name))
}

// unpadded undoes what a spreadsheet or a data frame does to a name that is a number.
func unpadded(name string) string {
	folder, base := path.Split(name)
	if number := strings.TrimSuffix(base, ".0"); sheet.IsDigits(number) {
		return folder + "0" + strings.TrimLeft(number, "0")
	}
	return name
}

// matchLoosely fills in the names that are not spelled exactly like an id.
func (m *Matcher) matchLoosely(names []string, found map[string]int) (moved bool, err error) {
	loosest := func(name string) string { return unpadded(path.Base(stem(name))) }
	var open []string
	wanted := map[string]bool{}
	for _, name := range names {
		if found[name] < 0 {
			open, wanted[loosest(name)] = append(open, name), true
		}
	}
	if len(open) == 0 {
		return false, nil
	}
	candidates := seq.Where(len(m.ids), func(row int) bool { return wanted[loosest(m.ids[row])] })
	spellings := []spelling{
		{id: tidy, name: tidy},
		{id: folded, name: folded},
		{id: stem, name: folded},
		{id: func(id string) string { return unpadded(stem(id)) }, name: func(name string) string { return unpadded(folded(name)) }},
	}
	if !m.numbered() { // 1.jpg need not be row 1
		spellings = append(spellings, spelling{id: folded, name: stem},
			spelling{id: folded, name: folded, anyFolder: true}, spelling{id: stem, name: stem, anyFolder: true})
	}
	for _, way := range spellings {
		// Only if nothing matches was the whole set moved or converted. Otherwise
		// ann/1.jpg is a missing photo, and must not be taken for bob/1.jpg.
		if len(open) == 0 || way.anyFolder && len(open) < len(names) {
			break
		}
		moved = way.anyFolder
		if open, err = m.matchSpelled(way, candidates, open, found); err != nil {
			return false, err
		}
	}
	return moved, m.checkClashes(names, found)
}

// matchSpelled matches names under one spelling, and returns those still open.
func (m *Matcher) matchSpelled(way spelling, candidates []int, names []string, found map[string]int) (open []string, err error) {
	whole, endings := map[string][]int{}, map[string][]int{}
	for _, row := range candidates {
		id := way.id(m.ids[row])
		whole[id] = append(whole[id], row)
		for _, ending, more := strings.Cut(id, "/"); more; _, ending, more = strings.Cut(ending, "/") {
			endings[ending] = append(endings[ending], row)
		}
	}
	for _, name := range names {
		var rows []int
		for ending, more, first := way.name(name), true, true; more && rows == nil; first = false {
			if rows = whole[ending]; rows == nil && (first || way.anyFolder) {
				rows = endings[ending]
			}
			_, ending, more = strings.Cut(ending, "/")
		}
		switch len(rows) {
		case 0:
			open = append(open, name)
		case 1:
			found[name] = rows[0]
		default:
			return nil, fmt.Errorf("the name %q could be %q or %q: write it in full, with its folder and extension", name, m.ids[rows[0]], m.ids[rows[1]])
		}
	}
	return open, nil
}

// checkClashes refuses names from different folders that landed on one item.
func (m *Matcher) checkClashes(names []string, found map[string]int) error {
	folder := func(name string) string { dir, _ := path.Split("/" + folded(name)); return dir }
	fullest := map[int]string{}
	for _, name := range names {
		row := found[name]
		if row < 0 {
			continue
		}
		other, seen := fullest[row]
		switch {
		case !seen || strings.HasSuffix(folder(name), folder(other)):
			fullest[row] = name
		case !strings.HasSuffix(folder(other), folder(name)):
			return fmt.Errorf("the names %q and %q both fit the item %q: give the folder that holds both, or remove one", other, name, m.ids[row])
		}
	}
	return nil
}
