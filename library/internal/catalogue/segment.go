package catalogue

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/edsrzf/mmap-go"

	"facefold/internal/atomicfile"
	"facefold/internal/cache"
	"facefold/matrix"
)

// segment is a folder with a file of float32 rows for each view.
// Its name ends with the number of views and their width, as in ABC-4x768.
type segment struct {
	name         string
	views, width int

	// These are set while this process appends to it.
	files  []*os.File
	unlock func()
	rows   int

	mapOnce sync.Once
	mapped  []mmap.MMap
	mapErr  error
}

var errDamaged = errors.New("the catalogue is damaged")

func segmentPath(name ...string) (string, error) {
	return cache.Catalogue.Path(append([]string{"segments"}, name...)...)
}

// segmentNamed opens nothing yet. A name that makes no sense gives a segment that cannot be read.
func segmentNamed(name string) *segment {
	s := &segment{name: name}
	_, shape, _ := strings.Cut(name, "-")
	if _, err := fmt.Sscanf(shape, "%dx%d", &s.views, &s.width); err != nil || !filepath.IsLocal(name) {
		s.views = 0
	}
	return s
}

// newSegment holds the segment's lock until it is closed, so that nobody takes it for a leftover.
func newSegment(views, width int) (_ *segment, err error) {
	s := segmentNamed(fmt.Sprintf("%s-%dx%d", rand.Text(), views, width))
	folder, err := segmentPath(s.name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	s.unlock, _ = tryLock(folder) // where the file system has no locks, nobody sweeps either
	for v := range views {
		file, err := os.OpenFile(filepath.Join(folder, strconv.Itoa(v)), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			s.close()
			return nil, err
		}
		s.files = append(s.files, file)
	}
	return s, nil
}

func tryLock(folder string) (unlock func(), err error) {
	return atomicfile.TryLock(filepath.Join(folder, "lock"))
}

// append returns the first of the new rows.
// It does not wait for the disk, which can take longer than computing them: the checksum exposes a torn write.
func (s *segment) append(views []matrix.F32) (firstRow int, err error) {
	for v, view := range views {
		if _, err := s.files[v].WriteAt(bytesOf(view.Data), s.offset(s.rows)); err != nil {
			return 0, err
		}
	}
	firstRow = s.rows
	s.rows += views[0].Rows
	return firstRow, nil
}

func (s *segment) offset(row int) int64 { return 4 * int64(row) * int64(s.width) }

// read returns some rows of each view. They stay valid until the segment is closed.
func (s *segment) read(firstRow, rows int) ([]matrix.F32, error) {
	if s.files == nil {
		return s.inPlace(firstRow, rows)
	}
	views := make([]matrix.F32, s.views) // the files still grow, so no mapping would last
	for v, file := range s.files {
		views[v] = matrix.New[float32](rows, s.width)
		if _, err := file.ReadAt(bytesOf(views[v].Data), s.offset(firstRow)); err != nil {
			return nil, err
		}
	}
	return views, nil
}

// inPlace is [segment.read] without a copy. It sees no rows that are appended after its first call.
func (s *segment) inPlace(firstRow, rows int) ([]matrix.F32, error) {
	s.mapOnce.Do(func() { s.mapErr = s.mapFiles() })
	if s.mapErr != nil {
		return nil, s.mapErr
	}
	views := make([]matrix.F32, len(s.mapped))
	for v, region := range s.mapped {
		stored := len(region) / 4 / s.width
		if firstRow < 0 || rows < 0 || firstRow > stored || rows > stored-firstRow {
			return nil, errDamaged
		}
		values := cache.Floats(region[s.offset(firstRow):s.offset(firstRow+rows)])
		views[v] = matrix.F32{Rows: rows, Cols: s.width, Data: values}
	}
	return views, nil
}

func (s *segment) mapFiles() error {
	if s.views < 1 || s.width < 1 {
		return errDamaged
	}
	for v := range s.views {
		region, err := s.mapFile(v)
		if err != nil {
			return err
		}
		s.mapped = append(s.mapped, region)
	}
	return nil
}

func (s *segment) mapFile(view int) (mmap.MMap, error) {
	if s.files != nil { // another process may have cleared the cache meanwhile
		return mmap.Map(s.files[view], mmap.RDONLY, 0)
	}
	path, err := segmentPath(s.name, strconv.Itoa(view))
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}

// finish ends the appending. What is mapped stays so.
func (s *segment) finish() {
	for _, file := range s.files {
		_ = file.Close() // the checksums expose what was not written
	}
	if s.unlock != nil {
		s.unlock()
	}
	s.files, s.unlock = nil, nil
}

func (s *segment) close() {
	s.finish()
	for _, region := range s.mapped {
		_ = region.Unmap() // fails only for memory that is not mapped
	}
	s.mapped, s.mapErr = nil, os.ErrClosed
}
