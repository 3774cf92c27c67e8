package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/table/internal/array"
	"facefold/table/internal/sheet"
)

// readArrays reads a .npy, .npz or .mat file.
func (s *featureSource) readArrays(ctx context.Context, path string) error {
	file, err := array.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	chosen, err := featureArrays(file.Arrays, splitNames(s.Var))
	if err != nil {
		return err
	}
	readers, cols := make([]*array.Rows, len(chosen)), 0
	for k, a := range chosen {
		if readers[k], err = a.Rows(s.Transpose); err != nil {
			return inArray(a, err)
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
				return inArray(a, err)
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

func inArray(a *array.Array, err error) error {
	if a.Name == "" || err == nil {
		return err
	}
	return fmt.Errorf("array %q: %w", a.Name, err)
}

// featureArrays picks the arrays that hold features.
func featureArrays(arrays []*array.Array, asked []string) ([]*array.Array, error) {
	if len(arrays) == 1 && arrays[0].Name == "" {
		asked = nil // meant for another file
	}
	candidates := seq.Filter(arrays, func(a *array.Array) bool { return a.IsNumeric() && a.Len() > 0 })
	if len(asked) > 0 {
		var err error
		if candidates, err = namedArrays(arrays, asked); err != nil {
			return nil, err
		}
	}
	// Vectors beside a matrix are its labels or ids, and so is a matrix with a label's name.
	candidates = prefer(candidates, func(a *array.Array) bool { return !a.IsVector() })
	if len(asked) == 0 {
		candidates = prefer(candidates, func(a *array.Array) bool { return !roleOf(a.Name).isTarget() && key(a.Name) != "y" })
		candidates = prefer(candidates, func(a *array.Array) bool { return roleOf(a.Name) != idRole && a.Len() > 1 })
	}
	for _, a := range arrays {
		if a.Problem != nil && (len(candidates) == 0 || slices.Contains(candidates, a) || len(asked) == 0 && !a.IsVector() && candidates[0].IsVector()) {
			return nil, inArray(a, a.Problem)
		}
	}
	switch hasIDs := slices.ContainsFunc(arrays, func(a *array.Array) bool { return a.Name == "ids" }); {
	case len(candidates) == 0 || slices.ContainsFunc(candidates, (*array.Array).IsText):
		return nil, fmt.Errorf("features must be an array of numbers; it holds %s", listArrays(arrays))
	case len(candidates) > 1 && len(asked) == 0 && !hasIDs:
		return nil, fmt.Errorf("the features could be %s: choose with FeatureOptions.Var NAME", listArrays(candidates))
	}
	return candidates, nil
}

func namedArrays(arrays []*array.Array, asked []string) (found []*array.Array, err error) {
	for _, name := range asked {
		at := indexOfName(seq.Map(arrays, func(a *array.Array) string { return a.Name }), name)
		if at < 0 {
			return nil, fmt.Errorf("it has no array %q, only %s", name, listArrays(arrays))
		}
		found = append(found, arrays[at])
	}
	return found, nil
}

func listArrays(arrays []*array.Array) string {
	return cmp.Or(strings.Join(seq.Map(arrays[:min(len(arrays), 12)], (*array.Array).String), ", "), "nothing")
}

// describeItems reads the ids, the notes and the record that lie beside the features.
func (s *featureSource) describeItems(arrays, views []*array.Array, count int) (about Features, err error) {
	ids, err := idArray(seq.Filter(arrays, func(a *array.Array) bool { return !slices.Contains(views, a) }), count)
	if err != nil {
		return about, err
	}
	for _, a := range arrays {
		switch {
		case a == ids && (a.Problem == nil || s.IDs == ""):
			about.IDs, err = a.Strings()
		case a.IsText() && roleOf(a.Name) == noteRole && a.Len() == count:
			about.Notes, err = a.Strings()
		case a.IsText() && roleOf(a.Name) == fingerprintRole && a.Len() == count:
			about.Fingerprints, err = a.Strings()
		case a.IsText() && a.Name == encoderName && a.Len() == 1:
			var record []string
			if record, err = a.Strings(); err == nil {
				about.Encoder = encoderRecord(record[0])
			}
		case !slices.Contains(views, a):
			about.Ignored = append(about.Ignored, a.Name)
		}
		if err != nil {
			return about, inArray(a, err)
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

// idArray finds the array that names count items, or nil if there is none.
func idArray(arrays []*array.Array, count int) (*array.Array, error) {
	namesItems := func(a *array.Array) bool { return roleOf(a.Name) == photoRole || roleOf(a.Name) == idRole }
	candidates := seq.Filter(arrays, func(a *array.Array) bool {
		return a.IsVector() && (namesItems(a) || a.IsText() && roleOf(a.Name) == unknownRole && a.Name != encoderName && isDistinct(a))
	})
	fitting := seq.Filter(candidates, func(a *array.Array) bool { return a.Len() == count })
	fitting = prefer(prefer(fitting, namesItems), func(a *array.Array) bool { return !a.IsNumeric() })
	switch fitting = prefer(fitting, func(a *array.Array) bool { return a.Name == "ids" }); len(fitting) {
	case 0:
		if named := seq.Filter(candidates, func(a *array.Array) bool { return namesItems(a) && a.Len() > 1 }); len(named) > 0 {
			return nil, fmt.Errorf("there are %d rows, but the array %v names another number of items (FeatureOptions.Transpose takes columns as rows)", count, named[0])
		}
		return nil, nil
	case 1:
		return fitting[0], nil
	}
	return nil, errors.New("the ids could be " + listArrays(fitting) + `: save the right one under the name "ids"`)
}

func isDistinct(a *array.Array) bool {
	texts, err := a.Strings()
	return err == nil && firstRepeat(texts) < 0
}

// prefer narrows a choice to those that pass a test, unless none does.
func prefer[T any](all []T, test func(T) bool) []T {
	if kept := seq.Filter(all, test); len(kept) > 0 {
		return kept
	}
	return all
}
