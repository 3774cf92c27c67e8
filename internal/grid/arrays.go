package grid

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"facefold/internal/array"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// EncoderName is that of the array or column in which embed records its settings.
const EncoderName = "encoder"

// NamedArrays finds each of the names.
func NamedArrays(arrays []*array.Array, asked []string) (found []*array.Array, err error) {
	for _, name := range asked {
		at := IndexOfName(seq.Map(arrays, func(a *array.Array) string { return a.Name }), name)
		if at < 0 {
			return nil, fmt.Errorf("it has no array %q, only %s", name, ListArrays(arrays))
		}
		found = append(found, arrays[at])
	}
	return found, nil
}

// ListArrays describes some for a message.
func ListArrays(arrays []*array.Array) string {
	return cmp.Or(strings.Join(seq.Map(arrays[:min(len(arrays), 12)], (*array.Array).String), ", "), "nothing")
}

// IDArray finds the array that names count items, or nil if there is none.
func IDArray(arrays []*array.Array, count int) (*array.Array, error) {
	namesItems := func(a *array.Array) bool { return RoleOf(a.Name) == Photo || RoleOf(a.Name) == ID }
	candidates := seq.Filter(arrays, func(a *array.Array) bool {
		mayBeNames := a.IsText() && RoleOf(a.Name) == Unknown && a.Name != EncoderName
		return a.IsVector() && (namesItems(a) || mayBeNames && isDistinct(a))
	})
	fitting := seq.Filter(candidates, func(a *array.Array) bool { return a.Len() == count })
	fitting = seq.Prefer(seq.Prefer(fitting, namesItems), func(a *array.Array) bool { return !a.IsNumeric() })
	switch fitting = seq.Prefer(fitting, func(a *array.Array) bool { return a.Name == "ids" }); len(fitting) {
	case 0:
		isNamed := func(a *array.Array) bool { return namesItems(a) && a.Len() > 1 }
		if named := seq.Filter(candidates, isNamed); len(named) > 0 {
			const format = "there are %d rows, but the array %v names another number of items " +
				"(FeatureOptions.Transpose takes columns as rows)"
			return nil, fmt.Errorf(format, count, named[0])
		}
		return nil, nil
	case 1:
		return fitting[0], nil
	}
	return nil, errors.New("the ids could be " + ListArrays(fitting) + `: save the right one under the name "ids"`)
}

func isDistinct(a *array.Array) bool {
	texts, err := a.Strings()
	return err == nil && seq.FirstRepeat(texts) < 0
}

// InArray makes an error name its array.
func InArray(a *array.Array, err error) error {
	if a.Name == "" || err == nil {
		return err
	}
	return fmt.Errorf("array %q: %w", a.Name, err)
}

// OfArrays lays vectors side by side, after the ids, which may be nil.
func OfArrays(ids *array.Array, vectors []*array.Array) (*Grid, error) {
	if vectors[0].Len() > MaxRows {
		return nil, fmt.Errorf("it has more than %d values, the limit", MaxRows)
	}
	rows := make([]sheet.Row, vectors[0].Len())
	file := &sheet.Sheet{}
	for _, a := range append([]*array.Array{ids}, vectors...) {
		if a == nil {
			continue
		}
		cells, err := a.Strings()
		if err != nil {
			return nil, InArray(a, err)
		}
		for i, cell := range cells {
			rows[i] = sheet.Row{Line: i + 1, Cells: append(rows[i].Cells, cell)}
		}
		file.Header = append(file.Header, cmp.Or(a.Name, "rating"))
	}
	return New(file, rows), nil
}
