package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"facefold"
	"facefold/encoder"
	"facefold/identify"
)

// loadKnown reads the items that have features and show a known person: the one
// that by names, or else person, or else the one whose folder they lie in.
func (a *app) loadKnown(ctx context.Context, inputs []string, in *inputFlags, by *groupFlag, person string) (identify.Photos, facefold.Source, error) {
	if err := by.read(""); err != nil {
		return identify.Photos{}, facefold.Source{}, err
	}
	items, err := a.load(ctx, inputs, in)
	if err != nil {
		return identify.Photos{}, facefold.Source{}, err
	}
	var people []string
	if by.names == nil {
		people = a.peopleByFolder(items, person)
	} else if people, err = a.groupsOf(items, by); err != nil {
		return identify.Photos{}, facefold.Source{}, err
	}
	photos := photosOf(inputs[0], items, people)
	if photos.IDs == nil {
		err = fmt.Errorf("nothing in %s shows one known person: keep a folder for each person, or list them with --by FILE", inputs[0])
	}
	return photos, items.Source, err
}

// peopleByFolder returns the person of each usable item, or "". Unless everyone
// is given, that is the outermost folder, so that it may have folders of its own.
func (a *app) peopleByFolder(items *facefold.Collection, everyone string) (people []string) {
	var loose, crowded []string
	for _, item := range items.Usable() {
		id := items.IDs[item]
		person, _, inFolder := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(id, `\`, "/"), "./"), "/")
		switch {
		case areFaces(items) && strings.HasSuffix(strings.TrimRight(id, "0123456789"), "#"):
			person, crowded = "", append(crowded, id)
		case everyone != "":
			person = everyone
		case !inFolder || person == "":
			person, loose = "", append(loose, id)
		}
		people = append(people, person)
	}
	a.sayList(fmt.Sprintf("Left out, for lying in no person's folder, %s:", plural(len(loose), "item")), loose)
	a.sayList(fmt.Sprintf("Left out %s that share a photo; cut out the right one, or name it with --by FILE:", plural(len(crowded), "face")), crowded)
	return people
}

func areFaces(items *facefold.Collection) bool {
	made := items.Source.Encoder()
	return made != nil && made.Crop == encoder.CropFace
}

func photosOf(input string, items *facefold.Collection, people []string) (photos identify.Photos) {
	if absolute, err := filepath.Abs(input); err == nil {
		input = absolute
	}
	var rows []int
	for row, item := range items.Usable() {
		if id := items.IDs[item]; people[row] != "" {
			place := sha256.Sum256([]byte(filepath.Join(input, id))) // a gallery need not tell where its owner keeps things
			photos.People, photos.IDs, photos.Keys = append(photos.People, people[row]), append(photos.IDs, id), append(photos.Keys, fmt.Sprintf("%x", place[:8]))
			rows = append(rows, row)
		}
	}
	for _, view := range items.Views {
		photos.Views = append(photos.Views, view.Gather(rows))
	}
	return photos
}
