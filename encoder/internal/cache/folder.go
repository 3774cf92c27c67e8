package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Section is one folder of the cache. The names are particular enough that
// clearing a cache which shares its folder removes nothing of the user's.
type Section string

// The sections. Aliases holds second names of the files in Features.
const (
	Features Section = "facefold-features"
	Aliases  Section = "facefold-aliases"
	Axes     Section = "facefold-axes"
	Weights  Section = "facefold-weights"
)

// Root returns the cache's folder, which need not exist yet.
func Root() (string, error) {
	if root := os.Getenv("FACEFOLD_CACHE"); root != "" {
		return root, nil
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w): set FACEFOLD_CACHE", err)
	}
	return filepath.Join(user, "facefold"), nil
}

// Path returns where the section keeps a file of that name.
func (s Section) Path(name ...string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	return filepath.Join(root, string(s), filepath.Join(name...)), nil
}

// MakeFolder makes the folder of path, for this user alone: features tell what photos show.
func MakeFolder(path string) error { return os.MkdirAll(filepath.Dir(path), 0o700) }

// Usage counts the section's files and their bytes.
func (s Section) Usage() (files int, bytes int64, err error) {
	folder, err := s.Path()
	if err != nil {
		return 0, 0, err
	}
	err = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil && info.Size() > 0 { // a lock is empty
				files, bytes = files+1, bytes+info.Size()
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // never made, or just cleared by another process
			return nil
		}
		return err
	})
	return files, bytes, err
}

// Clear removes the section.
func (s Section) Clear() error {
	folder, err := s.Path()
	if err != nil {
		return err
	}
	return os.RemoveAll(folder)
}

// Unwritable words a failure to write to the cache as a warning, the same for every file.
func Unwritable(cause error) string {
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	root, _ := Root() // if there is none, cause says so
	return fmt.Sprintf("cannot write to the cache %q (%v), so the next run will repeat this work: set FACEFOLD_CACHE to a writable folder", root, cause)
}
