package tests

import (
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

var markPattern = regexp.MustCompile(`mark-\d+-`)

// pick draws evenly. Rapid favours the first choices, which would starve the others in a short story.
func pick[T any](r *rapid.T, label string, choices []T) T {
	number := rapid.Custom(func(r *rapid.T) int {
		seed := rapid.SliceOfN(rapid.Uint64(), 3, 3).Draw(r, "seed")
		return testkit.Random(seed[0] + 31*seed[1] + 961*seed[2]).IntN(len(choices))
	}).Draw(r, label)
	r.Logf("%s: %v", label, choices[number])
	return choices[number]
}

func newWorld(t *testing.T, r *rapid.T, tally map[string]int) *world {
	w := &world{user: newUser(t), tally: tally}
	w.discarded, w.touched = map[string]bool{}, map[string]bool{}
	w.edited, w.starred = map[string]string{}, map[string]string{}
	check(os.MkdirAll(w.path("best"), 0o777))
	check(os.MkdirAll(w.path("photos/trip"), 0o777))
	for len(w.ranking) < 7 {
		w.addPhoto(r)
	}
	w.tagOriginal(r)
	w.starOriginal(r)
	return w
}

func (w *world) personsMoves() moves {
	return moves{
		"add a photo":       w.addPhoto,
		"delete a photo":    w.deletePhoto,
		"retouch a photo":   w.retouchPhoto,
		"tag an original":   w.tagOriginal,
		"star an original":  w.starOriginal,
		"delete a sidecar":  w.deleteSidecar,
		"score anew":        w.rescore,
		"edit a copy":       w.editCopy,
		"add to the copies": w.addToCopies,
		"delete a copy":     w.deleteCopy,
		"edit a table":      w.editTable,
		"delete the cache":  func(*rapid.T) { w.useCache(w.TempDir()) },
	}
}

func (w *world) newMark() string {
	w.marks++
	return fmt.Sprintf("mark-%d-", w.marks)
}

// markOf returns the first mark in a file, which tells one photo from another. A broken link has none.
func (w *world) markOf(name string) string {
	content, _ := os.ReadFile(w.path(name))
	return string(markPattern.Find(content))
}

func isPhoto(name string) bool { return path.Ext(name) == ".jpg" }

// stem returns what a photo's name shares with those of its companions.
func stem(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	return stem
}

// touch notes that something has happened to a photo, or to one of its companions.
func (w *world) touch(name string) { w.touched[w.markOf(stem(name)+".jpg")] = true }

// pickAmong returns "" if there is no such file.
func (w *world) pickAmong(r *rapid.T, folder string, suits func(name, content string) bool) string {
	all := w.files().in(folder).visible()
	names := seq.Filter(slices.Sorted(maps.Keys(all)), func(name string) bool { return suits(name, all[name]) })
	if len(names) == 0 {
		return ""
	}
	return pick(r, "file", names)
}

// pickPhoto favours the best, since those have copies.
func (w *world) pickPhoto(r *rapid.T) string {
	return "photos/" + pick(r, "photo", slices.Concat(w.ranking[:3], w.ranking))
}

func (w *world) rescore(r *rapid.T) {
	random := testkit.Random(rapid.Uint64().Draw(r, "ranking") + uint64(w.marks))
	random.Shuffle(len(w.ranking), func(i, j int) { w.ranking[i], w.ranking[j] = w.ranking[j], w.ranking[i] })
	w.saveScores()
}

func (w *world) saveScores() {
	table := []byte("id,score\n")
	for place, name := range w.ranking {
		table = fmt.Appendf(table, "%s,%d\n", name, len(w.ranking)-place)
	}
	w.write("scores.csv", table)
}

// addPhoto draws from few names, so that they clash between the folders, and return after a deletion.
func (w *world) addPhoto(r *rapid.T) {
	name := pick(r, "folder", []string{"", "trip/"}) + pick(r, "name", strings.Fields("a b c d e f")) + ".jpg"
	if slices.Contains(w.ranking, name) {
		return
	}
	w.write("photos/"+name, []byte(strings.Repeat(w.newMark(), 500)))
	if companion := pick(r, "companion", []string{"", "", ".cr2", ".mov"}); companion != "" {
		w.write(stem("photos/"+name)+companion, []byte(w.newMark()))
	}
	w.ranking = slices.Insert(w.ranking, 0, name)
	w.saveScores()
}

// deletePhoto discards no mark: people delete an original because they have a copy.
func (w *world) deletePhoto(r *rapid.T) {
	const fewest = 5
	if len(w.ranking) == fewest {
		return
	}
	photo := w.pickPhoto(r)
	w.touch(photo)
	for name := range w.files().in("photos").visible() {
		if stem(name) == stem(photo) {
			check(os.Remove(w.path(name)))
			delete(w.starred, name)
		}
	}
	w.ranking = slices.DeleteFunc(w.ranking, func(name string) bool { return "photos/"+name == photo })
	w.saveScores()
}

// retouchPhoto saves over an original. A copy may then be the last of the earlier version.
func (w *world) retouchPhoto(r *rapid.T) {
	photo := w.pickPhoto(r)
	wasTouched := w.touched[w.markOf(photo)]
	w.touch(photo)
	w.write(photo, []byte(strings.Repeat(w.newMark(), 500)))
	w.touched[w.markOf(photo)] = wasTouched // a link to it is the same link
}

const emptySidecar = `<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"/>
</rdf:RDF>
</x:xmpmeta>
`

// pickSidecar returns one of a photo's two, which need not exist yet.
func (w *world) pickSidecar(r *rapid.T) (name, content string) {
	name = stem(w.pickPhoto(r)) + pick(r, "sidecar", []string{".xmp", ".jpg.xmp"})
	if content, exists := w.files()[name]; exists {
		return name, content
	}
	return name, emptySidecar
}

func (w *world) tagOriginal(r *rapid.T) {
	name, content := w.pickSidecar(r)
	const tag = `<rdf:Description rdf:about="" xmlns:my="urn:my/" my:%[1]s="yes"/></rdf:RDF>`
	w.write(name, []byte(strings.Replace(content, "</rdf:RDF>", fmt.Sprintf(tag, w.newMark()), 1)))
}

var facefoldsStars = regexp.MustCompile(`\s*facefold:Stars="\d"`)

// starOriginal changes the stars as a manager does, which leaves facefold's property as it is or drops it.
func (w *world) starOriginal(r *rapid.T) {
	name, content := w.pickSidecar(r)
	stars := pick(r, "stars", strings.Fields("1 2 3 4 5"))
	if strings.Contains(content, `facefold:Stars="`+stars) {
		content = facefoldsStars.ReplaceAllString(content, "")
	}
	rating := `xmp:Rating="` + stars + `"`
	if starsIn(content) == "" {
		content = strings.Replace(content, `rdf:about=""`, `rdf:about="" `+rating, 1)
	}
	w.write(name, []byte(starsPattern.ReplaceAllString(content, rating)))
	w.starred[name] = stars
}

func (w *world) deleteSidecar(r *rapid.T) {
	name := w.pickAmong(r, "photos", func(name, _ string) bool { return path.Ext(name) == ".xmp" })
	if name == "" {
		return
	}
	for _, mark := range markPattern.FindAllString(w.files()[name], -1) {
		w.discarded[mark] = true
	}
	w.touch(name)
	check(os.Remove(w.path(name)))
	delete(w.starred, name)
}

func isCopy(_, content string) bool { return !isLink(content) }

func (w *world) editCopy(r *rapid.T) {
	if name := w.pickAmong(r, "best", isCopy); name != "" {
		w.touch(name)
		w.edited[name] = w.files()[name] + w.newMark()
		w.write(name, []byte(w.edited[name]))
	}
}

// addToCopies adds a sidecar beside a copy, or a file under a name that select may want later.
func (w *world) addToCopies(r *rapid.T) {
	name := "best/" + path.Base(stem(w.pickPhoto(r))) + pick(r, "ending", []string{".jpg", ".xmp", ".jpg.xmp"})
	if _, exists := w.files()[name]; !exists {
		w.edited[name] = w.newMark()
		w.write(name, []byte(w.edited[name]))
		w.touch(name)
	}
}

func (w *world) deleteCopy(r *rapid.T) {
	if name := w.pickAmong(r, "best", func(string, string) bool { return true }); name != "" {
		w.touch(name)
		check(os.Remove(w.path(name)))
		delete(w.edited, name)
	}
}

func (w *world) editTable(r *rapid.T) {
	name := pick(r, "table", []string{"picks.csv", "stars.csv"})
	if content, exists := w.files()[name]; exists {
		w.write(name, []byte(content+w.newMark()+",1,2\n"))
	}
}
