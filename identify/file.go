package identify

import (
	"io"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/stored"
	"facefold/matrix"
)

var format = stored.Format{Kind: "gallery", Version: 3}

// galleryFile has permanent keys, whatever the types in memory are called.
// Version 3 adds the scores, and version 2 the other keys that may be left out.
type galleryFile struct {
	Source []byte `cbor:"source"`
	Layout struct {
		Widths     []int     `cbor:"widths"`
		Origin     []float64 `cbor:"origin"`
		Recogniser bool      `cbor:"recogniser,omitempty"`
	} `cbor:"layout"`
	Photos   [][3]string `cbor:"photos"` // person, id and key
	Scores   []float32   `cbor:"scores,omitempty"`
	Features matrix.F32  `cbor:"features"`
	Rule     struct {
		Metric struct {
			Mean  []float32  `cbor:"mean"`
			Scale []float32  `cbor:"scale"`
			Axes  matrix.F32 `cbor:"axes"`
			Lift  float32    `cbor:"lift"`
			Unit  bool       `cbor:"unit,omitempty"`
		} `cbor:"metric"`
		Rows    matrix.F32 `cbor:"rows"`
		Centres matrix.F32 `cbor:"centres"`
	} `cbor:"rule"`
	Calibration struct {
		Strangers []float64 `cbor:"strangers"`
		People    int       `cbor:"people"`
		Growth    float64   `cbor:"growth"`
		Mean      float64   `cbor:"mean"`
		Spread    float64   `cbor:"spread"`
		Freedom   float64   `cbor:"freedom"`
		Slope     float64   `cbor:"slope"`
		Intercept float64   `cbor:"intercept"`
		Alike     []int     `cbor:"alike"`
		Gallery   int       `cbor:"gallery,omitempty"`
	} `cbor:"calibration"`
}

// Write saves the gallery.
func (g *Gallery) Write(w io.Writer) error {
	c := g.content
	file := galleryFile{Source: g.Source, Features: c.X, Photos: seq.Map(c.Photos, func(p enrolled) [3]string { return [3]string{p.Person, p.ID, p.Key} })}
	file.Scores = c.scores()
	*(*layout)(&file.Layout), *(*calibration)(&file.Calibration) = c.Layout, c.Calibration
	*(*metric)(&file.Rule.Metric), file.Rule.Rows, file.Rule.Centres = c.Rule.Metric, c.Rule.Rows, c.Rule.Centres
	return format.Write(w, file)
}

// ReadGallery reads what [Gallery.Write] wrote, in this release or an earlier one.
func ReadGallery(r io.Reader) (*Gallery, error) {
	var file galleryFile
	if err := format.Read(r, &file); err != nil {
		return nil, err
	}
	if len(file.Photos) == 0 {
		return &Gallery{Source: file.Source}, nil
	}
	c := content{
		Layout: layout(file.Layout), X: file.Features, Calibration: calibration(file.Calibration),
		Photos: seq.Map(file.Photos, func(p [3]string) enrolled { return enrolled{Person: p[0], ID: p[1], Key: p[2]} }),
		Rule:   learned{metric(file.Rule.Metric), file.Rule.Rows, file.Rule.Centres},
	}
	if !c.fitsTogether() || checkScores(file.Scores, len(c.Photos)) != nil {
		return nil, format.Damaged("its parts do not fit together")
	}
	for i, score := range file.Scores {
		c.Photos[i].Score = score
	}
	return &Gallery{file.Source, c}, nil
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
		(len(c.Calibration.Strangers)+c.Calibration.Gallery == 0 || c.Calibration.Spread > 0 && (c.Calibration.Freedom >= 1 || c.Calibration.Gallery == people)) &&
		(alike == nil || len(alike) == 2 && slices.Min(alike) >= 0 && slices.Max(alike) < people)
}
