package library

import (
	"context"
	"errors"
	"os"
	"slices"

	"facefold/duplicates"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library/internal/catalogue"
	"facefold/photo"
	"facefold/table"
)

// photoReader implements [duplicates.Photos] for photos on disk, and for those that tables hold.
type photoReader struct {
	report encoder.Options
	// sources has an entry for each row of the features.
	sources []photoSource
	spool   spool
}

// photoSource is a path, or a row of a table.
type photoSource struct {
	path  string
	table *heldPhotos
	row   int
}

// heldPhotos is a table of photos. It can only be read from start to end, so each pass serves many rows.
type heldPhotos struct {
	*table.ImageTable
	path    string
	seen    []duplicates.Seen // of all its rows, once any is asked for
	fetched map[int]func() ([]byte, error)
}

// photoReaderOf returns nil unless every item has a photo.
func (l *Library) photoReaderOf(items *Collection) *photoReader {
	sources := seq.Map(items.Paths, func(path string) photoSource { return photoSource{path: path} })
	if items.Paths == nil {
		sources = l.sourcesInTables(items.IDs)
	}
	if sources == nil {
		return nil
	}
	p := &photoReader{report: l.options.Report, sources: seq.At(sources, items.Usable())}
	l.onClose(p.spool.close)
	return p
}

// sourcesInTables finds the items in one input by their names, or else in all the inputs one after another.
// It also finds the photos of a table whose embeddings serve as the features.
func (l *Library) sourcesInTables(ids []string) (inTurn []photoSource) {
	for _, in := range l.merged(l.namesByPath()) {
		names, sources := in.photoSources(l.options.Features)
		placeOf := seq.Places(names)
		if !slices.ContainsFunc(ids, func(id string) bool { _, has := placeOf[id]; return !has }) {
			return seq.Map(ids, func(id string) photoSource { return sources[placeOf[id]] })
		}
		inTurn = append(inTurn, sources...)
	}
	if len(inTurn) != len(ids) {
		return nil
	}
	return inTurn
}

func (in input) photoSources(options table.FeatureOptions) (ids []string, sources []photoSource) {
	for _, file := range in.Photos {
		ids = append(ids, file.ID)
		sources = append(sources, photoSource{path: file.Path})
	}
	if !in.isTable() {
		return ids, sources
	}
	// The features have been read, so an error here means only that no one column of photos can be told.
	images, err := in.Images(options, true)
	if err != nil || images == nil {
		options.Var = "" // it may have named the embeddings
		images, err = in.Images(options, true)
	}
	if err != nil || images == nil {
		return nil, nil
	}
	held := &heldPhotos{ImageTable: images, path: in.Path, fetched: map[int]func() ([]byte, error){}}
	for row := range images.IDs {
		sources = append(sources, photoSource{table: held, row: row})
	}
	return images.IDs, sources
}

func (p *photoReader) Look(ctx context.Context, rows []int) ([]duplicates.Seen, error) {
	e := newShelving([]maker{thumbnailer{}}, p.report)
	defer e.close()
	sources := seq.At(p.sources, rows)
	onDisk := seq.Where(len(sources), func(i int) bool { return sources[i].table == nil })
	seen, err := e.look(ctx, seq.Map(onDisk, func(i int) photo.File { return photo.File{Path: sources[i].path} }))
	if err != nil {
		return nil, err
	}
	all := make([]duplicates.Seen, len(rows))
	for k, i := range onDisk {
		all[i] = seen[k]
	}
	for i, source := range sources {
		if source.table != nil {
			if err := source.table.look(ctx, e); err != nil {
				return nil, err
			}
			all[i] = source.table.seen[source.row]
		}
	}
	return all, nil
}

func (h *heldPhotos) look(ctx context.Context, e *embedding) error {
	if h.seen != nil {
		return nil
	}
	e.table = catalogue.FolderKey(h.path)
	var all []duplicates.Seen
	for batch, err := range h.Batches(mostImagesInMemory) {
		if err != nil {
			return err
		}
		seen, err := e.look(ctx, filesOfImages(batch))
		if err != nil {
			return err
		}
		all = append(all, seen...)
	}
	h.seen = all
	return nil
}

func (p *photoReader) Fetch(ctx context.Context, rows []int) error {
	wanted := map[*heldPhotos][]int{}
	for _, source := range seq.At(p.sources, rows) {
		if source.table != nil && source.table.fetched[source.row] == nil {
			wanted[source.table] = append(wanted[source.table], source.row)
		}
	}
	for held, rows := range wanted {
		if err := held.fetch(ctx, seq.Set(rows), &p.spool); err != nil {
			return err
		}
	}
	return nil
}

func (h *heldPhotos) fetch(ctx context.Context, isWanted map[int]bool, into *spool) error {
	row := 0
	for batch, err := range h.Batches(mostImagesInMemory) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		for _, image := range batch {
			if isWanted[row] {
				if h.fetched[row], err = into.hold(image); err != nil {
					return err
				}
			}
			row++
		}
	}
	return nil
}

func (p *photoReader) Read(row int) ([]byte, error) {
	source := p.sources[row]
	if source.table == nil {
		return photo.Read(source.path)
	}
	return source.table.fetched[source.row]()
}

func (*photoReader) Remember(key string, compute func() ([]float32, error)) ([]float32, error) {
	return remember(key, nil, compute)
}

// spool is a temporary file for photos, since a table may have more duplicates than fit in memory.
type spool struct {
	file *os.File
	size int64
}

// hold returns what reads the photo again.
func (s *spool) hold(image table.Image) (read func() ([]byte, error), err error) {
	if image.Path != "" {
		return func() ([]byte, error) { return photo.Read(image.Path) }, nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "facefold-photos-"); err != nil {
			return nil, err
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing, where the system allows that
	}
	offset, length := s.size, len(image.Bytes)
	s.size += int64(length)
	_, err = s.file.WriteAt(image.Bytes, offset)
	return func() ([]byte, error) {
		data := make([]byte, length)
		_, err := s.file.ReadAt(data, offset)
		return data, err
	}, err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed
		_ = os.Remove(s.file.Name())
	}
}
