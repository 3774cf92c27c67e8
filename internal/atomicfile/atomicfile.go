// Package atomicfile replaces a file in one step, on every platform, so that a
// crash or a full disk leaves the old content or the new and nothing between.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
	syncFolder(folder)
	return nil
}

// syncFolder makes a rename durable, where it can: Windows cannot sync a folder.
func syncFolder(folder string) {
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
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
