package library

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score"
)

// Source says how a collection's features were made. Models and galleries
// record it, as JSON or CBOR. A feature file that was written from photos has
// the same Source as those photos.
type Source struct {
	Views []ViewSource `json:"views"`
}

// ViewSource describes one view.
type ViewSource struct {
	Name    string `json:"name"`
	Columns int    `json:"columns"`
	// Header names the columns, if they came from a table that does.
	Header []string `json:"header,omitempty"`
	// Encoder is nil for features that were made elsewhere.
	Encoder *encoder.Settings `json:"encoder,omitempty"`

	afterFile bool // the view has no name of its own
}

// ErrMismatch is wrapped by each refusal of features that are unlike a recorded [Source].
var ErrMismatch = errors.New("the features do not match")

func sourceOf(views []matrix.View, made *encoder.Settings) Source {
	return Source{seq.Map(views, func(v matrix.View) ViewSource {
		return ViewSource{Name: v.Name, Columns: v.X.Cols, Encoder: made}
	})}
}

// markAuxiliary sets the flag of each view that an encoder gives as an auxiliary one.
func markAuxiliary(views []matrix.View) {
	for v, view := range views {
		views[v].Auxiliary = view.Auxiliary || encoder.IsAuxiliary(view.Name, view.X.Cols)
	}
}

// Encoder returns the settings of the first view that was made from photos, or nil.
func (s Source) Encoder() *encoder.Settings {
	for _, view := range s.Views {
		if view.Encoder != nil {
			return view.Encoder
		}
	}
	return nil
}

// Describer returns the first view in which words are directions, or -1, and its encoder.
func (s Source) Describer() (view int, name string) {
	for view, v := range s.Views {
		if name := encoder.Describer(v.Name, v.Columns, v.Encoder); name != "" {
			return view, name
		}
	}
	return -1, ""
}

// Words returns what Settings.Words takes: the built-in words as directions in these features.
// It is nil if they know none.
func (s Source) Words() ([]score.Axis, error) {
	view, describer := s.Describer()
	if view < 0 {
		return nil, nil
	}
	// The built-in words need no tower, so this neither waits nor downloads.
	words, err := encoder.WordDirections(context.Background(), describer, encoder.BuiltInWords(), encoder.Options{})
	return seq.Tabulate(words.Rows, func(w int) score.Axis {
		return score.Axis{View: view, Direction: words.Row(w), Hyperpriors: encoder.Hyperpriors(describer)}
	}), err
}

// String lists the views and their widths.
func (s Source) String() string {
	describe := func(v ViewSource) string { return fmt.Sprintf("%s (%d columns)", v.Name, v.Columns) }
	return strings.Join(seq.Map(s.Views, describe), ", ")
}

