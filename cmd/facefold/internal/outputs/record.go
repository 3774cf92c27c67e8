package outputs

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/cache"
)

// The record is a folder in the cache with an empty file for each entry, whose name says everything.
// So processes share it without a lock, and a kill cannot leave half an entry.
// It holds hashes only: no path, and nothing of a result's content.

// entry says that facefold wrote some content as a result.
type entry struct {
	// place is a hash of the path that it got, or [nowhere].
	place  string
	size   int64
	digest string
	sort   Sort
}

// nowhere is the place of a result that is whole, and has not got its name yet.
const nowhere = "nowhere"

// An entry's name is its format's version, then its fields.
const entryName = "1 %s %d %s %s"

// A result takes two entries. When there are too many, the newest keptEntries stay.
const mostEntries, keptEntries = 5000, 4000

func placeOf(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(path)))
}

// entryFor describes a file as it is now.
func entryFor(path string, sort Sort) (entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return entry{}, err
	}
	digest, err := atomicfile.Digest(path)
	return entry{place: nowhere, size: info.Size(), digest: digest, sort: sort}, err
}

func (e entry) name() string {
	return fmt.Sprintf(entryName, e.place, e.size, e.digest, strings.ReplaceAll(string(e.sort), " ", "-"))
}

func parseEntry(name string) (e entry, ok bool) {
	var sort string
	_, err := fmt.Sscanf(name, entryName, &e.place, &e.size, &e.digest, &sort)
	e.sort = Sort(strings.ReplaceAll(sort, "-", " "))
	return e, err == nil
}

// add puts the entry on record, or makes it the newest if it is there.
func (e entry) add() error {
	path, err := cache.Results.Path(e.name())
	if err != nil {
		return err
	}
	if err := cache.MakeFolder(path); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o600)
}

// listRecord takes a record that cannot be read for an empty one, which is the careful side.
func listRecord() (folder string, files []os.DirEntry) {
	folder, err := cache.Results.Path()
	if err != nil {
		return "", nil
	}
	files, _ = os.ReadDir(folder)
	return folder, files
}

func readRecord() (entries []entry) {
	_, files := listRecord()
	for _, file := range files {
		if e, ok := parseEntry(file.Name()); ok {
			entries = append(entries, e)
		}
	}
	return entries
}

// trimRecord forgets the oldest entries. It is housekeeping, so it ignores failures.
func trimRecord() {
	folder, files := listRecord()
	if len(files) <= mostEntries {
		return
	}
	added := map[string]time.Time{}
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			added[file.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(files, func(a, b os.DirEntry) int { return added[b.Name()].Compare(added[a.Name()]) })
	for _, file := range files[keptEntries:] {
		_ = os.Remove(filepath.Join(folder, file.Name()))
	}
}
