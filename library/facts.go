package library

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"facefold/internal/cache"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/library/internal/catalogue"
	"facefold/photo"
)

// factsRecipe must change whenever the facts do, or the way that they are packed.
const factsRecipe = "facts 1"

// described is the photos, and what their files tell of each.
type described struct {
	items *Collection
	facts []photo.Facts
}

// Photos returns an item for each photo, with its fingerprint and no features.
// It is an error if an input has no photos.
func (l *Library) Photos(ctx context.Context) (*Collection, error) {
	photos, err := l.describe(ctx)
	if err != nil {
		return nil, err
	}
	return photos.items, nil
}

func (l *Library) describe(ctx context.Context) (*described, error) {
	return l.photos.Get(func() (*described, error) {
		files, err := l.Files()
		if err != nil {
			return nil, err
		}
		photos := &described{items: Unembedded(files)}
		photos.facts, err = l.factsOfAll(ctx, files)
		photos.items.Fingerprints = seq.Map(photos.facts, func(f photo.Facts) string { return f.Fingerprint })
		return photos, err
	})
}

// stamped is some photos, and the stamps that they had at one time.
type stamped struct {
	files  []photo.File
	stamps []catalogue.Stamp
}

// version changes whenever a photo or the list does. It is nil if a photo has no stamp.
func (s stamped) version() []byte {
	if slices.Contains(s.stamps, 0) {
		return nil
	}
	sum := sha256.New()
	var line []byte
	for i, file := range s.files {
		line = binary.LittleEndian.AppendUint64(line[:0], uint64(s.stamps[i]))
		line = append(append(line, file.Path...), 0)
		sum.Write(line)
	}
	return sum.Sum(nil)
}

// factsOfAll is [readFacts] for all the library's photos. The cache also keeps their facts in one piece, which is
// several times quicker to read than an entry for each, and serves as long as no photo changes.
func (l *Library) factsOfAll(ctx context.Context, files []photo.File) (_ []photo.Facts, err error) {
	type piece struct {
		Version []byte
		Facts   []photo.Facts
	}
	now := stamped{files: files}
	hasSamePath := func(a, b photo.File) bool { return a.Path == b.Path }
	if last := l.embedded.Load(); last != nil && slices.EqualFunc(last.files, files, hasSamePath) {
		now = *last
	} else if now.stamps, err = stampsOf(ctx, files); err != nil {
		return nil, err
	}
	version := now.version()
	entry := cache.Derived.Entry("all "+factsRecipe, fmt.Appendf(nil, "%q", seq.Map(l.Paths(), catalogue.FolderKey)))
	if version != nil {
		if known, _ := recall[piece](entry); bytes.Equal(known.Version, version) {
			return known.Facts, nil
		}
	}
	facts, err := readFacts(ctx, files, l.options.Report.OrSilent().Warn)
	// A photo that could not be read must be tried again.
	if err == nil && version != nil && !slices.Contains(facts, photo.Facts{}) {
		memorize(entry, piece{version, facts})
	}
	return facts, err
}

// readFacts reads only the photos that have changed. One that cannot be read has no facts.
func readFacts(ctx context.Context, files []photo.File, warn func(string)) ([]photo.Facts, error) {
	shelf := openFacts(warn)
	defer shelf.Close()
	s, err := takeStock(ctx, []*catalogue.Shelf{shelf}, files)
	if err != nil {
		return nil, err
	}
	entries := s.entries[0]
	read := func(_ context.Context, i int) (int, error) {
		at := s.stale[i]
		entries[at] = catalogue.Entry{}
		if facts, fault := photo.ReadFacts(files[at].Path); fault == nil {
			entries[at] = s.factsEntry(at, facts)
		}
		return at, nil
	}
	for at, err := range parallel.InOrder(ctx, len(s.stale), runtime.GOMAXPROCS(0), read) {
		if err != nil {
			return nil, err
		} else if entries[at].Stamp != 0 {
			shelf.Store(&entries[at])
		}
	}
	all := make([]photo.Facts, len(files))
	return all, parallel.Blocks(ctx, len(files), photosPerTask, func(from, to int) {
		for at := from; at < to; at++ {
			_ = json.Unmarshal(entries[at].Facts, &all[at]) // fails only where there are none
		}
	})
}

func openFacts(warn func(string)) *catalogue.Shelf {
	return catalogue.Open(factsRecipe, false, warn)
}

func (s *stock) factsEntry(at int, facts photo.Facts) catalogue.Entry {
	packed, _ := json.Marshal(facts) // an Exif year has four digits
	return catalogue.NewEntry(s.keys[at], s.stamps[at], catalogue.DigestOf(packed), packed, nil)
}
