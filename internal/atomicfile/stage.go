package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
)

// A staged file lies in a folder that has the name of an empty draft, and then this mark.
// The folder counts as abandoned when that draft does.
const stagedMark = "-staged"

// Stage is [Write] for a caller that needs the new file under a name, to write it or to read it before it counts.
// prepare gets a path with the same name in a hidden folder, and writes there with [Write].
// If prepare succeeds, that file replaces path. A device or a pipe is not staged: prepare gets path itself.
func Stage(path string, prepare func(staged string) error) error {
	old, err := os.Stat(path)
	if err == nil && !IsFile(old) {
		return prepare(path)
	}
	target := followLink(path)
	draft, release, err := newDraft(filepath.Dir(target))
	if err != nil {
		return explain(path, err)
	}
	folder := draft.Name() + stagedMark
	staged := filepath.Join(folder, filepath.Base(path))
	defer func() {
		_ = os.RemoveAll(folder)
		_ = draft.Close()
		release()
		_ = os.Remove(draft.Name())
	}()
	if err := os.Mkdir(folder, 0o700); err != nil {
		return explain(path, err)
	}
	if err := prepare(staged); err != nil {
		return renamedError{err, staged, path}
	}
	if old != nil {
		_ = os.Chmod(staged, old.Mode().Perm()) // some file systems have no permissions
	}
	if err := rename(staged, target); err != nil {
		return explain(path, err)
	}
	syncFolder(filepath.Dir(target))
	return nil
}

// renamedError speaks of a staged file by the name that the user gave.
type renamedError struct {
	error
	staged, path string
}

func (e renamedError) Error() string { return strings.ReplaceAll(e.error.Error(), e.staged, e.path) }

func (e renamedError) Unwrap() error { return e.error }
