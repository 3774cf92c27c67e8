package photo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/movable"
	"facefold/internal/realpath"
	"facefold/internal/shard"
	"facefold/internal/words"
	"facefold/photo/sidecar"
)

// File is a photo, wherever it lies.
type File struct {
	ID string // the path under the searched folder, with forward slashes
	// Path may lead into a shard, as train.tar/cats/1.jpg does. [Read] takes either kind.
	Path string
	// Data is the content of a photo that has no Path yet. A library gives it one.
	Data []byte
	Origin
}

// Origin says where an item was read.
type Origin struct {
	// Shard is the file that holds the item, or else the input that it was found under.
	Shard string
	// Row counts the items of that file from 0.
	Row int
}

// Find lists the photos under root, sorted by ID. If root is a file, that is
// the one photo, and its name is its ID.
//
// A file counts if its extension or its first bytes are a photo's, so a broken
// photo is listed and fails in [Decode]. A raw file counts unless another photo has its name.
// Hidden files and folders, and those
// where systems and photo managers keep thumbnails and deleted files, are left out. Symbolic links
// are followed, but not to above root, and each folder is searched once.
func Find(ctx context.Context, root string) ([]File, error) {
	found, err := Search(ctx, root, func(string) bool { return false })
	return found.Photos, err
}

// Found is the outcome of a search.
type Found struct {
	Photos []File
	// Archives are the tar and zip files that a search of a folder has passed. Skipped does not count them.
	Archives []File
	Skipped  Skipped
}

// Skipped counts files by their kind, such as "hidden" or ".mp4".
type Skipped map[string]int

// Add counts a file under its extension.
func (s Skipped) Add(name string) { s[cmp.Or(strings.ToLower(path.Ext(name)), "unknown")]++ }

// String lists the commonest kinds first.
func (s Skipped) String() string {
	const shown = 12
	kinds := slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(s[b]-s[a], strings.Compare(a, b)) })
	parts, others := []string{}, 0
	for place, kind := range kinds {
		if place < shown {
			parts = append(parts, words.Count(s[kind], kind+" file"))
		} else {
			others += s[kind]
		}
	}
	if others > 0 {
		parts = append(parts, words.Count(others, "other file"))
	}
	return strings.Join(parts, ", ")
}

// Search is [Find], and also counts the files that it leaves out. It passes by the folders that isOwn takes.
func Search(ctx context.Context, root string, isOwn func(folder string) bool) (Found, error) {
	info, err := shard.Stat(root)
	if err != nil {
		return Found{}, err
	}
	if !info.IsDir() {
		return Found{Photos: []File{{ID: filepath.Base(root), Path: root}}}, nil
	}
	s := search{seen: map[string]bool{}, skipped: Skipped{}, isOwn: isOwn}
	top, err := realpath.Of(root)
	if err == nil {
		err = s.folder(ctx, File{Path: root}, top)
	}
	if err == nil && len(s.found)+len(s.archives) == 0 && s.previews != nil { // then they are what was meant
		s.linked, s.previews, s.keepPreviews = append(s.linked, s.previews...), nil, true
	}
	// Links wait their turn, so that a folder that can be reached without one keeps its own name.
	for i := 0; err == nil && i < len(s.linked); i++ {
		var target string
		if target, err = realpath.Of(s.linked[i].Path); err == nil && !contains(target, top) {
			err = s.folder(ctx, s.linked[i], target)
		}
	}
	if err != nil {
		return Found{}, err
	}
	for _, folder := range s.previews {
		s.count(folder.Path, "preview")
	}
	byID := func(a, b File) int { return strings.Compare(a.ID, b.ID) }
	slices.SortFunc(s.found, byID)
	slices.SortFunc(s.archives, byID)
	return Found{Photos: WithoutTwins(s.found), Archives: s.archives, Skipped: s.skipped}, nil
}

type search struct {
	found        []File
	archives     []File
	linked       []File          // folders behind symbolic links
	seen         map[string]bool // the real paths of the folders searched
	skipped      Skipped
	previews     []File // folders that a photo manager fills
	keepPreviews bool
	isOwn        func(folder string) bool
}

