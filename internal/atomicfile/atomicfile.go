// Package atomicfile replaces a file in one step, on every platform, so that a
// crash or a full disk leaves the old content or the new and nothing between.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Write gives path the bytes that fill writes, and returns once they are on
// disk. An existing file keeps its permissions, and a symbolic link stays a link.
func Write(path string, fill func(io.Writer) error) error {
	return explain(path, replace(path, fill))
}

// CheckWritable tells, before long work, whether [Write] could begin. It leaves path as it is.
func CheckWritable(path string) error {
	if old, err := os.Stat(path); err == nil && old.IsDir() {
		return explain(path, errors.New("it is a folder"))
	} else if err == nil && !IsFile(old) {
		return nil
	}
	if err := patiently(path, func() error { return probe(path) }); err != nil {
		return explain(path, err)
	}
	folder := filepath.Dir(followLink(path))
	draft, release, err := newDraft(folder)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the folder %s does not exist", folder)
	}
	if err != nil {
		return explain(path, err)
	}
	defer release()
	return explain(path, errors.Join(draft.Close(), os.Remove(draft.Name())))
}

func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && isDraft(filepath.Base(cause.Path)) {
		err = cause.Err // the draft's name means nothing to the user
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

func followLink(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func replace(path string, fill func(io.Writer) error) error {
	old, statErr := os.Stat(path)
	if statErr == nil && !IsFile(old) {
		return writeInPlace(path, fill) // a device or a pipe, which a rename would destroy
	}
	return viaDraft(followLink(path), old, fill, rename)
}

// viaDraft fills a draft with the permissions of old, which may be nil, and has publish give it its name.
func viaDraft(path string, old fs.FileInfo, fill func(io.Writer) error, publish func(draft, path string) error) error {
	folder := filepath.Dir(path)
	draft, release, err := newDraft(folder)
	if err != nil {
		return err
	}
	defer release()
	if old != nil {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err = buffered(draft, fill); err == nil {
		err = draft.Sync()
	}
	if closeErr := draft.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = publish(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
		return err
	}
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync() // makes the rename durable; Windows cannot sync a folder
		_ = dir.Close()
	}
	return nil
}

func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(file, fill), file.Close())
}

func buffered(file io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(file, 1<<16)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// Lock makes those who read, change and write path take turns. It locks a hidden file beside it, since path itself is replaced.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	folder, name := filepath.Split(followLink(path))
	lock := flock.New(filepath.Join(folder, "."+name+".lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { _ = lock.Close() }, nil
}

// A draft is the hidden file that becomes the target once it is whole. Its
// writer holds it, so one that nobody holds was left by a killed process.
const (
	draftPrefix = ".facefold-"
	draftSuffix = ".partial"
)

func isDraft(name string) bool {
	return strings.HasPrefix(name, draftPrefix) && strings.HasSuffix(name, draftSuffix)
}

// newDraft creates a draft in folder, held until release is called.
func newDraft(folder string) (draft *os.File, release func(), err error) {
	if _, done := sweptFolders.LoadOrStore(folder, true); !done {
		removeAbandonedDrafts(folder)
	}
	for {
		path := filepath.Join(folder, draftPrefix+rand.Text()+draftSuffix)
		if draft, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, nil, err
		}
		release = hold(path)
		if _, err := os.Lstat(path); !os.IsNotExist(err) {
			return draft, release, nil
		}
		release() // another process swept it away before it was held
		_ = draft.Close()
	}
}

// sweptFolders keeps a process from listing a large folder at every write.
var sweptFolders sync.Map

// removeAbandonedDrafts is housekeeping: its failure must not stop a write.
func removeAbandonedDrafts(folder string) {
	dir, err := os.Open(folder)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if isDraft(name) {
			removeUnlessHeld(filepath.Join(folder, name))
		}
	}
}

// SameFile tells whether two paths lead to one file, which need not exist yet.
// Devices and pipes, such as /dev/null, can be shared.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	if firstErr == nil && secondErr == nil {
		return os.SameFile(first, second) && (IsFile(first) || first.IsDir())
	}
	return filepath.Base(a) == filepath.Base(b) && filepath.Dir(a) != a && SameFile(filepath.Dir(a), filepath.Dir(b))
}
