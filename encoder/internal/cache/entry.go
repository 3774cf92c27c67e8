package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"os"
)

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
	path, err := e.path()
	if err != nil {
		return nil
	}
	file, _ := os.ReadFile(path) // whatever went wrong, the checksum will not hold
	if content, ok := checked(file); ok {
		return Floats(content)
	}
	return nil
}

// Write stores one or more values. It neither renames nor waits for the disk,
// which can take longer than computing them: the checksum exposes a torn write.
func (e Entry) Write(values []float32) error {
	path, err := e.prepare()
	if err != nil {
		return err
	}
	content, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		return err
	}
	if err = os.WriteFile(path, append(content, checksum(content)...), 0o600); err != nil {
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
