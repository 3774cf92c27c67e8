package catalogue

import (
	"context"
	"database/sql"
	"hash/fnv"
	"slices"
	"sync"
	"time"

	"facefold/internal/cache"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Shelf is the entries of one recipe. Its methods never fail for the catalogue's sake: they
// find nothing, or keep the features in memory, and tell the function that [Open] was given.
//
// Any goroutine may call [Shelf.WithDigest] and [Entry.IsWhole]. The other methods are for one at a time.
type Shelf struct {
	database
	recipe int64
	faces  bool
	warn   func(message string)

	segments   sync.Map // of *segment by name, for those that were read or written
	growing    *segment
	unwritable bool
	waiting    []Entry // not yet in the database
	lastSave   time.Time
}

// Open returns the shelf of a recipe, which names all that its entries depend on but the photo.
// Faces tells whether their rows are faces.
func Open(recipe string, faces bool, warn func(message string)) *Shelf {
	sum := fnv.New64a()
	sum.Write([]byte(recipe))
	return &Shelf{recipe: int64(sum.Sum64()), faces: faces, warn: warn, lastSave: time.Now()}
}

// Close saves what is waiting, and lets go of the files.
func (s *Shelf) Close() {
	s.save()
	s.close()
	s.closeSegments()
}

func (s *Shelf) closeSegments() {
	for _, open := range s.segments.Range {
		open.(*segment).close()
	}
	s.segments.Clear()
	s.growing = nil
}

func (s *Shelf) report(err error) {
	if err != nil {
		s.warn(cache.Unwritable(err))
	}
}

// Recall returns the entry under each key. One that is not there is not [Entry.IsWhole].
func (s *Shelf) Recall(ctx context.Context, keys []Key) []Entry {
	entries := make([]Entry, len(keys))
	_, folders := seq.Group(seq.Map(keys, func(key Key) string { return key.Folder }))
	for _, places := range folders {
		names := seq.Map(places, func(at int) string { return keys[at].Name })
		placeOf := seq.Places(names)
		args := []any{s.recipe, keys[places[0]].Folder, slices.Min(names), slices.Max(names)}
		err := s.query(ctx, "recipe = ? AND folder = ? AND name BETWEEN ? AND ?", args, func(name []byte, e Entry) {
			if at, isWanted := placeOf[string(name)]; isWanted {
				e.Key = keys[places[at]]
				entries[places[at]] = e
			}
		})
		if err != nil {
			break // storing the new entries will say why
		}
	}
	return entries
}

// WithDigest looks for a whole entry of the same content, under any key.
func (s *Shelf) WithDigest(ctx context.Context, digest Digest) (Entry, bool) {
	const mostTries = " LIMIT 8"
	var found []Entry
	// The plus keeps SQLite from reading the whole recipe. If the query fails, storing the new entry will say why.
	_ = s.query(ctx, "digest = ? AND +recipe = ?"+mostTries, []any{digest[:], s.recipe}, func(_ []byte, e Entry) {
		found = append(found, e)
	})
	for _, e := range found {
		if e.IsWhole() {
			return e, true
		}
	}
	return Entry{}, false
}

// query visits the entries that meet a condition. They have no key, and the name is valid only during the visit.
func (s *Shelf) query(ctx context.Context, condition string, args []any, visit func(name []byte, e Entry)) error {
	const columns = "SELECT name, stamp, digest, facts, segment, first_row, row_count, checksum FROM entries WHERE "
	var name, digest, segmentName sql.RawBytes
	var facts []byte
	var stamp, firstRow, rows, checksum int64
	var last *segment
	targets := []any{&name, &stamp, &digest, &facts, &segmentName, &firstRow, &rows, &checksum}
	return s.each(ctx, columns+condition, args, targets, func() {
		e := Entry{Stamp: Stamp(stamp), Facts: facts, Rows: int(rows), firstRow: int(firstRow), recalled: true}
		e.checksum = uint32(checksum)
		copy(e.Digest[:], digest)
		if len(segmentName) > 0 {
			if last == nil || last.name != string(segmentName) {
				last = s.segment(string(segmentName))
			}
			e.segment = last
		}
		visit(name, e)
	})
}

func (s *Shelf) segment(name string) *segment {
	open, _ := s.segments.LoadOrStore(name, segmentNamed(name))
	return open.(*segment)
}

// Store keeps a new entry, or one that has another key or stamp now. Its features go to disk.
func (s *Shelf) Store(e *Entry) {
	if e.segment == nil && e.Rows > 0 && !s.append(e, e.held) {
		return
	}
	// A kill loses at most what waits here, and no commit holds the lock for long.
	const mostWaiting, longestWait = 5000, time.Second
	s.waiting = append(s.waiting, *e)
	if len(s.waiting) >= mostWaiting || time.Since(s.lastSave) > longestWait {
		s.save()
	}
}

// append puts an entry's features at the end of the growing segment, and tells whether it could.
func (s *Shelf) append(e *Entry, views []matrix.F32) bool {
	if s.unwritable {
		return false
	}
	var firstRow int
	var err error
	if s.growing == nil {
		if s.growing, err = newSegment(widthsOf(views)); err == nil {
			s.segments.Store(s.growing.name, s.growing)
		}
	}
	if err == nil {
		firstRow, err = s.growing.append(views)
	}
	if err != nil {
		s.report(err)
		s.unwritable = true
		return false
	}
	e.segment, e.firstRow, e.held = s.growing, firstRow, nil
	return true
}

func (s *Shelf) save() {
	if len(s.waiting) > 0 {
		s.report(s.transact(s.insertWaiting))
	}
	s.waiting, s.lastSave = s.waiting[:0], time.Now()
}

func (s *Shelf) insertWaiting(tx *sql.Tx) error {
	insert, err := tx.Prepare("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, e := range s.waiting {
		segmentName := ""
		if e.segment != nil {
			segmentName = e.segment.name
		}
		_, err := insert.Exec(s.recipe, e.Folder, e.Name, int64(e.Stamp), e.Digest[:], e.Facts,
			segmentName, e.firstRow, e.Rows, e.checksum, s.faces)
		if err != nil {
			return err
		}
	}
	return nil
}
