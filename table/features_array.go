package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/array"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// readArrays reads a .npy, .npz or .mat file.
func (s *featureSource) readArrays(ctx context.Context, path string) error {
	file, err := array.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	chosen, err := featureArrays(file.Arrays, grid.SplitNames(s.Var))
	if err != nil {
		return err
	}
	readers, cols := make([]*array.Rows, len(chosen)), 0
	for k, a := range chosen {
		if readers[k], err = a.Rows(s.Transpose); err != nil {
			return grid.InArray(a, err)
		}
		if cols += readers[k].Cols; readers[k].Count != readers[0].Count {
			return fmt.Errorf("the arrays %v and %v do not have the same number of rows: choose one with FeatureOptions.Var", chosen[0], a)
		}
	}
	count := readers[0].Count
	if count > maxItems {
		return errTooManyItems
	} else if cols > sheet.MaxColumns {
		return fmt.Errorf("it has more than %d columns, the limit (FeatureOptions.Transpose takes columns as rows)", sheet.MaxColumns)
	}
	step := blockRows(cols)
	if s.whole {
		step = count
	}
	if err := checkArrayMemory(chosen, readers, min(step, count)); err != nil {
		return err
	}
	about, err := s.describeItems(file.Arrays, chosen, count)
	if err != nil {
		return err
	}
	for from := 0; from < count; from += step {
		to := min(from+step, count)
		b := &block{Features: about}
		b.IDs, b.Notes = part(about.IDs, from, to), part(about.Notes, from, to)
		b.Fingerprints = part(about.Fingerprints, from, to)
		for k, a := range chosen {
			view := rawView{name: cmp.Or(a.Name, defaultView)}
			if a.FitsFloat32() {
				view.narrow, err = array.Read[float32](ctx, readers[k], to-from)
			} else {
				view.wide, err = array.Read[float64](ctx, readers[k], to-from)
			}
			if err != nil {
				return grid.InArray(a, err)
			}
			b.views = append(b.views, view)
		}
		if err := s.deliver(b); err != nil {
			return err
		}
	}
	return nil
}

func checkArrayMemory(arrays []*array.Array, readers []*array.Rows, rows int) error {
	bytes, cols := rows*bytesPerItem, 0
	for k, reader := range readers {
		bytes, cols = bytes+rows*reader.Cols*bytesPerValue(!arrays[k].FitsFloat32())+reader.HeldBytes(), cols+reader.Cols
	}
	return checkMemory(readers[0].Count, cols, bytes)
}

func part(texts []string, from, to int) []string {
	if texts == nil {
		return nil
	}
	return texts[from:to:to]
}

// featureArrays picks the arrays that hold features.
func featureArrays(arrays []*array.Array, asked []string) ([]*array.Array, error) {
	if len(arrays) == 1 && arrays[0].Name == "" {
		asked = nil // meant for another file
	}
	candidates := seq.Filter(arrays, func(a *array.Array) bool { return a.IsNumeric() && a.Len() > 0 })
	if len(asked) > 0 {
		var err error
		if candidates, err = grid.NamedArrays(arrays, asked); err != nil {
			return nil, err
		}
	}
	// Vectors beside a matrix are its labels or ids, and so is a matrix with a label's name.
	candidates = seq.Prefer(candidates, func(a *array.Array) bool { return !a.IsVector() })
	if len(asked) == 0 {
		candidates = seq.Prefer(candidates, func(a *array.Array) bool {
			return !grid.RoleOf(a.Name).IsTarget() && grid.Key(a.Name) != "y"
		})
		candidates = seq.Prefer(candidates, func(a *array.Array) bool {
			return grid.RoleOf(a.Name) != grid.ID && a.Len() > 1
		})
	}
	for _, a := range arrays {
		if a.Problem != nil && (len(candidates) == 0 || slices.Contains(candidates, a) || len(asked) == 0 && !a.IsVector() && candidates[0].IsVector()) {
			return nil, grid.InArray(a, a.Problem)
		}
	}
	switch hasIDs := slices.ContainsFunc(arrays, func(a *array.Array) bool { return a.Name == "ids" }); {
	case len(candidates) == 0 || slices.ContainsFunc(candidates, (*array.Array).IsText):
		return nil, fmt.Errorf("features must be an array of numbers; it holds %s", grid.ListArrays(arrays))
	case len(candidates) > 1 && len(asked) == 0 && !hasIDs:
		return nil, fmt.Errorf("the features could be %s: choose with FeatureOptions.Var NAME", grid.ListArrays(candidates))
	}
	return candidates, nil
}

// describeItems reads the ids, the notes and the record that lie beside the features.
func (s *featureSource) describeItems(arrays, views []*array.Array, count int) (about Features, err error) {
	ids, err := grid.IDArray(seq.Filter(arrays, func(a *array.Array) bool { return !slices.Contains(views, a) }), count)
	if err != nil {
		return about, err
	}
	for _, a := range arrays {
		switch {
		case a == ids && (a.Problem == nil || s.IDs == ""):
			about.IDs, err = a.Strings()
		case a.IsText() && grid.RoleOf(a.Name) == grid.Note && a.Len() == count:
			about.Notes, err = a.Strings()
		case a.IsText() && grid.RoleOf(a.Name) == grid.Fingerprint && a.Len() == count:
			about.Fingerprints, err = a.Strings()
		case a.IsText() && a.Name == grid.EncoderName && a.Len() == 1:
			var record []string
			if record, err = a.Strings(); err == nil {
				about.Encoder = encoderRecord(record[0])
			}
		case !slices.Contains(views, a):
			about.Ignored = append(about.Ignored, a.Name)
		}
		if err != nil {
			return about, grid.InArray(a, err)
		}
	}
	return about, nil
}

// encoderRecord tells embed's record from a user's own mention of an encoder.
func encoderRecord(text string) string {
	if strings.HasPrefix(text, "{") {
		return text
	}
	return ""
}
