package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/library/internal/catalogue"
	"facefold/library/project"
	"facefold/photo"
	"facefold/table"
)

// Input is one source of items.
type Input struct {
	// Path is what to read. If another field is set, it only names the input in messages.
	Path string
	// Photos are those that the caller has chosen, in their order.
	Photos []photo.File
	// Items have their features already.
	Items *Collection
	// Frame is read as a table of features or photos at the path would be.
	Frame *table.Frame
}

// input is an [Input] whose photos, if it has any, have been listed.
type input struct {
	Input
	// searched is set if the photos were found under the path.
	searched bool
	// isWholeTable is set if the photos are the rows of a Parquet table.
	isWholeTable bool
	// projects are the folders of those that were seen among the photos, or beside a single one.
	projects []string
}

func (in input) isTable() bool   { return in.Photos == nil && in.Items == nil }
func (in input) isFile() bool    { return in.isTable() && in.Frame == nil }
func (in input) hasPhotos() bool { return in.Photos != nil }

// prefix is what stands before the ids of a folder's photos, where they are named by their paths.
func (in input) prefix() string {
	folder := path.Clean(filepath.ToSlash(in.Path))
	if folder == "." {
		return ""
	}
	return strings.TrimSuffix(folder, "/") + "/"
}

// findInputs looks at all of them before any is read, so that a typo does not wait for the embedding.
func findInputs(ctx context.Context, given []Input, options Options) (inputs []input, err error) {
	isSidecar := func(in Input) bool { return filenames.IsSidecar(in.Path) }
	if others := slices.DeleteFunc(slices.Clone(given), isSidecar); len(others) > 0 { // a shell's pattern brings them
		given = others
	}
	for _, one := range given {
		in := input{Input: one}
		if in.isFile() {
			err = in.findPhotos(ctx, options)
			if err != nil && !errors.Is(err, ErrNoPhotos) {
				return nil, err
			}
		}
		inputs = append(inputs, in)
	}
	if slices.ContainsFunc(inputs, input.hasPhotos) {
		for i := range inputs {
			if inputs[i].isFile() {
				inputs[i].joinPhotos(options.Features)
			}
		}
	}
	return inputs, nil
}

// ErrNoPhotos is wrapped by each refusal of features where only photos will do.
var ErrNoPhotos = errors.New("it holds features, and photos are needed here")

// findPhotos lists the photos of an input, and reports what it skipped. It is an error if there are none.
func (in *input) findPhotos(ctx context.Context, options Options) error {
	path := in.Path
	in.searched = true
	info, err := shard.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w: give a folder of photos, a shard or a feature file", path, fs.ErrNotExist)
	case err != nil:
		return err
	case info.IsDir():
	case shard.IsPackedTar(path):
		return fmt.Errorf("%s: %w", path, shard.ErrPackedTar)
	case shard.IsArchive(path):
		return in.take(ctx, photo.Found{Archives: []photo.File{{Path: path}}, Skipped: photo.Skipped{}}, options)
	case filepath.Ext(path) != "" && !photo.HasPhotoExtension(path):
		return in.findTablePhotos(options)
	default:
		in.noteProject(filepath.Join(filepath.Dir(path), project.FolderName))
	}
	found, err := photo.Search(ctx, path, in.noteProject)
	if err != nil {
		return err
	}
	return in.take(ctx, found, options)
}

// take chooses the loose photos. If there are none it takes those in archives, and else those in Parquet parts.
func (in *input) take(ctx context.Context, found photo.Found, options Options) (err error) {
	advice := ""
	if len(found.Photos) > 0 {
		in.Photos = found.Photos
		for i := range in.Photos {
			in.Photos[i].Origin = photo.Origin{Shard: in.Path, Row: i}
		}
		for _, archive := range found.Archives {
			found.Skipped.Add(archive.ID)
			advice = " Beside loose photos, an archive is read only if it is given as an input."
		}
	} else if in.Photos, err = photosInArchives(ctx, found.Archives, found.Skipped); err != nil {
		return err
	}
	switch {
	case in.hasPhotos():
		if len(found.Skipped) > 0 {
			options.Notify.Say("Skipped in %s: %v.%s", in.Path, found.Skipped, advice)
		}
		return nil
	case table.IsParquetFolder(in.Path):
		return in.findTablePhotos(options)
	case found.Skipped[".gz"]+found.Skipped[".tgz"] > 0:
		return fmt.Errorf("%s holds only %v, and %w", in.Path, found.Skipped, shard.ErrPackedTar)
	case len(found.Skipped) > 0:
		return fmt.Errorf("%s holds no photos that can be read, only %v", in.Path, found.Skipped)
	}
	return fmt.Errorf("%s holds no photos, and no shards", in.Path)
}

// noteProject tells whether a folder is a project.
func (in *input) noteProject(folder string) bool {
	isProject := filepath.Base(folder) == project.FolderName && project.Exists(folder)
	if isProject {
		in.projects = append(in.projects, folder)
	}
	return isProject
}

// WouldRead tells whether a file of this name, put in the folder, would count as part of that input.
func WouldRead(ctx context.Context, folder, name string) bool {
	if !shard.IsParquet(name) {
		return photo.HasPhotoExtension(name)
	}
	in := input{Path: folder}
	return errors.Is(in.findPhotos(ctx, Options{}), ErrNoPhotos) || in.isWholeTable
}

// Files returns the photos of all the inputs. Those of several are named by their paths.
// It is an error if an input has none.
func (l *Library) Files() ([]photo.File, error) {
	for _, in := range l.inputs {
		if !in.hasPhotos() {
			return nil, fmt.Errorf("%s: %w", in.Path, ErrNoPhotos)
		}
	}
	return filesOf(l.inputs, l.namesByPath()), nil
}

// namesByPath tells whether several inputs have photos, whose own names could clash.
func (h *holdings) namesByPath() bool { return len(seq.Filter(h.inputs, input.hasPhotos)) > 1 }

// filesOf lists the photos of some inputs. The result may share memory with them.
func filesOf(inputs []input, byPath bool) (files []photo.File) {
	seen := map[catalogue.Key]bool{}
	for _, in := range inputs {
		if in.hasPhotos() && !byPath {
			return in.Photos
		}
		for i, key := range keysOf(in.Photos) {
			file := in.Photos[i]
			if in.isWholeTable {
				file.ID = in.prefix() + file.ID
			} else if in.searched {
				file.ID = path.Clean(filepath.ToSlash(file.Path))
			}
			// A photo may be named twice, or with its folder, or through a link to that.
			if !seen[key] {
				seen[key] = true
				files = append(files, file)
			}
		}
	}
	return photo.WithoutTwins(files)
}

// Locate returns the path of the input that an item came from, and the id that it has in that input alone.
// An item of a feature file counts as the first input's.
func (l *Library) Locate(id string) (input, ownID string) {
	for _, in := range l.inputs {
		if !in.searched || !in.hasPhotos() || !l.namesByPath() {
			continue
		}
		if filenames.PhotoOf(id)+"/" == in.prefix() { // the input is this one photo
			return in.Path, path.Base(id)
		}
		if rest, ok := strings.CutPrefix(id, in.prefix()); ok && filepath.IsLocal(rest) {
			return in.Path, rest
		}
	}
	return l.inputs[0].Path, id
}
