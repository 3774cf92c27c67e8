package cache

import (
	"bytes"
	"errors"
	"io"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"facefold/internal/atomicfile"
)

// Mapped is read-only bytes, which may lie in a file.
type Mapped struct {
	Bytes  []byte
	region mmap.MMap
}

// Map maps size bytes of the file from offset on. They must all be there.
func Map(path string, offset, size int64) (Mapped, error) {
	const granularity = 1 << 16 // of a mapping's start, on any system
	file, err := os.Open(path)
	if err != nil {
		return Mapped{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() < offset+size {
		return Mapped{}, errors.New("it is too short")
	}
	lead := offset % granularity
	region, err := mmap.MapRegion(file, int(lead+size), mmap.RDONLY, 0, offset-lead)
	if err != nil {
		return Mapped{}, err
	}
	return Mapped{region[lead:], region}, nil
}

// Close ends the use of Bytes.
func (m Mapped) Close() {
	if m.region != nil {
		_ = m.region.Unmap() // fails only for memory that is not mapped
	}
}

// WriteLarge stores data for [Section.MapLarge].
func (s Section) WriteLarge(name string, data []byte) error {
	path, err := s.Path(name)
	if err != nil {
		return err
	}
	if err := MakeFolder(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(bytes.NewReader(data), bytes.NewReader(checksum(data))))
		return err
	})
}

// MapLarge maps what [Section.WriteLarge] stored, and reports whether it was there and whole.
func (s Section) MapLarge(name string) (Mapped, bool) {
	path, err := s.Path(name)
	if err != nil {
		return Mapped{}, false
	}
	info, err := os.Stat(path)
	if err != nil {
		return Mapped{}, false
	}
	mapped, err := Map(path, 0, info.Size())
	if err != nil {
		return Mapped{}, false
	}
	content, ok := checked(mapped.Bytes)
	if !ok {
		mapped.Close()
		return Mapped{}, false
	}
	return Mapped{content, mapped.region}, true
}

// Floats reads little-endian memory in place, as every supported CPU can.
func Floats(data []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}
