package photo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// File is a photo on disk.
type File struct {
	ID      string // the path under the searched folder, with forward slashes
	Path    string
	Size    int64
	ModTime time.Time
}

// Find lists the photos under root, sorted by ID. If root is a file, that is
// the one photo, and its name is its ID.
//
// A file counts if its extension or its first bytes are a photo's, so a broken
// photo is listed and fails in [Decode]. Hidden files and folders, and those
// where systems keep thumbnails and deleted files, are left out. Symbolic links
// are followed, but not to above root, and each folder is searched once.
func Find(ctx context.Context, root string) ([]File, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []File{{filepath.Base(root), root, info.Size(), info.ModTime()}}, nil
	}
	s := search{seen: map[string]bool{}}
	top, err := resolve(root)
	if err == nil {
		err = s.folder(ctx, File{Path: root}, top)
	}
	// Links wait their turn, so that a folder that can be reached without one keeps its own name.
	for i := 0; err == nil && i < len(s.linked); i++ {
		var target string
		if target, err = resolve(s.linked[i].Path); err == nil && !contains(target, top) {
			err = s.folder(ctx, s.linked[i], target)
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(s.found, func(a, b File) int { return strings.Compare(a.ID, b.ID) })
	return s.found, nil
}

type search struct {
	found  []File
	linked []File          // folders behind symbolic links
	seen   map[string]bool // the real paths of the folders searched
}

func resolve(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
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
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if isClutter(entry.Name()) {
			continue
		}
		file := File{ID: path.Join(folder.ID, entry.Name()), Path: filepath.Join(folder.Path, entry.Name())}
		if !entry.IsDir() {
			s.add(file)
		} else if err := s.folder(ctx, file, filepath.Join(realPath, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) add(file File) {
	info, err := os.Stat(file.Path)
	switch {
	case err != nil: // a link to nowhere, for one
		if HasPhotoExtension(file.ID) {
			s.found = append(s.found, file)
		}
	case info.IsDir():
		s.linked = append(s.linked, file)
	case info.Mode().IsRegular() && (HasPhotoExtension(file.ID) || startsLikePhoto(file.Path)):
		file.Size, file.ModTime = info.Size(), info.ModTime()
		s.found = append(s.found, file)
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
	switch strings.ToLower(filepath.Ext(name)) {
	case ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff",
		".pgm", ".ppm", ".pnm", ".heic", ".heif", ".hif", ".avif", ".jxl", ".jp2":
		return true
	}
	return false
}

func startsLikePhoto(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".dng", ".nef", ".nrw", ".cr2", ".arw", ".sr2", ".pef", ".srw", ".3fr", ".iiq", ".erf", ".thm":
		return false // raw files pass for TIFF, but what would be read of them is a thumbnail, as .thm is
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, headBytes)
	n, _ := io.ReadFull(file, head) // a short file is judged by what there is
	return formatOf(head[:n]) != nil
}
