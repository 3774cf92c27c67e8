package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library/internal/catalogue"
	"facefold/matrix"
	"facefold/photo"
)

// Unembedded returns the items of some photos as far as their names tell: they have no features.
func Unembedded(files []photo.File) *Collection {
	return &Collection{
		IDs:          seq.Map(files, func(file photo.File) string { return file.ID }),
		Paths:        seq.Map(files, func(file photo.File) string { return file.Path }),
		Rows:         slices.Repeat([]int{-1}, len(files)),
		Notes:        slices.Repeat([]string{"not embedded yet"}, len(files)),
		Boxes:        make([]image.Rectangle, len(files)),
		Orientations: make([]int, len(files)),
		origins:      seq.Map(files, func(file photo.File) photo.Origin { return file.Origin }),
		FaceScores:   make([]float32, len(files)),
	}
}

// openEmbedder lets the record, if there is one, fill what the options leave open.
func (l *Library) openEmbedder() (*encoder.Embedder, error) {
	given := l.options.Photos
	if l.like == nil {
		given.Encoder = cmp.Or(given.Encoder, l.projectEncoder())
		return encoder.Open(given, l.options.Report)
	}
	recorded := l.like.Encoder()
	if recorded == nil {
		const format = "%w: expected %v, and nothing says how to make those from photos: %s"
		return nil, fmt.Errorf(format, ErrMismatch, l.like, l.like.remedy())
	}
	settings := *recorded
	settings.Encoder = cmp.Or(given.Encoder, settings.Encoder)
	settings.Crop = cmp.Or(given.Crop, settings.Crop)
	settings.Precision = cmp.Or(given.Precision, settings.Precision)
	settings.Revision = cmp.Or(settings.Revision, encoder.FirstRevision)
	settings.Device = given.Device
	if settings.IsONNX() {
		settings.ONNX = given.ONNX.Or(settings.ONNX)
	} else {
		settings.ONNX = given.ONNX
	}
	embedder, err := encoder.Open(settings, l.options.Report)
	if err != nil {
		return nil, err
	}
	return embedder, sameEncoder(*recorded, embedder.Settings)
}

// projectEncoder returns the one that the first project with a choice has chosen, or "".
func (l *Library) projectEncoder() string {
	return cmp.Or(seq.Map(l.projects, func(a attached) string { return a.Encoder })...)
}

// Pending lists the photos that [Library.Features] would have to read.
func (l *Library) Pending(ctx context.Context) ([]photo.File, error) {
	files, err := l.Files()
	if err != nil {
		return nil, err
	}
	embedder, err := l.openEmbedder()
	if err != nil {
		return nil, err
	}
	e := newEmbedding(embedder, l.options.Report)
	defer e.close()
	s, err := takeStock(ctx, e.shelves, files)
	if err != nil {
		return nil, err
	}
	return seq.At(files, s.stale), nil
}

// photoBatches yields the items of some photos, through the catalogue.
func (l *Library) photoBatches(
	ctx context.Context, files []photo.File, size int, checks []func(*Collection) error,
) (batches, error) {
	embedder, err := l.openEmbedder()
	if err != nil {
		return nil, err
	}
	return func(yield func(*Collection, error) bool) {
		e := newEmbedding(embedder, l.options.Report).workAhead(l.options.Ahead)
		defer e.close()
		s, err := takeStock(ctx, e.shelves, files)
		if err == nil {
			l.embedded.Store(&stamped{files, s.stamps})
		}
		// Faces have no names before they are found.
		if err == nil && len(s.stale) > 0 && embedder.Settings.Crop != encoder.CropFace {
			err = checkAll(checks, files)
		}
		switch {
		case err != nil:
			yield(nil, err)
		case size == everything && !l.copies:
			yield(e.lend(ctx, s, l.onClose))
		default:
			e.inBatches(ctx, s, size)(yield)
		}
	}, nil
}

func checkAll(checks []func(*Collection) error, files []photo.File) error {
	for _, check := range checks {
		if err := check(Unembedded(files)); err != nil {
			return err
		}
	}
	return nil
}

// inBatches yields copies of the features, as soon as a batch of photos is done.
func (e *embedding) inBatches(ctx context.Context, s *stock, size int) batches {
	copyViews := func(_ *catalogue.Shelf, entries []*catalogue.Entry) ([]matrix.F32, error) {
		return catalogue.Copy(ctx, entries)
	}
	return func(yield func(*Collection, error) bool) {
		from := 0
		for done, err := range e.refresh(ctx, s) {
			if err != nil {
				yield(nil, err)
				return
			}
			for done-from >= size || from < done && done == len(s.files) {
				to := from + min(size, done-from)
				batch, err := e.items(s, from, to, copyViews)
				if !yield(batch, err) || err != nil {
					return
				}
				from = to
			}
		}
	}
}

