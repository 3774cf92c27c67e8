// Package cache keeps what is slow to get and can be got again, such as
// text axes and weights. Processes share it without locks, since an entry is a
// file that is named by its inputs and carries a checksum. One that is damaged
// or still being written is simply a miss.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Section is one folder of the cache. The names are particular enough that
// clearing a cache which shares its folder removes nothing of the user's.
type Section string

// The sections.
const (
	// Catalogue holds what is known of photos, and Derived what was computed from whole collections of them.
	Catalogue Section = "facefold-catalogue"
	Derived   Section = "facefold-derived"
	Axes      Section = "facefold-axes"
	Weights   Section = "facefold-weights"
	// Results holds the hashes of the files that were written as results.
	Results Section = "facefold-results"
)

// PathIn returns the path in an environment variable. A shell does not expand a ~ that was set in quotes or in a file.
func PathIn(variable string) string {
	path := os.Getenv(variable)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// Root returns the cache's folder, which need not exist yet.
func Root() (string, error) {
	if root := PathIn("FACEFOLD_CACHE"); root != "" {
		return root, nil
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w): set FACEFOLD_CACHE", err)
	}
	return filepath.Join(user, "facefold"), nil
}

// Path returns where the section keeps a file of that name.
func (s Section) Path(name ...string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	return filepath.Join(root, string(s), filepath.Join(name...)), nil
}

// MakeFolder makes the folder of path, for this user alone: features tell what photos show.
func MakeFolder(path string) error { return os.MkdirAll(filepath.Dir(path), 0o700) }

// Usage counts the section's files and their bytes.
func (s Section) Usage() (files int, bytes int64, err error) {
	folder, err := s.Path()
	if err != nil {
		return 0, 0, err
	}
	err = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil && info.Size() > 0 { // a lock is empty
				files, bytes = files+1, bytes+info.Size()
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // never made, or just cleared by another process
			return nil
		}
		return err
	})
	return files, bytes, err
}

// Clear removes the section.
func (s Section) Clear() error {
	folder, err := s.Path()
	if err != nil {
		return err
	}
	return os.RemoveAll(folder)
}

// Unwritable words a failure to write to the cache as a warning, the same for every file.
func Unwritable(cause error) string {
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	root, _ := Root() // if there is none, cause says so
	return fmt.Sprintf("cannot write to the cache %q (%v), so the next run will repeat this work: set FACEFOLD_CACHE to a writable folder", root, cause)
}

// Entry is the place of one list of numbers.
type Entry struct {
	section Section
	name    string
}

// Entry returns the place for what a recipe, which names all else that the
// numbers depend on, their layout included, makes of an input.
func (s Section) Entry(recipe string, input []byte) Entry {
	sum := sha256.New()
	sum.Write(append([]byte(recipe), 0))
	sum.Write(input)
	return Entry{s, hex.EncodeToString(sum.Sum(nil)[:20])}
}

func (e Entry) path() (string, error) { return e.section.Path(e.name[:2], e.name[2:]) }

// Read returns the entry's values, or nil unless it is there and whole.
func (e Entry) Read() []float32 {
	if content := e.ReadBytes(); content != nil {
		return Floats(content)
	}
	return nil
}

// ReadBytes is [Entry.Read] for what [Entry.WriteBytes] has stored.
func (e Entry) ReadBytes() []byte {
	path, err := e.path()
	if err != nil {
		return nil
	}
	file, _ := os.ReadFile(path) // whatever went wrong, the checksum will not hold
	if content, ok := checked(file); ok {
		return content
	}
	return nil
}

// Write stores one or more values. It neither renames nor waits for the disk,
// which can take longer than computing them: the checksum exposes a torn write.
func (e Entry) Write(values []float32) error {
	content, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		return err
	}
	return e.WriteBytes(content)
}

// WriteBytes is [Entry.Write] for one or more bytes.
func (e Entry) WriteBytes(content []byte) error {
	path, err := e.prepare()
	if err != nil {
		return err
	}
	if err = os.WriteFile(path, append(content, checksum(content)...), 0o600); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// prepare clears the way for a new file, and returns its path.
func (e Entry) prepare() (string, error) {
	path, err := e.path()
	if err != nil {
		return "", err
	}
	_ = os.Remove(path) // there is one only if it was damaged
	return path, MakeFolder(path)
}

// checksum returns the bytes that follow content in a file.
func checksum(content []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Checksum(content, crc32.MakeTable(crc32.Castagnoli)))
}

// checked returns a file's content, and whether its checksum holds.
func checked(file []byte) ([]byte, bool) {
	end := len(file) - crc32.Size
	if end <= 0 {
		return nil, false
	}
	return file[:end], string(checksum(file[:end])) == string(file[end:])
}
