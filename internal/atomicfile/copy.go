package atomicfile

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Copy makes a new file, whole or not at all, with the content and the time of another. It never replaces one.
func Copy(from, to string) error {
	source, err := Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return CopyOpen(source, to)
}

// CopyOpen is [Copy] for a file that is open.
func CopyOpen(source fs.File, to string) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	return explain(to, viaDraft(to, nil, func(w io.Writer) error { _, err := io.Copy(w, source); return err }, func(draft, to string) error {
		_ = os.Chtimes(draft, time.Time{}, info.ModTime()) // some file systems refuse
		if os.Link(draft, to) == nil {                     // unlike a rename, it fails if the name is taken
			return patiently(draft, func() error { return os.Remove(draft) })
		} else if _, err := os.Lstat(to); err == nil {
			return fs.ErrExist
		}
		return rename(draft, to) // the file system has no hard links
	}))
}

// LiesIn tells whether path, which need not exist, is somewhere below folder.
func LiesIn(path, folder string) bool {
	path, err := filepath.Abs(path)
	for err == nil && path != filepath.Dir(path) {
		if path = filepath.Dir(path); SameFile(path, folder) {
			return true
		}
	}
	return false
}