// lend returns all the items, with features that may lie in the catalogue's files.
func (e *embedding) lend(ctx context.Context, s *stock, onClose func(release func())) (*Collection, error) {
	for _, err := range e.refresh(ctx, s) {
		if err != nil {
			return nil, err
		}
	}
	sum := sha256.New()
	borrow := func(shelf *catalogue.Shelf, entries []*catalogue.Entry) ([]matrix.F32, error) {
		_ = binary.Write(sum, binary.LittleEndian, seq.Map(entries, (*catalogue.Entry).Checksum)) // into memory
		views, release, err := shelf.Lend(ctx, entries)
		if err == nil {
			onClose(release)
		}
		return views, err
	}
	items, err := e.items(s, 0, len(s.files), borrow)
	if err != nil {
		return nil, err
	}
	items.digest = sum.Sum(nil)
	return items, nil
}

// viewsOf returns the rows of some of a shelf's entries.
type viewsOf func(*catalogue.Shelf, []*catalogue.Entry) ([]matrix.F32, error)

// items returns those of a range of photos: one for each crop, or one with a note for a photo that has none.
func (e *embedding) items(s *stock, from, to int, read viewsOf) (*Collection, error) {
	c := withRoomForPhotos(to - from)
	var usable []int
	rows := 0
	for at := from; at < to; at++ {
		if crops := c.addPhoto(s, at, rows); crops > 0 {
			usable = append(usable, at)
			rows += crops
		}
	}
	if rows == 0 {
		return c, nil
	}
	var all []matrix.F32
	for k, shelf := range e.shelves {
		views, err := read(shelf, seq.Map(usable, func(at int) *catalogue.Entry { return &s.entries[k][at] }))
		if err != nil {
			return nil, err
		}
		all = append(all, views...)
	}
	c.Views = e.embedder.Views(all)
	c.Source = sourceOf(c.Views, new(e.embedder.Settings))
	return c, nil
}

func withRoomForPhotos(count int) *Collection {
	return &Collection{
		origins:      make([]photo.Origin, 0, count),
		IDs:          make([]string, 0, count),
		Rows:         make([]int, 0, count),
		Notes:        make([]string, 0, count),
		Paths:        make([]string, 0, count),
		Fingerprints: make([]string, 0, count),
		Boxes:        make([]image.Rectangle, 0, count),
		Orientations: make([]int, 0, count),
		FaceScores:   make([]float32, 0, count),
	}
}

// addPhoto returns the number of rows that it has used. The faces of a photo with several are ID#1, ID#2 and so on.
func (c *Collection) addPhoto(s *stock, at, firstRow int) int {
	file, entry := s.files[at], &s.entries[0][at]
	add := func(id string, row int, note, fingerprint string, box image.Rectangle) {
		c.IDs = append(c.IDs, id)
		c.Rows = append(c.Rows, row)
		c.Notes = append(c.Notes, note)
		c.Paths = append(c.Paths, file.Path)
		c.origins = append(c.origins, file.Origin)
		c.Fingerprints = append(c.Fingerprints, fingerprint)
		c.Boxes = append(c.Boxes, box)
		orientation, score := 0, float32(0)
		if !box.Empty() {
			orientation, score = faceIn(entry.Facts, row-firstRow, entry.Rows)
		}
		c.Orientations = append(c.Orientations, orientation)
		c.FaceScores = append(c.FaceScores, score)
	}
	isUnlike := func(entries []catalogue.Entry) bool { return entries[at].Rows != entry.Rows }
	switch {
	case s.faults[at] != nil:
		add(file.ID, -1, s.faults[at].Error(), "", image.Rectangle{})
		return 0
	case slices.ContainsFunc(s.entries, isUnlike):
		add(file.ID, -1, "its encoders found different faces", "", image.Rectangle{})
		return 0
	case entry.Rows == 0:
		add(file.ID, -1, "no face found", fingerprintIn(entry.Facts), image.Rectangle{})
	case entry.Rows == 1:
		add(file.ID, firstRow, "", fingerprintIn(entry.Facts), boxIn(entry.Facts, 0))
	default:
		for crop := range entry.Rows {
			id := fmt.Sprintf("%s#%d", file.ID, crop+1)
			add(id, firstRow+crop, "", fingerprintIn(entry.Facts), boxIn(entry.Facts, crop))
		}
	}
	return entry.Rows
}
