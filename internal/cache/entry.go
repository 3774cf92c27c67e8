package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"

	"facefold/internal/stored"
)

var entryFormat = stored.Format{Kind: "cache-entry", Version: 1}

// Entry is the place of one value.
type Entry struct {
	section Section
	name    string
}

// Entry returns the place for what a recipe, which names all that the value
// depends on besides its input, makes of that input.
func (s Section) Entry(recipe string, input []byte) Entry {
	sum := sha256.New()
	sum.Write(append([]byte(recipe), 0))
	sum.Write(input)
	return Entry{s, hex.EncodeToString(sum.Sum(nil)[:20])}
}

func (e Entry) path() (string, error) { return e.section.Path(e.name[:2], e.name[2:]) }

// Read fills value, and reports whether the entry was there and whole.
func (e Entry) Read(value any) bool {
	path, err := e.path()
	if err != nil {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && entryFormat.Read(bytes.NewReader(data), value) == nil
}

// Write stores value. It neither renames nor waits for the disk, which can
// take longer than computing the value: the checksum exposes a torn write.
func (e Entry) Write(value any) error {
	path, err := e.prepare()
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := entryFormat.Write(&data, value); err != nil {
		return err
	}
	if err = os.WriteFile(path, data.Bytes(), 0o600); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// Link makes e a second name of target, which takes no space. A file system
// without hard links merely goes without the shortcut.
func (e Entry) Link(target Entry) {
	old, err := target.path()
	if err != nil {
		return
	}
	if path, err := e.prepare(); err == nil {
		_ = os.Link(old, path)
	}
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