// Check returns an error unless features from found can stand in for those
// that s describes. Views made elsewhere are named after their files, so only
// their widths and the names of their columns are compared.
func (s Source) Check(found Source) error {
	sameWidth := func(a, b ViewSource) bool { return a.Columns == b.Columns }
	if want, got := s.Encoder(), found.Encoder(); want != nil && got != nil && len(s.Views) != len(found.Views) {
		if err := sameEncoder(*want, *got); err != nil {
			return err // the cause of the different views
		}
	}
	if !slices.EqualFunc(s.Views, found.Views, sameWidth) {
		return fmt.Errorf("%w: expected %v, found %v: %s", ErrMismatch, s, found, s.remedy())
	}
	for i, want := range s.Views {
		if err := s.checkView(want, found.Views[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s Source) checkView(want, got ViewSource) error {
	switch {
	case want.Encoder != nil && got.Encoder != nil:
		return sameEncoder(*want.Encoder, *got.Encoder)
	case want.Header != nil && got.Header != nil && !slices.Equal(want.Header, got.Header):
		for j, name := range want.Header[:min(len(want.Header), len(got.Header))] {
			if name != got.Header[j] {
				const format = "%w: feature %d of %s is the column %q, and %q was expected: give the same columns"
				return fmt.Errorf(format, ErrMismatch, j+1, got.Name, got.Header[j], name)
			}
		}
	case (want.Encoder != nil || got.Encoder != nil) && want.Name != got.Name:
		const format = "%w: nothing shows that %s was made in the same way as %s: %s"
		return fmt.Errorf(format, ErrMismatch, got.Name, want.Name, s.remedy())
	}
	return nil
}

func (s Source) remedy() string {
	if made := s.Encoder(); made != nil {
		return fmt.Sprintf("give the photos, or what facefold embed writes with %s", made)
	}
	return "give feature files made in the same way, in the same order"
}

// sameEncoder lets the precisions other than fast pass for each other: their scores all but coincide.
func sameEncoder(want, got encoder.Settings) error {
	if want.ONNX.SHA256 != "" && want.ONNX == got.ONNX {
		want.Encoder, want.Precision = got.Encoder, got.Precision // the file may have moved, and has one precision
	}
	isSameSpeed := (want.Precision == encoder.Fast) == (got.Precision == encoder.Fast)
	if want.Encoder != got.Encoder || want.ONNX != got.ONNX || want.Crop != got.Crop || !isSameSpeed {
		return fmt.Errorf("%w: expected those of %s, found those of %s", ErrMismatch, want, got)
	}
	isSameMerging := (want.Revision < encoder.DetailRevision) == (got.Revision < encoder.DetailRevision)
	if want.Precision == encoder.Fast && !isSameMerging {
		const format = "%w: Settings.Precision fast gives other features since release 0.3.0: give the photos"
		return fmt.Errorf(format, ErrMismatch)
	}
	return nil
}

// Like returns the collection with the views of want, or says why it cannot. Views and
// columns that have want's names in another order are put in want's order.
func (c *Collection) Like(want Source) (*Collection, error) {
	alike := *c
	alike.Views, alike.Source.Views = slices.Clone(c.Views), slices.Clone(c.Source.Views)
	if len(c.Views) > 0 && c.Source.Views == nil { // nothing is known of them, so only their widths can be checked
		return c, nil
	}
	return &alike, alike.conform(want)
}

func (c *Collection) conform(want Source) error {
	if len(c.Views) == 0 { // no item has features
		for _, view := range want.Views {
			c.Views = append(c.Views, matrix.View{Name: view.Name, X: matrix.F32{Cols: view.Columns}})
		}
		c.Source.Views = slices.Clone(want.Views)
	}
	var views []matrix.View
	var reordered Source
	for _, view := range want.Views {
		if at := slices.IndexFunc(c.Source.Views, func(v ViewSource) bool { return v.Name == view.Name }); at >= 0 {
			views, reordered.Views = append(views, c.Views[at]), append(reordered.Views, c.Source.Views[at])
		}
	}
	// An auxiliary view that is not wanted does no harm, so features of a later revision can serve an earlier model.
	hasAllMain := len(matrix.MainViews(views)) == len(matrix.MainViews(c.Views))
	if hasAllMain && len(views) == len(want.Views) {
		c.Views, c.Source = views, reordered
	}
	for v := range min(len(c.Views), len(want.Views)) {
		c.orderColumns(v, want.Views[v].Header)
	}
	if err := want.Check(c.Source); err != nil {
		return err
	}
	for i, view := range want.Views {
		c.Views[i].Name = view.Name
	}
	return nil
}

// orderColumns puts the columns of view v in the order of header, if it has the same names.
func (c *Collection) orderColumns(v int, header []string) {
	view, source := &c.Views[v], &c.Source.Views[v]
	if len(header) != len(source.Header) || slices.Equal(header, source.Header) {
		return
	}
	columnOf := map[string]int{}
	for j, name := range source.Header {
		columnOf[name] = j
	}
	from := make([]int, len(header))
	for j, name := range header {
		column, found := columnOf[name]
		if !found {
			return
		}
		from[j] = column
		delete(columnOf, name)
	}
	source.Header, view.X = header, view.X.Transpose().Gather(from).Transpose()
	if view.Origin != nil {
		view.Origin = seq.At(view.Origin, from)
	}
}
