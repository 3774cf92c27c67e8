package facefold

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
	"facefold/photo/sidecar"
	"facefold/table"
)

// NamesJob names the runs that wrote names, in their record.
const NamesJob sidecar.Job = "names"

// NamesRequest says whose names to write.
type NamesRequest struct {
	// By is a table of faces and the names that a person gave them. Without it, they are the project's.
	By Labels
}

// NamedFace is one of the faces that get a name.
type NamedFace struct {
	ID string
	photo.NamedFace
}

// Naming tells which faces get names.
type Naming struct {
	// Faces has those of each photo that gets any.
	Faces [][]NamedFace
	// Edits has those of each such photo. There are none if its files have these names already.
	Edits [][]sidecar.Edit
	// Problems says of each photo that should get names, and cannot, why.
	Problems []string
}

// NamesPlan is what [PlanNames] would write, for a person to look over.
type NamesPlan struct {
	Naming

	files  snapshot
	notify library.Notifier
}

// WriteNames is [PlanNames] and then [NamesPlan.Apply].
func WriteNames(ctx context.Context, lib *library.Library, r NamesRequest) (*Naming, error) {
	plan, err := PlanNames(ctx, lib, r)
	if err != nil {
		return nil, err
	}
	return plan.Apply(ctx)
}

// PlanNames plans a face region and a keyword for each name that a person gave, and writes nothing.
// A face that has another name from a photo manager keeps that.
func PlanNames(ctx context.Context, lib *library.Library, r NamesRequest) (_ *NamesPlan, err error) {
	files, err := lib.Files()
	if err != nil {
		return nil, err
	}
	paths := seq.Map(files, func(file photo.File) string { return file.Path })
	plan := &NamesPlan{notify: lib.Options().Notify}
	if plan.files, err = takeSnapshot(ctx, paths); err != nil {
		return nil, err
	}
	facesIn, err := r.confirmed(ctx, lib)
	if err != nil {
		return nil, err
	}
	companions, err := photo.FindCompanions(paths)
	if err != nil {
		return nil, err
	}
	namings := make([]photo.Naming, len(paths))
	for i, path := range paths {
		faces := seq.Map(facesIn[path], func(face NamedFace) photo.NamedFace { return face.NamedFace })
		namings[i] = photo.Naming{Path: path, Companions: companions[i], Faces: faces}
	}
	plans, err := photo.PlanNames(ctx, namings)
	if err != nil {
		return nil, err
	}
	var disputed, removed []string
	for i, planned := range plans {
		var faces []NamedFace
		for k, other := range planned.Others {
			switch face := facesIn[paths[i]][k]; {
			case planned.Removed[k]:
				removed = append(removed, fmt.Sprintf("%s: %q", face.ID, face.Name))
			case other == "":
				faces = append(faces, face)
			default:
				disputed = append(disputed, fmt.Sprintf("%s: %q, not %q", face.ID, other, face.Name))
			}
		}
		plan.add(faces, planned.Edits, planned.Fault)
	}
	const format = "Left %s with another name from a photo manager; change that there:"
	plan.notify.List(disputed, format, words.Count(len(disputed), "face"))
	const gone = "Left %s whose name was removed after facefold wrote it; to have it back, give it in your photo manager:"
	plan.notify.List(removed, gone, words.Count(len(removed), "face"))
	return plan, nil
}

// confirmed returns the faces that a person has named, by the path of their photo.
func (r NamesRequest) confirmed(ctx context.Context, lib *library.Library) (map[string][]NamedFace, error) {
	labels, err := r.open()
	if err != nil {
		return nil, err
	}
	items, err := lib.ForFaces().Features(ctx)
	if err != nil {
		return nil, err
	}
	if !items.AreFaces() {
		return nil, errors.New("names go with faces, so Settings.Crop must be face")
	}
	names, err := namesOf(ctx, lib, items, labels)
	if err != nil {
		return nil, err
	}
	reportRepeatedNames(items, names, lib.Options().Notify)
	facesIn := map[string][]NamedFace{}
	for item, name := range names {
		name = strings.TrimSpace(name)
		if box := items.Boxes[item]; name != "" && !IsUnnamed(name) && !box.Empty() {
			face := NamedFace{ID: items.IDs[item], NamedFace: photo.NamedFace{Name: name, Box: box}}
			facesIn[items.Paths[item]] = append(facesIn[items.Paths[item]], face)
		}
	}
	if len(facesIn) == 0 {
		return nil, errors.New("no face has a name that a person gave: in the table that people writes, " +
			"replace labels such as unnamed-1 with names, and give it as NamesRequest.By")
	}
	return facesIn, nil
}

