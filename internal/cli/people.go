package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"facefold"
	"facefold/identify"
)

// whoFlags says whom each item shows: by default, the person whose folder it lies in.
type whoFlags struct{ by, byColumn, person string }

// loadKnown reads the items of input that have features and one person, and says which others it leaves out.
func (a *app) loadKnown(ctx context.Context, inputs []string, in *inputFlags, who whoFlags) (identify.Photos, facefold.Source, error) {
	by := &groupFlag{name: "by", source: who.by, column: who.byColumn}
	if err := by.read(""); err != nil {
		return identify.Photos{}, facefold.Source{}, err
	}
	items, err := a.load(ctx, inputs, in)
	if err != nil {
		return identify.Photos{}, facefold.Source{}, err
	}
	var people []string
	if by.names == nil {
		people = a.peopleByFolder(items, who.person)
	} else if people, err = a.groupsOf(items, by); err != nil {
		return identify.Photos{}, facefold.Source{}, err
	}
	photos := a.photosOfOne(inputs[0], items, people)
	if photos.IDs == nil {
		err = fmt.Errorf("nothing in %s shows one known person: keep a folder for each person, or list them with --by FILE", inputs[0])
	}
	return photos, items.Source, err
}

// peopleByFolder returns the outermost folder of each usable item, so that a
// person's folder may have folders of its own; or everyone, unless that is "".
func (a *app) peopleByFolder(items *facefold.Collection, everyone string) (people []string) {
	var loose []string
	for _, item := range items.Usable() {
		id := items.IDs[item]
		folder, _, found := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(id, `\`, "/"), "./"), "/")
		if everyone != "" {
			folder = everyone
		} else if !found || folder == "" {
			folder, loose = "", append(loose, id)
		}
		people = append(people, folder)
	}
	a.sayList(fmt.Sprintf("Left out %s that lie in no person's folder:", plural(len(loose), "item")), loose)
	return people
}

func (a *app) photosOfOne(input string, items *facefold.Collection, people []string) (photos identify.Photos) {
	if absolute, err := filepath.Abs(input); err == nil {
		input = absolute
	}
	faces := map[string]int{}
	for _, path := range items.Paths {
		faces[path]++
	}
	var rows []int
	var crowded []string
	for row, item := range items.Usable() {
		id := items.IDs[item]
		if items.Paths != nil && faces[items.Paths[item]] > 1 {
			crowded = append(crowded, id)
		} else if people[row] != "" {
			place := sha256.Sum256([]byte(filepath.Join(input, id))) // a gallery need not tell where its owner keeps things
			photos.People, photos.IDs, photos.Keys = append(photos.People, people[row]), append(photos.IDs, id), append(photos.Keys, fmt.Sprintf("%x", place[:8]))
			rows = append(rows, row)
		}
	}
	a.sayList(fmt.Sprintf("Left out %s that share a photo; cut out the right one to use it:", plural(len(crowded), "face")), crowded)
	for _, view := range items.Views {
		photos.Views = append(photos.Views, view.Gather(rows))
	}
	return photos
}
