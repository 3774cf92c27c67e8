package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A staged file has the name of an empty draft, then this mark and an extension.
// It counts as abandoned when that draft does.
const stagedMark = "-staged"

// Stage is [Write] for a caller that needs the new file under a name, to write it or to read it before it counts.
// prepare gets a hidden path with the extension of path, and writes there with [Write].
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
	staged := draft.Name() + stagedMark + filepath.Ext(path)
	defer func() {
		_ = os.Remove(staged)
		_ = draft.Close()
		release()
		_ = os.Remove(draft.Name())
	}()
	if err := createLike(staged, old); err != nil {
		return renamedError{explain(path, err), staged, path}
	}
	if err := prepare(staged); err != nil {
		return renamedError{err, staged, path}
	}
	if err := rename(staged, target); err != nil {
		return explain(path, err)
	}
	syncFolder(filepath.Dir(target))
	return nil
}

// createLike makes an empty file with the permissions of old, which [Write] then keeps. It does nothing if old is nil.
func createLike(path string, old fs.FileInfo) error {
	if old == nil {
		return nil
	}
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		return err
	}
	_ = os.Chmod(path, old.Mode().Perm()) // some file systems have no permissions
	return nil
}

// renamedError speaks of a staged file by the name that the user gave.
type renamedError struct {
	error
	staged, path string
}

func (e renamedError) Error() string { return strings.ReplaceAll(e.error.Error(), e.staged, e.path) }

func (e renamedError) Unwrap() error { return e.error }
