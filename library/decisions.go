package library

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library/project"
	"facefold/ratings"
	"facefold/table"
)

// attached is a project, and the part of the library that it is about.
type attached struct {
	*project.Project
	// prefix turns the project's ids into the library's.
	prefix string
}

func (l *Library) findProjects() (projects []attached, err error) {
	if l.options.Project != "" {
		p, err := project.Open(l.options.Project)
		return []attached{{Project: p}}, err
	}
	for _, in := range l.inputs {
		folder := filepath.Join(in.Path, project.FolderName)
		if !in.searched || !project.Exists(folder) || isAmong(projects, folder) {
			continue
		}
		found := attached{}
		if found.Project, err = project.Open(folder); err != nil {
			return nil, err
		}
		if l.namesByPath() {
			found.prefix = in.prefix()
		}
		projects = append(projects, found)
	}
	return projects, nil
}

func isAmong(projects []attached, folder string) bool {
	return slices.ContainsFunc(projects, func(a attached) bool { return atomicfile.SameFile(a.Folder, folder) })
}

// sayUnused names the projects of folders that are no input, though their photos are.
func (l *Library) sayUnused(kind project.Kind) {
	seen := seq.Distinct(slices.Concat(seq.Map(l.inputs, func(in input) []string { return in.projects })...))
	unused := seq.Filter(seen, func(folder string) bool { return !isAmong(l.projects, folder) })
	const format = "Not using the %s of %s; for those, give the folder that holds it as an input:"
	l.options.Notify.List(unused, format, kind, words.Count(len(unused), "project"))
}

// ProjectFolders returns those of the projects that [Open] would find.
func ProjectFolders(paths []string, options Options) []string {
	if options.Project != "" {
		return []string{options.Project}
	}
	folders := seq.Map(paths, func(path string) string { return filepath.Join(path, project.FolderName) })
	return seq.Filter(folders, project.Exists)
}

// Projects returns the project of each input that has one.
func (l *Library) Projects() []*project.Project {
	return seq.Map(l.projects, func(a attached) *project.Project { return a.Project })
}

// Create is [Open] for one folder of photos, and first makes its project if it has none.
// It refuses a folder that stands in the project's place, and holds something else.
func Create(ctx context.Context, photos string, settings project.Settings, options Options) (*Library, error) {
	folder := options.Project
	if folder == "" {
		folder = filepath.Join(photos, project.FolderName)
	}
	in := input{Path: photos}
	if err := in.findPhotos(ctx, options); err != nil {
		return nil, fmt.Errorf("a project needs a folder of photos: %w", err)
	}
	if _, err := project.Create(ctx, folder, settings); err != nil {
		return nil, err
	}
	options.Project = folder
	return New(ctx, []Input{{Path: photos, Photos: in.Photos}}, options)
}

// readProject says which file it uses, if that has anything, and which of its lines are damaged.
func (l *Library) readProject(a attached, kind project.Kind) (*project.File, error) {
	file, err := a.Read(kind)
	if err != nil {
		return nil, err
	}
	if file.Table().Len() > 0 {
		l.options.Notify.Say("Using the %s of the project %s.", kind, a.Folder)
	}
	damaged := words.Count(len(file.Damaged), "damaged line")
	l.options.Notify.List(file.Damaged, "Passed over %s of %s, and left it as it is:", damaged, file.Path)
	l.options.Notify.ListGuesses(file.Guessed)
	return file, nil
}

// ListGuesses says that some faces are left out, since their rows have the note [project.NoteGuessed].
func (n Notifier) ListGuesses(ids []string) {
	const format = "Left out %s with the note %q, which marks a guess. Clear the note to confirm the name:"
	n.List(ids, format, words.Count(len(ids), "face"), project.NoteGuessed)
}

// Ratings returns the table of each project that has ratings.
func (l *Library) Ratings() (tables []table.Source, err error) {
	l.sayUnused(project.Ratings)
	for _, a := range l.projects {
		file, err := l.readProject(a, project.Ratings)
		if err != nil {
			return nil, err
		}
		if ratings := file.Table(); ratings.Len() > 0 {
			prefixNames(ratings, a.prefix)
			tables = append(tables, ratings)
		}
	}
	return tables, nil
}

// prefixNames knows the columns in which the rating page names photos.
func prefixNames(ratings table.Memory, prefix string) {
	for _, column := range ratings.Columns {
		if slices.Contains([]string{"id", "left", "right"}, strings.ToLower(column.Name)) {
			for i, name := range column.Text {
				column.Text[i] = prefix + name
			}
		}
	}
}

// Decided returns what people have decided about each of some items, the latest last.
// A name that was given to a face counts for its photo too.
func (l *Library) Decided(items *Collection, kind project.Kind) ([][]string, error) {
	l.sayUnused(kind)
	values := make([][]string, len(items.IDs))
	for _, a := range l.projects {
		file, err := l.readProject(a, kind)
		if err != nil {
			return nil, err
		}
		places, err := a.follow(items, file)
		if err != nil {
			return nil, err
		}
		var unmatched []string
		for i, d := range file.Decisions {
			if item := places[i]; item < 0 {
				unmatched = append(unmatched, fmt.Sprintf("line %d: %s", d.Line, d.ID))
			} else {
				isSame := func(value string) bool { return value == d.Value }
				values[item] = append(slices.DeleteFunc(values[item], isSame), d.Value)
			}
		}
		l.options.Notify.List(unmatched, "No item for %s in %s:", words.Count(len(unmatched), "line"), file.Path)
	}
	return values, nil
}

// follow returns the item of each of a file's decisions, or -1.
func (a attached) follow(items *Collection, file *project.File) ([]int, error) {
	if len(file.Decisions) == 0 {
		return nil, nil
	}
	references := ratings.References{OneEach: file.Kind == project.Picks}
	for _, d := range file.Decisions {
		if !items.AreFaces() && items.Paths != nil {
			d.ID = filenames.PhotoOf(d.ID)
		}
		references.Names = append(references.Names, a.prefix+d.ID)
		references.Fingerprints = append(references.Fingerprints, d.Fingerprint)
		references.Boxes = append(references.Boxes, d.Box)
		references.Orientations = append(references.Orientations, d.Orientation)
	}
	places, err := items.Matcher().Follow(references)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return places, nil
}