// open returns nil for the project's names. It refuses the sources whose names may be facefold's guesses.
func (r NamesRequest) open() (labelSource, error) {
	labels, err := r.By.open(LearnRequest{})
	if err != nil || labels == nil {
		return nil, err
	}
	if labels.files == nil {
		return nil, errors.New("a folder's name does not say which face is meant: give a table as NamesRequest.By")
	}
	if file, isTable := labels.files[0].(labelTable); isTable {
		if err := project.RefuseGuesses(file.Path, file.Has); err != nil {
			return nil, err
		}
	}
	return labels.files[0], nil
}

// namesOf returns the name of each item, or "".
func namesOf(
	ctx context.Context, lib *library.Library, items *library.Collection, labels labelSource,
) ([]string, error) {
	if labels == nil {
		return namesInProject(lib, items)
	}
	notify := lib.Options().Notify
	nameOf := map[string]string{}
	if err := labels.read(ctx, items, nameOf, notify); err != nil {
		return nil, err
	}
	guessed, err := guessesIn(labels, items, notify)
	if err != nil {
		return nil, err
	}
	for id := range guessed {
		delete(nameOf, id)
	}
	return seq.Map(items.IDs, func(id string) string { return nameOf[id] }), nil
}

// guessesIn returns the ids whose names in a table are facefold's guesses, and says that they are left out.
func guessesIn(labels labelSource, items *library.Collection, notify library.Notifier) (map[string]bool, error) {
	file, isTable := labels.(labelTable)
	if !isTable {
		return nil, nil
	}
	guessed, err := file.IDsNoted(items.Matcher(), project.NoteGuessed)
	if err != nil {
		return nil, err
	}
	notify.ListGuesses(guessed)
	return seq.Set(guessed), nil
}

// add lists a photo's faces, or else its fault.
func (n *Naming) add(faces []NamedFace, edits []sidecar.Edit, fault error) {
	switch {
	case fault != nil:
		n.Problems = append(n.Problems, fault.Error())
	case faces != nil:
		n.Faces = append(n.Faces, faces)
		n.Edits = append(n.Edits, edits)
	}
}

// Apply writes the sidecars, as one run that [UndoNames] can revert, and returns the faces that have their names.
// If some photos cannot get them, it writes the rest and returns those with an error.
//
// It returns [ErrOutdated], and writes nothing, if any photo's files have changed since the plan was made.
func (p *NamesPlan) Apply(ctx context.Context) (*Naming, error) {
	faults, err := p.files.apply(ctx, NamesJob, p.Edits)
	if err != nil {
		return nil, err
	}
	done := &Naming{Problems: slices.Clone(p.Problems)}
	for i, edits := range p.Edits {
		done.add(p.Faces[i], edits, faults[i])
	}
	return done, reportProblems(p.notify, done.Problems, "names")
}

// UndoNames is [UndoStars] for the runs that wrote names.
func UndoNames(ctx context.Context, lib *library.Library) (*Undoing, error) {
	return undoSidecars(ctx, lib, NamesJob)
}

// Table has a row for each face that gets a name.
func (n *Naming) Table() table.Result {
	faces := slices.Concat(n.Faces...)
	return table.Result{Columns: []table.ResultColumn{
		table.IDs("id", seq.Map(faces, func(face NamedFace) string { return face.ID })),
		table.Texts("person", faces, func(face NamedFace) string { return face.Name }),
	}}
}
