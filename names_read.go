package facefold

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo"
)

// regionsIn is a folder of photos, as the names in their face regions.
type regionsIn string

func (folder regionsIn) read(
	ctx context.Context, items *library.Collection, labelOf map[string]string, notify library.Notifier,
) error {
	if items.AreFaces() && items.Boxes == nil {
		const format = "the regions in %s are places in photos, and these features do not say where each face is: " +
			"give the photos as the input"
		return fmt.Errorf(format, folder)
	}
	paths, faces, err := folder.namedFaces(ctx, notify)
	if err != nil {
		return err
	}
	photos, itemsIn := wholePhotos(items)
	matches, err := photos.Matcher().Match(paths)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	var unplaced []string
	for i, match := range matches {
		left := faces[i]
		if match >= 0 {
			left = nameItems(items, itemsIn[match], faces[i], labelOf)
		}
		for _, face := range left {
			unplaced = append(unplaced, fmt.Sprintf("%s: %q", paths[i], face.Name))
		}
	}
	const format = "No face was found for %s, or one face has several:"
	notify.List(unplaced, format, words.Count(len(unplaced), "named region"))
	return nil
}

// namedFaces returns the photos that have any, and those of each.
func (folder regionsIn) namedFaces(
	ctx context.Context, notify library.Notifier,
) (paths []string, faces [][]photo.NamedFace, err error) {
	all, err := photosIn(ctx, string(folder))
	if err != nil {
		return nil, nil, err
	}
	companions, err := photo.FindCompanions(all)
	if err != nil {
		return nil, nil, err
	}
	names := make([]photo.Names, len(all))
	faults := make([]error, len(all))
	err = parallel.Blocks(ctx, len(all), 1, func(i, _ int) {
		names[i], faults[i] = photo.ReadNames(all[i], companions[i])
	})
	if err != nil {
		return nil, nil, err
	}
	var conflicts []string
	for i, found := range names {
		if found.Conflict != "" {
			conflicts = append(conflicts, found.Conflict)
		}
		if found.Faces != nil {
			paths = append(paths, all[i])
			faces = append(faces, found.Faces)
		}
	}
	problems := words.Messages(faults)
	notify.List(problems, "The names of %s cannot be read:", words.Count(len(problems), "photo"))
	notify.List(conflicts, "The files of %s differ in their names. These count:", words.Count(len(conflicts), "photo"))
	if paths == nil {
		return nil, nil, fmt.Errorf("no photo in %s has a face region with a name. %s", folder, keptInCatalogue)
	}
	notify.Say("Read the names in the face regions of %s.", words.Count(len(paths), "photo"))
	return paths, faces, nil
}

// photosIn returns the absolute path of each photo in a folder.
func photosIn(ctx context.Context, folder string) ([]string, error) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	files, err := photo.Find(ctx, root)
	return seq.Map(files, func(file photo.File) string { return file.Path }), err
}

// wholePhotos returns an item for each photo that some items come from, and the items of each.
func wholePhotos(items *library.Collection) (photos *library.Collection, itemsIn [][]int) {
	ids := items.IDs
	if items.AreFaces() {
		ids = seq.Map(ids, filenames.PhotoOf)
	}
	_, itemsIn = seq.Group(ids)
	firsts := seq.Map(itemsIn, func(members []int) int { return members[0] })
	return &library.Collection{
		IDs:          seq.At(ids, firsts),
		Paths:        seq.IfAny(items.Paths, firsts),
		Fingerprints: seq.IfAny(items.Fingerprints, firsts),
	}, itemsIn
}

// nameItems labels the items of one photo, and returns the named faces that it cannot place.
// A whole photo goes with its largest named face.
func nameItems(
	items *library.Collection, inPhoto []int, faces []photo.NamedFace, labelOf map[string]string,
) (unplaced []photo.NamedFace) {
	if !items.AreFaces() {
		area := func(box image.Rectangle) int { return box.Dx() * box.Dy() }
		largest := slices.MaxFunc(faces, func(a, b photo.NamedFace) int { return area(a.Box) - area(b.Box) })
		labelOf[items.IDs[inPhoto[0]]] = largest.Name
		return nil
	}
	boxes := seq.At(items.Boxes, inPhoto)
	places := seq.Map(faces, func(face photo.NamedFace) int { return face.Among(boxes) })
	for i, face := range faces {
		isRival := func(other int) bool { return places[other] == places[i] && faces[other].Name != face.Name }
		if places[i] < 0 || len(seq.Where(len(faces), isRival)) > 0 {
			unplaced = append(unplaced, face)
			continue
		}
		labelOf[items.IDs[inPhoto[places[i]]]] = face.Name
	}
	return unplaced
}
