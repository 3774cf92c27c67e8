package facefold

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"facefold/identify"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/matrix"
)

// KnownPeople says whom the items show: whom a file of labels says, or else Person,
// or else the project's names, or else the name of their outermost folder.
type KnownPeople struct {
	By     Labels
	Person string
}

// EnrollRequest names a gallery, which need not exist, and the people to put in it.
type EnrollRequest struct {
	Gallery string
	KnownPeople
}

// Enrollment is the outcome of [Enroll].
type Enrollment struct {
	*Gallery
	// Photos were added, and Replaced earlier ones with the same path or features.
	Photos, Replaced int
}

// Enroll adds people to a gallery.
func Enroll(ctx context.Context, lib *library.Library, r EnrollRequest) (e Enrollment, err error) {
	before, err := openGalleryOrNew(r.Gallery)
	if err != nil {
		return e, err
	}
	photos, source, err := r.load(ctx, lib.Like(before.MadeFrom))
	if err != nil {
		return e, err
	}
	e.Photos = len(photos.IDs)
	e.Gallery, err = updateGallery(ctx, r.Gallery, func(g *Gallery) error {
		if g.MadeFrom == nil {
			g.MadeFrom = &source
		} else if err := g.MadeFrom.Check(source); err != nil { // another run made the gallery meanwhile
			return err
		}
		e.Replaced, err = g.Add(ctx, photos)
		return err
	})
	return e, err
}

// Unenroll erases people from the gallery at path, and their faces from the cache.
func Unenroll(ctx context.Context, path string, people ...string) (*Gallery, error) {
	if _, err := OpenGallery(path); err != nil {
		return nil, err
	}
	return updateGallery(ctx, path, func(g *Gallery) error {
		removed := g.IDs()
		if err := g.Remove(ctx, people...); err != nil {
			return err
		}
		for person := range g.IDs() {
			delete(removed, person)
		}
		// The cache comes first: if it failed afterwards, nothing would tell which photos were theirs.
		return library.ForgetFaces(ctx, slices.Concat(slices.Collect(maps.Values(removed))...))
	})
}

// keyOf stands for where a photo lies, since a gallery need not tell where its owner keeps things.
func keyOf(path string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))) }

// load returns the items that have features and show a known person.
func (k KnownPeople) load(
	ctx context.Context, lib *library.Library,
) (photos identify.Photos, source library.Source, err error) {
	labels, err := k.By.open(LearnRequest{})
	if err != nil {
		return photos, source, err
	}
	items, err := featuresOfPeople(ctx, lib)
	if err != nil {
		return photos, source, err
	}
	people, err := k.peopleIn(ctx, lib, items, labels)
	if err != nil {
		return photos, source, err
	}
	reportRepeatedNames(items, byItem(items, people, ""), lib.Options().Notify)
	rows := seq.Where(len(people), func(row int) bool { return people[row] != "" && !IsUnnamed(people[row]) })
	unnamed := seq.Distinct(seq.Filter(people, IsUnnamed))
	lib.Options().Notify.List(unnamed, "Left out, for having no name yet, %s:", words.Count(len(unnamed), "group"))
	switch {
	case len(rows) == 0 && len(unnamed) > 0:
		return photos, source, fmt.Errorf("no group has a name: replace labels such as %s with names", unnamed[0])
	case len(rows) == 0:
		const format = "nothing in %s shows one known person: " +
			"give the folder that holds a folder for each person, or list them with KnownPeople.By FILE"
		return photos, source, fmt.Errorf(format, words.Some(lib.Paths()))
	}
	photos.People, photos.IDs = seq.At(people, rows), seq.At(items.RowIDs(), rows)
	photos.Views = matrix.GatherViews(items.Views, rows)
	photos.Scores = seq.IfAny(faceScores(items), rows)
	for _, id := range photos.IDs {
		path, err := filepath.Abs(filepath.Join(lib.Locate(id)))
		if err != nil {
			return photos, source, err
		}
		photos.Keys = append(photos.Keys, keyOf(path))
	}
	return photos, items.Source, nil
}

// peopleIn returns the person of each row, or "".
func (k KnownPeople) peopleIn(
	ctx context.Context, lib *library.Library, items *library.Collection, labels *labelList,
) ([]string, error) {
	if labels != nil && labels.files != nil {
		return listedPeople(ctx, items, labels, lib.Options().Notify)
	}
	if labels == nil && k.Person == "" {
		names, err := lib.Decided(items, project.Names)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(names, func(given []string) bool { return given != nil }) {
			return seq.IfAny(seq.Map(names, latest), items.Usable()), nil
		}
	}
	return k.byFolder(lib, items, lib.Options().Notify), nil
}

// listedPeople returns the label of each row, but for the names that [GroupPeople] guessed.
func listedPeople(
	ctx context.Context, items *library.Collection, labels *labelList, notify library.Notifier,
) ([]string, error) {
	people, err := labels.of(ctx, items, notify)
	if err != nil {
		return nil, err
	}
	guessed, err := guessesIn(labels.files[0], items, notify)
	if err != nil {
		return nil, err
	}
	for row, id := range items.RowIDs() {
		if guessed[id] {
			people[row] = ""
		}
	}
	return people, nil
}

// byFolder returns the person of each row, or "", and tells notify of the rows without one.
func (k KnownPeople) byFolder(
	lib *library.Library, items *library.Collection, notify library.Notifier,
) (people []string) {
	var loose, crowded []string
	for _, id := range items.RowIDs() {
		_, ownID := lib.Locate(id)
		person, _, inFolder := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(ownID, `\`, "/"), "./"), "/")
		switch {
		case items.AreFaces() && filenames.PhotoOf(id) != id:
			person, crowded = "", append(crowded, id)
		case k.Person != "":
			person = k.Person
		case !inFolder || person == "":
			person, loose = "", append(loose, id)
		}
		people = append(people, person)
	}
	notify.List(loose, "Left out, for lying in no person's folder, %s:", words.Count(len(loose), "item"))
	const format = "Left out %s that share a photo; cut out the right one, or name it with KnownPeople.By FILE:"
	notify.List(crowded, format, words.Count(len(crowded), "face"))
	return people
}
