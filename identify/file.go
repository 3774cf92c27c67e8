package identify

import (
	"io"
	"slices"

	"facefold/internal/stored"
)

var format = stored.Format{Kind: "gallery", Version: 1}

type galleryFile struct {
	Source []byte `cbor:"source"`
	content
}

// Write saves the gallery.
func (g *Gallery) Write(w io.Writer) error { return format.Write(w, galleryFile{g.Source, g.content}) }

// ReadGallery reads what [Gallery.Write] wrote, in this release or an earlier one.
func ReadGallery(r io.Reader) (*Gallery, error) {
	var file galleryFile
	if err := format.Read(r, &file); err != nil {
		return nil, err
	}
	if len(file.Photos) == 0 {
		return &Gallery{Source: file.Source}, nil
	}
	if !file.fitsTogether() {
		return nil, format.Damaged("its parts do not fit together")
	}
	return &Gallery{file.Source, file.content}, nil
}

func (c *content) fitsTogether() bool {
	s, _ := c.sample()
	people, columns, m := len(s.members), 0, c.Rule.Metric
	for _, width := range c.Layout.Widths {
		if width < 0 || width > c.X.Cols {
			return false
		}
		columns += width
	}
	equal := func(sizes ...int) bool { return slices.Min(sizes) == slices.Max(sizes) && sizes[0] > 0 }
	alike := c.Calibration.Alike
	return equal(columns, c.X.Cols, len(c.Layout.Origin), len(m.Mean), len(m.Scale), m.Axes.Cols, c.Rule.Rows.Cols-1, c.Rule.Centres.Cols-1) &&
		equal(len(c.Photos), c.X.Rows, c.Rule.Rows.Rows) && c.Rule.Centres.Rows == people && m.Axes.Rows > 0 &&
		(len(c.Calibration.Strangers) == 0 || c.Calibration.Spread > 0 && c.Calibration.Freedom >= 1) &&
		(alike == nil || len(alike) == 2 && slices.Min(alike) >= 0 && slices.Max(alike) < people)
}
