package catalogue

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"

	"facefold/internal/cache"
)

// Count returns the number of different photos that have features.
func Count(ctx context.Context) (photos int, err error) {
	if !exists() {
		return 0, nil
	}
	var d database
	defer d.close()
	err = d.each(ctx, "SELECT count(DISTINCT digest) FROM entries WHERE row_count > 0", nil, []any{&photos}, func() {})
	return photos, err
}

func exists() bool {
	folder, err := cache.Catalogue.Path()
	if err == nil {
		_, err = os.Stat(folder)
	}
	return err == nil
}

// Listed is an entry of any recipe, without its content.
type Listed struct {
	Key
	Digest Digest
	// Faces is set if the entry's rows are faces.
	Faces bool

	recipe  int64
	segment string
}

// List visits every entry. The visit must not use the catalogue.
func List(ctx context.Context, visit func(Listed)) error {
	if !exists() {
		return nil
	}
	var d database
	defer d.close()
	var entry Listed
	var digest sql.RawBytes
	const query = "SELECT recipe, folder, name, digest, segment, faces FROM entries"
	targets := []any{&entry.recipe, &entry.Folder, &entry.Name, &digest, &entry.segment, &entry.Faces}
	return d.each(ctx, query, nil, targets, func() {
		copy(entry.Digest[:], digest)
		visit(entry)
	})
}

// Forget erases the chosen entries, and leaves nothing of their features in any file.
// It also removes what was derived from whole collections, since those may hold them.
func Forget(ctx context.Context, choose func(Listed) bool) error {
	var chosen []Listed
	tainted := map[string]bool{}
	err := List(ctx, func(entry Listed) {
		if choose(entry) {
			chosen = append(chosen, entry)
			tainted[entry.segment] = true
		}
	})
	if err != nil || !exists() {
		return err
	}
	var d database
	defer d.close()
	if err := d.transact(func(tx *sql.Tx) error { return deleteEntries(tx, chosen) }); err != nil {
		return err
	}
	return errors.Join(d.tidy(ctx, tainted), cache.Derived.Clear())
}

func deleteEntries(tx *sql.Tx, entries []Listed) error {
	remove, err := tx.Prepare("DELETE FROM entries WHERE recipe = ? AND folder = ? AND name = ?")
	if err != nil {
		return err
	}
	defer remove.Close()
	for _, entry := range entries {
		if _, err := remove.Exec(entry.recipe, entry.Folder, entry.Name); err != nil {
			return err
		}
	}
	return nil
}

// tidy removes the segments that are tainted, or mostly unused. It first moves what is still used of them.
func (d *database) tidy(ctx context.Context, tainted map[string]bool) error {
	// Segments are listed before their use is counted, or one that was finished in between would seem unused.
	names := finishedSegments()
	for name := range tainted {
		if name != "" {
			names = append(names, name)
		}
	}
	used := map[string]int{}
	var name string
	var rows int
	const query = "SELECT segment, sum(row_count) FROM entries GROUP BY segment"
	if err := d.each(ctx, query, nil, []any{&name, &rows}, func() { used[name] = rows }); err != nil {
		return err
	}
	var spent []string
	for _, name := range names {
		if !tainted[name] && 2*used[name] > storedRows(name) {
			continue
		}
		if used[name] > 0 {
			if err := d.evacuate(ctx, name); err != nil {
				return err
			}
			used[name] = 0
		}
		spent = append(spent, name)
	}
	return removeSegments(spent)
}

// evacuate moves the whole entries of a segment to a new one.
func (d *database) evacuate(ctx context.Context, name string) error {
	shelf := &Shelf{warn: func(string) {}} // an entry that cannot be moved costs only time
	defer shelf.Close()
	var folders []string
	var folder string
	const query = "SELECT DISTINCT recipe, faces, folder FROM entries WHERE segment = ? ORDER BY folder"
	targets := []any{&shelf.recipe, &shelf.faces, &folder}
	if err := d.each(ctx, query, []any{name}, targets, func() { folders = append(folders, folder) }); err != nil {
		return err
	}
	var entries []*Entry
	for _, folder := range folders {
		args := []any{shelf.recipe, folder, name}
		err := shelf.query(ctx, "recipe = ? AND folder = ? AND segment = ?", args, func(name []byte, e Entry) {
			e.Key = Key{folder, string(name)}
			if e.IsWhole() {
				entries = append(entries, &e)
			}
		})
		if err != nil {
			return err
		}
	}
	return shelf.rewrite(ctx, entries)
}

// finishedSegments lists those that no process appends to.
func finishedSegments() (names []string) {
	root, err := segmentPath()
	if err != nil {
		return nil
	}
	folders, _ := os.ReadDir(root) // what cannot be listed stays
	for _, folder := range folders {
		path, _ := segmentPath(folder.Name())
		if unlock, err := tryLock(path); err == nil {
			names = append(names, folder.Name())
			unlock()
		}
	}
	return names
}

func storedRows(name string) int {
	path, _ := segmentPath(name, "0")
	info, err := os.Stat(path)
	if widths := segmentNamed(name).widths; err == nil && widths != nil {
		return int(info.Size()) / 4 / widths[0]
	}
	return 0
}

func removeSegments(names []string) error {
	var failures []error
	for _, name := range names {
		path, err := segmentPath(name)
		if err == nil && segmentNamed(name).widths != nil {
			err = os.RemoveAll(path)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
