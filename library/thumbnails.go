package library

import (
	"context"
	"unsafe"

	"facefold/duplicates"
	"facefold/duplicates/compare"
	"facefold/encoder"
	"facefold/library/internal/catalogue"
	"facefold/matrix"
	"facefold/photo"
)

// thumbnailer keeps thumbnails in the catalogue as an encoder keeps features. The bytes of each are one row.
type thumbnailer struct{ plainMaker }

const thumbnailColumns = int(unsafe.Sizeof(compare.Thumbnail{}) / unsafe.Sizeof(float32(0)))

// Recipe must change whenever the thumbnails do.
func (thumbnailer) Recipe() string     { return "thumbnails 2" }
func (thumbnailer) Batch() int         { return 4 }
func (thumbnailer) Needs() photo.Needs { return compare.Needs() }

func (thumbnailer) Cut(_ context.Context, source *photo.Source) (encoder.Result, error) {
	thumbnails, fault := compare.Thumbnails(source)
	rows := matrix.F32{Rows: len(thumbnails), Cols: thumbnailColumns, Data: asFloats(thumbnails)}
	return encoder.Result{Views: []matrix.F32{rows}, Fault: fault}, nil
}

// asFloats shares the thumbnails' memory.
func asFloats(thumbnails []compare.Thumbnail) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(thumbnails))), len(thumbnails)*thumbnailColumns)
}

// newLooking is [newShelving] for a maker that is no encoder.
func newLooking(one maker, options Options) *embedding {
	report := options.Report
	report.Progress = report.Looking
	return newShelving([]maker{one}, report).workAhead(options.Ahead)
}

// made is what a maker with one view made of a photo. One that cannot be read has no rows.
type made struct {
	digest catalogue.Digest
	rows   matrix.F32
}

// rowsOf returns what the only maker makes of some photos, through the catalogue.
func (e *embedding) rowsOf(ctx context.Context, files []photo.File) ([]made, error) {
	s, err := takeStock(ctx, e.shelves, files)
	if err != nil {
		return nil, err
	}
	for _, err := range e.refresh(ctx, s) {
		if err != nil {
			return nil, err
		}
	}
	all := make([]made, len(files))
	for at := range files {
		if s.faults[at] != nil {
			continue
		}
		entry := &s.entries[0][at]
		views, err := catalogue.Copy(ctx, []*catalogue.Entry{entry})
		if err != nil {
			return nil, err
		}
		all[at] = made{entry.Digest, views[0]}
	}
	return all, nil
}

// look returns the thumbnails of some photos.
func (e *embedding) look(ctx context.Context, files []photo.File) ([]duplicates.Seen, error) {
	all, err := e.rowsOf(ctx, files)
	seen := make([]duplicates.Seen, len(all))
	for at := range all {
		seen[at].Digest = duplicates.Digest(all[at].digest)
		seen[at].Thumbnails = make([]compare.Thumbnail, all[at].rows.Rows)
		copy(asFloats(seen[at].Thumbnails), all[at].rows.Data)
		all[at] = made{} // so that many are not held twice
	}
	return seen, err
}
