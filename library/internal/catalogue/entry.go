// Package catalogue remembers what was computed from photos, so that a rerun reads only those that changed.
//
// An SQLite database has an [Entry] for each photo and recipe. The features lie in
// segments: folders with a flat file for each view, which can be mapped as matrices.
// One process appends to a segment, and nobody changes it afterwards.
//
// Each entry carries a checksum of itself and its features. So whatever is damaged,
// missing or locked is only a miss, and the work is done again.
package catalogue

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"unsafe"

	"facefold/matrix"
)

// Key says where a photo lies. Folder comes from [FolderKey].
type Key struct{ Folder, Name string }

// FolderKey gives a folder one spelling, however it is reached.
func FolderKey(folder string) string {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	if target, err := filepath.EvalSymlinks(folder); err == nil {
		folder = target
	}
	return folder
}

// Stamp differs whenever a file's content does, and is found without reading it.
// It is 0 where that cannot be promised.
type Stamp int64

// Digest stands for a photo's content.
type Digest [16]byte

// DigestOf returns the digest of a file's bytes.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest(sum[:len(Digest{})])
}

// Entry is what one recipe made of one photo.
type Entry struct {
	Key
	Stamp  Stamp
	Digest Digest
	// Facts is whatever the caller keeps beside the features.
	Facts []byte
	// Rows counts the rows that the photo has in each view.
	Rows int

	segment  *segment // nil if the features are not on disk
	firstRow int
	held     []matrix.F32 // the features, while they are not on disk
	checksum uint32       // of the digest, the facts and the features
	recalled bool
}

// NewEntry returns an entry that is not stored yet.
func NewEntry(key Key, stamp Stamp, digest Digest, facts []byte, views []matrix.F32) Entry {
	e := Entry{Key: key, Stamp: stamp, Digest: digest, Facts: facts, held: views}
	if len(views) > 0 {
		e.Rows = views[0].Rows
	}
	e.checksum = e.sum(views)
	return e
}

// Checksum differs, but for chance, between entries that hold different things.
func (e *Entry) Checksum() uint32 { return e.checksum }

// IsWhole tells whether the entry was found in the catalogue, and is as it was stored.
func (e *Entry) IsWhole() bool {
	if !e.recalled {
		return false
	}
	views, err := e.views()
	return err == nil && e.sum(views) == e.checksum
}

// views returns the features, which may lie in a mapped file.
func (e *Entry) views() ([]matrix.F32, error) {
	if e.segment == nil {
		return e.held, nil
	}
	return e.segment.read(e.firstRow, e.Rows)
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (e *Entry) sum(views []matrix.F32) uint32 {
	head := binary.AppendVarint(append(make([]byte, 0, 128), e.Digest[:]...), int64(e.Rows))
	sum := crc32.Update(0, castagnoli, append(head, e.Facts...))
	for _, view := range views {
		sum = crc32.Update(sum, castagnoli, bytesOf(view.Data))
	}
	return sum
}

// bytesOf reads memory in place. Every supported CPU is little-endian.
func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}
