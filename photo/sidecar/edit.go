// Package sidecar changes the files beside photos in a way that can be taken back.
//
// An [Edit] is a planned change. [Apply] carries out some edits as one run, and [Undo] reverts the latest run.
// Each folder keeps the record of its own sidecars, so the record moves with them.
package sidecar

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/movable"
)

// File is a sidecar as it was read.
type File struct {
	Path     string
	Exists   bool
	Content  []byte
	Modified time.Time
	ReadOnly bool
}

// Read returns a sidecar, which need not exist.
func Read(path string) (File, error) {
	const largest = 64 << 20
	file := File{Path: path}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(path); err == nil {
			return file, fmt.Errorf("%s is a link to a missing file", path)
		}
		return file, nil
	}
	if err != nil {
		return file, err
	}
	if info.Size() > largest || !atomicfile.IsFile(info) {
		return file, fmt.Errorf("%s is no file of at most 64 MiB", path)
	}
	file.Exists = true
	file.Modified = info.ModTime()
	file.ReadOnly = info.Mode().Perm()&0o200 == 0
	file.Content, err = movable.ReadFile(path)
	return file, err
}

// digest tells one state of a file from any other. It is nil for a missing file.
func (f File) digest() []byte {
	if !f.Exists {
		return nil
	}
	return digestOf(f.Content)
}

func digestOf(content []byte) []byte {
	sum := sha256.Sum256(content)
	return sum[:]
}

// replace gives the file other content, in one step.
func (f File) replace(content []byte) error {
	if f.ReadOnly {
		return errReadOnly(f.Path)
	}
	return atomicfile.Write(f.Path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func errReadOnly(path string) error { return fmt.Errorf("%s is read-only", path) }

// Edit is a planned change to one sidecar.
// It holds only the stretch that changes, so that the edits of a large collection fit in memory.
type Edit struct {
	// Path is the sidecar's, and Photo that of the photo beside it.
	Path, Photo string
	// CopyOf is the path of another sidecar in that folder, if the new content started as a copy of it.
	CopyOf string
	// Dated, unless zero, is the time that the file gets in place of the present.
	Dated time.Time

	before, after []byte // digests
	modified      time.Time
	// At the offset at, the removed bytes give way to the inserted ones.
	at                int
	removed, inserted []byte
}

// Change returns the edit that gives a photo's sidecar some content. It refuses a file that is read-only.
func Change(photo string, old File, content []byte) (Edit, error) {
	if old.ReadOnly {
		return Edit{}, errReadOnly(old.Path)
	}
	shortest := min(len(old.Content), len(content))
	head := 0
	for head < shortest && old.Content[head] == content[head] {
		head++
	}
	tail := 0
	for head+tail < shortest && old.Content[len(old.Content)-1-tail] == content[len(content)-1-tail] {
		tail++
	}
	return Edit{
		Path:     old.Path,
		Photo:    photo,
		before:   old.digest(),
		after:    digestOf(content),
		modified: old.Modified,
		at:       head,
		removed:  bytes.Clone(old.Content[head : len(old.Content)-tail]),
		inserted: bytes.Clone(content[head : len(content)-tail]),
	}, nil
}

// Creates tells whether the sidecar is a new file.
func (e Edit) Creates() bool { return e.before == nil }

// write carries out the edit, unless another program has changed the file since it was planned.
func (e Edit) write() error {
	now, err := Read(e.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now.digest(), e.before) {
		return fmt.Errorf("%s has just been changed by another program", e.Path)
	}
	if err := now.replace(splice(now.Content, e.at, len(e.removed), e.inserted)); err != nil || e.Dated.IsZero() {
		return err
	}
	return os.Chtimes(e.Path, time.Time{}, e.Dated)
}

// splice returns content with some text in place of length bytes at an offset.
func splice(content []byte, at, length int, text []byte) []byte {
	return slices.Concat(content[:at], text, content[at+length:])
}