// contains tells whether inner is the folder outer, or lies in it.
func contains(outer, inner string) bool {
	relative, err := filepath.Rel(outer, inner)
	return err == nil && filepath.IsLocal(relative)
}

func (s *search) folder(ctx context.Context, folder File, realPath string) error {
	if s.seen[realPath] {
		return nil
	}
	s.seen[realPath] = true
	entries, err := os.ReadDir(folder.Path)
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w: make that folder readable, or move it out", err)
	} else if err != nil {
		return err
	}
	// Joining cleans the whole path, which is too slow to do for each file.
	const anyName = "x"
	idPrefix := strings.TrimSuffix(path.Join(folder.ID, anyName), anyName)
	pathPrefix := strings.TrimSuffix(filepath.Join(folder.Path, anyName), anyName)
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		file := File{ID: idPrefix + entry.Name(), Path: pathPrefix + entry.Name()}
		switch {
		case entry.Name() == sidecar.RecordFolder:
		case isClutter(entry.Name()):
			s.count(file.Path, "hidden")
		case entry.Type().IsRegular() && HasPhotoExtension(file.ID): // asking for more would take most of the time
			s.found = append(s.found, file)
		case !entry.IsDir():
			s.add(file)
		case s.isOwn(file.Path):
		case !s.keepPreviews && holdsPreviews(filepath.Base(realPath), entry.Name()):
			s.previews = append(s.previews, file)
		default:
			if err := s.folder(ctx, file, filepath.Join(realPath, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// count notes a file, or all those in a folder that can be read.
func (s *search) count(path, kind string) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(entry.Name(), ".lock") {
			s.skipped[kind]++
		}
		return nil
	})
}

// holdsPreviews knows the folders of Apple Photos, Lightroom, Capture One, Immich, PhotoPrism and others.
func holdsPreviews(parent, name string) bool {
	name = strings.ToLower(name)
	switch strings.ToLower(path.Ext(parent)) {
	case ".photoslibrary", ".photolibrary", ".aplibrary":
		return name != "originals" && name != "masters"
	}
	return path.Ext(name) == ".lrdata" || slices.Contains([]string{"thumbs", "_thumbs", "thumbnails", "previews", "captureone", "encoded-video"}, name)
}

func (s *search) add(file File) {
	info, err := os.Stat(file.Path)
	switch {
	case err != nil: // a link to nowhere, for one
		if HasPhotoExtension(file.ID) {
			s.found = append(s.found, file)
		} else {
			s.skipped["unreadable"]++
		}
	case info.IsDir():
		s.linked = append(s.linked, file)
	case atomicfile.IsFile(info) && shard.IsArchive(file.ID):
		s.archives = append(s.archives, file)
	case atomicfile.IsFile(info) && (HasPhotoExtension(file.ID) || info.Mode().IsRegular() && startsLikePhoto(file.Path)): // a look into a placeholder would download it
		s.found = append(s.found, file)
	case !filenames.IsSidecar(file.ID):
		s.skipped.Add(file.ID)
	}
}

// isClutter knows what macOS, Windows, Linux, Synology and QNAP leave among photos.
func isClutter(name string) bool {
	switch name {
	case "__MACOSX", "@eaDir", "@__thumb", "@Recycle", "#recycle", "#snapshot", "$RECYCLE.BIN", "System Volume Information", "lost+found":
		return true
	}
	return strings.HasPrefix(name, ".")
}

// HasPhotoExtension tells whether a file name ends like a photo's, in any letter case.
func HasPhotoExtension(name string) bool {
	return filenames.PhotoExtension(name) != "" || filenames.IsRaw(name)
}

func startsLikePhoto(name string) bool {
	if strings.EqualFold(filepath.Ext(name), ".thm") { // a video's thumbnail
		return false
	}
	file, err := movable.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, headBytes)
	n, _ := io.ReadFull(file, head) // a short file is judged by what there is
	return formatOf(head[:n]) != nil
}
