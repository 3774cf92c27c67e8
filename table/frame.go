package table

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/matrix"
)

// Frame is a table of items in memory, such as a data frame. Its columns are told apart as those of a file are.
type Frame struct {
	Result
	// IDs names the rows. If it is nil, they are numbered. [Result.IDColumn] finds the column that holds them.
	IDs []string
	// Array, unless it is empty, is the only view, in numbers that float32 would round.
	Array matrix.F64
	// Photos are the columns that hold images.
	Photos []PhotoColumn
}

// PhotoColumn has an image for each row of a [Frame]. Their ids are the frame's.
type PhotoColumn struct {
	Name   string
	Images []Image
}

// sample returns the first rows as text, and a column for each of the table's: a list has only its first element.
func (r Result) sample() featureGrid {
	const mostRows = 64 // as of a file
	rows := min(r.Len(), mostRows)
	var head Memory
	for _, column := range r.Columns {
		if lists := column.Lists; lists.Cols > 0 {
			column.Lists = matrix.Column(seq.Tabulate(rows, func(i int) float32 { return lists.At(i, 0) }))
		} else if column.Numbers != nil {
			column.Numbers = column.Numbers[:rows]
		} else {
			column.Text = column.Text[:rows]
		}
		head.Columns = append(head.Columns, column)
	}
	return featureGrid{head.Grid()}
}

// IDColumn returns the column that would name the items in a file of features, or -1. Only the first rows count.
func (r Result) IDColumn() int { return r.sample().featureIDColumn() }

// Features is [ReadFeatures] for a frame, which it does not change. The name stands for the frame in messages.
func (f *Frame) Features(name string, options FeatureOptions) (*Features, error) {
	return readWhole(name, options, func(s *featureSource) error {
		b, err := f.block(options)
		if err != nil {
			return err
		}
		b.IDs = f.IDs
		if err := s.deliver(b); err != nil {
			return err
		}
		return s.checkCount()
	})
}

func (f *Frame) block(options FeatureOptions) (*block, error) {
	if x := f.Array; x.Cols > 0 {
		x.Data = slices.Clone(x.Data)
		return &block{views: []rawView{{name: defaultView, wide: x}}}, nil
	}
	if f.Len() == 0 {
		return nil, errors.New("it has no features")
	}
	sample := f.sample()
	plan, err := sample.planFeatures(options)
	if err != nil {
		return nil, err
	}
	b := plan.newBlock()
	if plan.note >= 0 {
		b.Notes = slices.Clone(f.Columns[plan.note].Text)
	}
	if plan.fingerprint >= 0 {
		b.Fingerprints = slices.Clone(f.Columns[plan.fingerprint].Text)
	}
	if plan.encoder >= 0 && slices.ContainsFunc(f.Columns[plan.encoder].Text, plan.isOtherEncoder) {
		return nil, errOtherEncoder
	}
	for _, columns := range plan.views {
		view, err := f.view(columns, sample)
		if err != nil {
			return nil, err
		}
		b.views = append(b.views, view)
	}
	return b, nil
}

// view copies some columns, since the checks that follow change the rows that have no features.
func (f *Frame) view(plan viewColumns, sample featureGrid) (rawView, error) {
	view := rawView{name: plan.name}
	if lists := f.Columns[plan.columns[0]].Lists; lists.Cols > 0 {
		view.narrow = lists
		view.narrow.Data = slices.Clone(lists.Data)
		return view, checkMemory(lists.Rows, lists.Cols, len(lists.Data)*bytesPerValue(false))
	}
	rows, cols := f.Len(), len(plan.columns)
	if err := checkMemory(rows, cols, rows*cols*bytesPerValue(true)); err != nil {
		return view, err
	}
	view.columns = sample.NamesOf(plan.columns)
	view.wide = matrix.New[float64](rows, cols)
	for k, j := range plan.columns {
		numbers, err := f.Columns[j].asNumbers()
		if err != nil {
			return view, err
		}
		for i, value := range numbers {
			view.wide.Set(i, k, value)
		}
	}
	return view, nil
}

// asNumbers also reads numbers that are held as text.
func (c ResultColumn) asNumbers() ([]float64, error) {
	numbers := c.Numbers
	for i, cell := range c.Text {
		value, isNumber := new(sheet.Sheet).Number(cell)
		if !isNumber {
			return nil, fmt.Errorf("row %d (counted from 0), %q: %.80q is not a number", i, c.Name, cell)
		}
		numbers = append(numbers, value)
	}
	return numbers, nil
}

// Images is [OpenImages] for a frame. Without a column of images, one of photos' paths will do,
// if the frame has no features or preferImages is set.
func (f *Frame) Images(name string, options FeatureOptions, preferImages bool) (*ImageTable, error) {
	columns := f.Photos
	if columns == nil {
		columns = f.namedPhotos(options, preferImages)
	}
	if options.Var != "" {
		columns = seq.Filter(columns, func(c PhotoColumn) bool { return strings.EqualFold(c.Name, options.Var) })
	}
	isEmbedding := func(c ResultColumn) bool { return c.Lists.Cols >= shortestEmbedding }
	if len(columns) == 0 || options.Var == "" && !preferImages && slices.ContainsFunc(f.Columns, isEmbedding) {
		return nil, nil
	}
	if len(columns) > 1 {
		return nil, errSeveralPhotoColumns(name, seq.Map(columns, func(c PhotoColumn) string { return c.Name }))
	}
	t := &ImageTable{Images: slices.Clone(columns[0].Images)}
	ids := f.IDs
	if ids == nil {
		ids = numbers(0, len(t.Images))
	}
	for i, id := range ids {
		t.Images[i].ID = id
	}
	return t, nil
}

// namedPhotos returns the first column of photos' paths, which may be that of the ids.
func (f *Frame) namedPhotos(options FeatureOptions, preferImages bool) []PhotoColumn {
	if f.Len() == 0 {
		return nil
	}
	sample := f.sample()
	j := sample.First(sample.HoldsPhotos)
	plan, err := sample.planFeatures(options)
	if j < 0 || err == nil && !preferImages {
		return nil
	}
	// The ids that embed gives lie under a folder that the frame does not name, so its features must serve.
	if _, notFound := os.Stat(f.Columns[j].Text[0]); notFound != nil && err == nil && plan.record != "" {
		return nil
	}
	images := seq.Map(f.Columns[j].Text, func(path string) Image { return Image{Path: path} })
	return []PhotoColumn{{Name: f.Columns[j].Name, Images: images}}
}
