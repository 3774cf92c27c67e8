package library

import (
	"context"
	"unsafe"

	"facefold/duplicates"
	"facefold/duplicates/compare"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library/internal/catalogue"
	"facefold/matrix"
	"facefold/photo"
)

// thumbnailer keeps thumbnails in the catalogue as an encoder keeps features. The bytes of each are one row.
type thumbnailer struct{}

const thumbnailColumns = int(unsafe.Sizeof(compare.Thumbnail{}) / unsafe.Sizeof(float32(0)))

// Recipe must change whenever the thumbnails do.
func (thumbnailer) Recipe() string   { return "thumbnails 2" }
func (thumbnailer) FindsFaces() bool { return false }
func (thumbnailer) Batch() int       { return 4 }

func (thumbnailer) Embed(_ context.Context, photos [][]byte) ([]encoder.Result, error) {
	return seq.Map(photos, func(data []byte) encoder.Result {
		thumbnails, err := compare.Thumbnails(data)
		if err != nil {
			return encoder.Result{Fault: err}
		}
		rows := matrix.F32{Rows: len(thumbnails), Cols: thumbnailColumns, Data: asFloats(thumbnails)}
		return encoder.Result{Views: []matrix.F32{rows}}
	}), nil
}

// asFloats shares the thumbnails' memory.
func asFloats(thumbnails []compare.Thumbnail) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(thumbnails))), len(thumbnails)*thumbnailColumns)
}

// look returns the thumbnails of some photos, through the catalogue.
func (e *embedding) look(ctx context.Context, files []photo.File) ([]duplicates.Seen, error) {
	s, err := takeStock(ctx, e.shelves, files)
	if err != nil {
		return nil, err
	}
	for _, err := range e.refresh(ctx, s) {
		if err != nil {
			return nil, err
		}
	}
	all := make([]duplicates.Seen, len(files))
	for at := range files {
		if s.faults[at] != nil {
			continue
		}
		entry := &s.entries[0][at]
		rows, err := catalogue.Copy(ctx, []*catalogue.Entry{entry})
		if err != nil {
			return nil, err
		}
		all[at] = duplicates.Seen{Digest: duplicates.Digest(entry.Digest), Thumbnails: make([]compare.Thumbnail, entry.Rows)}
		copy(asFloats(all[at].Thumbnails), rows[0].Data)
	}
	return all, nil
}
