// Package atomicfile replaces a file in one step, on every platform, so that a
// crash or a full disk leaves the old content or the new and nothing between.
package atomicfile

import (
	"bufio"
	"crypto/rand"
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
	if err := replace(path, fill); err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok && filepath.Ext(cause.Path) == draftSuffix {
			err = cause.Err // the draft's name means nothing to the user
		}
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

const draftSuffix = ".partial"

func replace(path string, fill func(io.Writer) error) error {
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		return writeInPlace(path, fill) // a device or a pipe, which a rename would destroy
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder := filepath.Dir(path)
	draft, err := os.OpenFile(filepath.Join(folder, ".facefold-"+rand.Text()+draftSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if statErr == nil {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err = buffered(draft, fill); err == nil {
		err = draft.Sync()
	}
	if closeErr := draft.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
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
