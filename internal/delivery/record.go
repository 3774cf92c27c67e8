package delivery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"facefold/internal/atomicfile"
	"facefold/internal/stored"
)

// recordName is hidden, so that no search for photos sees it. It lies in the folder, and so moves with that.
const recordName = ".facefold-selection"

var recordFormat = stored.Format{Kind: "selection", Version: 1}

// record is a stored format: every later release reads it.
type record struct {
	Entries []*entry `cbor:"entries"`
}

// entry is one photo in the folder.
type entry struct {
	// Files has the photo first, and then its companions.
	Files []file `cbor:"files"`
	Link  bool   `cbor:"link,omitempty"`
	// Found is set if the photo was there already. A person may have put it there, so it is never taken back.
	Found bool `cbor:"found,omitempty"`
	// Stays is set once the person has been told that it could not be taken back. It then stops no run.
	Stays bool `cbor:"stays,omitempty"`
}

// file is what was put in the folder under one name.
type file struct {
	// Name is the path under the folder, with forward slashes.
	Name string `cbor:"name"`
	// Source is the original. A link's is its target. A copy's is relative to the folder, which people pass on.
	Source string `cbor:"source"`
	// Size and Digest are those of the content. A linked photo or video has neither.
	Size   int64  `cbor:"size,omitempty"`
	Digest string `cbor:"digest,omitempty"`
	// Pending is set from before a file is written or removed until after. See [run.settle].
	Pending bool `cbor:"pending,omitempty"`
}

func (e *entry) photo() file { return e.Files[0] }

func (e *entry) subfolder() string {
	folder, _ := path.Split(e.photo().Name)
	return path.Clean("/" + folder)[1:]
}

// find returns the entry's file of that name, or nil.
func (e *entry) find(name string) *file {
	for i := range e.Files {
		if e.Files[i].Name == name {
			return &e.Files[i]
		}
	}
	return nil
}

// load reads the record. Without one, it looks for what may be the picks of an earlier release.
func (d *run) load(ctx context.Context) error {
	shown := filepath.Join(d.Folder, recordName)
	info, err := os.Lstat(d.path(recordName))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return d.survey(ctx)
	case err != nil:
		return err
	case !atomicfile.IsFile(info):
		return fmt.Errorf("%s is no ordinary file: delete it", shown)
	}
	if d.saved, err = os.ReadFile(d.path(recordName)); err != nil {
		return err
	}
	if d.entries, err = decode(d.saved); err != nil {
		return fmt.Errorf("%s: %w; if you delete it, the files in the folder count as yours", shown, err)
	}
	d.settle()
	if !slices.ContainsFunc(d.entries, d.isThere) {
		d.entries = nil // a person who empties the folder wants to begin again
	}
	return nil
}

func decode(data []byte) ([]*entry, error) {
	var r record
	if err := recordFormat.Read(bytes.NewReader(data), &r); err != nil {
		return nil, err
	}
	isOutside := func(f file) bool { return !filepath.IsLocal(filepath.FromSlash(f.Name)) }
	for _, e := range r.Entries {
		if e == nil || len(e.Files) == 0 || slices.ContainsFunc(e.Files, isOutside) {
			return nil, recordFormat.Damaged("an entry names no file in the folder")
		}
	}
	return r.Entries, nil
}

// save writes the record, if that has changed.
func (d *run) save() error {
	var data bytes.Buffer
	if err := recordFormat.Write(&data, record{d.entries}); err != nil {
		return err
	}
	if bytes.Equal(data.Bytes(), d.saved) {
		return nil
	}
	d.saved = data.Bytes()
	return atomicfile.Write(d.path(recordName), func(w io.Writer) error {
		_, err := w.Write(d.saved)
		return err
	})
}

// settle decides the pending files by what is in the folder, at the end of a run or after one that was killed.
// A pending file that is there is ours. Any other is forgotten, so that its absence does not pass for a deletion.
// A photo is the first of its files to come and the last to go, so an entry without it has none left.
func (d *run) settle() {
	var entries []*entry
	for _, e := range d.entries {
		photo := e.photo().Name
		var files []file
		for _, f := range e.Files {
			if !f.Pending || d.isUnchanged(e, f) {
				f.Pending = false
				files = slices.DeleteFunc(files, func(older file) bool { return older.Name == f.Name })
				files = append(files, f)
			}
		}
		if e.Files = files; len(files) > 0 && e.photo().Name == photo {
			entries = append(entries, e)
		}
	}
	d.entries = entries
	d.settleShared()
}

// settleShared tells each photo that shares a sidecar of its renewal for another.
func (d *run) settleShared() {
	versions := map[string][]file{}
	for _, e := range d.entries {
		for _, f := range e.Files[1:] {
			versions[f.Name] = append(versions[f.Name], f)
		}
	}
	for _, e := range d.entries {
		for i, own := range e.Files {
			for _, other := range versions[own.Name] {
				if other.Digest != own.Digest && d.digests.holds(d.path(own.Name), other) {
					e.Files[i] = other
				}
			}
		}
	}
}

// isThere tells whether the folder has a file under the name of an entry's photo.
func (d *run) isThere(e *entry) bool { return exists(d.path(e.photo().Name)) }

// isUnchanged tells whether a file is in the folder as it was put there.
func (d *run) isUnchanged(e *entry, f file) bool {
	path := d.path(f.Name)
	if isSymlink(path) {
		target, err := os.Readlink(path)
		return e.Link && err == nil && target == d.source(f)
	}
	isHardLink := e.Link && exists(path) && atomicfile.SameFile(path, d.source(f))
	return isHardLink || d.digests.holds(path, f)
}

// source returns the path that a file's original had.
func (d *run) source(f file) string {
	if source := filepath.FromSlash(f.Source); filepath.IsAbs(source) {
		return source
	}
	return d.path(f.Source)
}
