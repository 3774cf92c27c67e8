package library

import (
	"context"
	"encoding/json"
	"runtime"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/library/internal/catalogue"
	"facefold/photo"
)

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
		photos.facts, err = readFacts(ctx, files, l.options.Report.OrSilent().Warn)
		photos.items.Fingerprints = seq.Map(photos.facts, func(f photo.Facts) string { return f.Fingerprint })
		return photos, err
	})
}

// readFacts reads only the photos that have changed. One that cannot be read has no facts.
func readFacts(ctx context.Context, files []photo.File, warn func(string)) ([]photo.Facts, error) {
	shelf := catalogue.Open("facts 1", false, warn) // the number must change whenever the facts do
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
			packed, _ := json.Marshal(facts) // an Exif year has four digits
			entries[at] = catalogue.NewEntry(s.keys[at], s.stamps[at], catalogue.DigestOf(packed), packed, nil)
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
	const photosPerTask = 256
	return all, parallel.Blocks(ctx, len(files), photosPerTask, func(from, to int) {
		for at := from; at < to; at++ {
			_ = json.Unmarshal(entries[at].Facts, &all[at]) // fails only where there are none
		}
	})
}
