package catalogue

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/edsrzf/mmap-go"

	"facefold/internal/atomicfile"
	"facefold/internal/cache"
	"facefold/internal/seq"
	"facefold/matrix"
)

// segment is a folder with a file of float32 rows for each view.
// Its name ends with the views' widths, as in ABC-4x768+1x86.
type segment struct {
	name   string
	widths []int // nil if the name makes no sense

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
	if _, shape, _ := strings.Cut(name, "-"); filepath.IsLocal(name) {
		s.widths = parseShape(shape)
	}
	return s
}

func parseShape(shape string) (widths []int) {
	const mostViews = 1000
	for run := range strings.SplitSeq(shape, "+") {
		var count, width int
		if _, err := fmt.Sscanf(run, "%dx%d", &count, &width); err != nil || count < 1 || count > mostViews || width < 1 {
			return nil
		}
		widths = append(widths, slices.Repeat([]int{width}, count)...)
	}
	return widths
}

func formatShape(widths []int) string {
	var runs []string
	for len(widths) > 0 {
		count := 1
		for count < len(widths) && widths[count] == widths[0] {
			count++
		}
		runs = append(runs, fmt.Sprintf("%dx%d", count, widths[0]))
		widths = widths[count:]
	}
	return strings.Join(runs, "+")
}

func widthsOf(views []matrix.F32) []int {
	return seq.Map(views, func(view matrix.F32) int { return view.Cols })
}

// newSegment holds the segment's lock until it is closed, so that nobody takes it for a leftover.
func newSegment(widths []int) (_ *segment, err error) {
	s := segmentNamed(rand.Text() + "-" + formatShape(widths))
	folder, err := segmentPath(s.name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	s.unlock, _ = tryLock(folder) // where the file system has no locks, nobody sweeps either
	for v := range widths {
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
		if _, err := s.files[v].WriteAt(bytesOf(view.Data), s.offset(v, s.rows)); err != nil {
			return 0, err
		}
	}
	firstRow = s.rows
	s.rows += views[0].Rows
	return firstRow, nil
}

func (s *segment) offset(view, row int) int64 { return 4 * int64(row) * int64(s.widths[view]) }

// read returns some rows of each view. They stay valid until the segment is closed.
func (s *segment) read(firstRow, rows int) ([]matrix.F32, error) {
	if s.files == nil {
		return s.inPlace(firstRow, rows)
	}
	views := make([]matrix.F32, len(s.widths)) // the files still grow, so no mapping would last
	for v, file := range s.files {
		views[v] = matrix.New[float32](rows, s.widths[v])
		if _, err := file.ReadAt(bytesOf(views[v].Data), s.offset(v, firstRow)); err != nil {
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
		stored := len(region) / 4 / s.widths[v]
		if firstRow < 0 || rows < 0 || firstRow > stored || rows > stored-firstRow {
			return nil, errDamaged
		}
		values := cache.Floats(region[s.offset(v, firstRow):s.offset(v, firstRow+rows)])
		views[v] = matrix.F32{Rows: rows, Cols: s.widths[v], Data: values}
	}
	return views, nil
}

func (s *segment) mapFiles() error {
	if s.widths == nil {
		return errDamaged
	}
	for v := range s.widths {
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
