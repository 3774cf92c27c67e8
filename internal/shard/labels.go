package shard

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/sheet"
)

// Label is one thing that a shard says of its rows.
type Label struct {
	Name string
	// Cells has one for each row. It is empty where the shard says nothing.
	Cells []string
	// IsClass is set if the cells are classes, even where they are numbers.
	IsClass bool
}

// Labels are all that a shard says of its rows.
type Labels struct {
	Columns []Label
	// Damaged names the files of labels that cannot be read, and says why.
	Damaged []string
}

const (
	mostLabels    = 256
	mostLabelSize = 1 << 20
)

// keyOf returns a name up to the first point in its last element. WebDataset takes the files of one key for a sample.
func keyOf(name string) string {
	folder, base := path.Split(name)
	start, _, _ := strings.Cut(base, ".")
	return folder + start
}

// IsLabelFile tells whether a name in an archive has an extension that WebDataset reads as a number, text or JSON.
func IsLabelFile(name string) bool {
	extensions := []string{".cls", ".cls2", ".class", ".index", ".inx", ".count", ".txt", ".text", ".json", ".jsn"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// ArchiveLabels reads the files beside some photos in an archive. Each photo is a row.
// KEY.cls gives the label cls, KEY.caption.txt the label caption, and KEY.json a label for each of its values.
func ArchiveLabels(ctx context.Context, file string, photos []string) (Labels, error) {
	inside, err := contentsOf(file)
	if err != nil {
		return Labels{}, err
	}
	a, isArchive := inside.(*archive)
	if !isArchive {
		return Labels{}, nil
	}
	owners := ownersOf(photos)
	t := labelTable{rows: len(photos), places: map[string]int{}}
	for _, name := range a.names {
		if err := ctx.Err(); err != nil {
			return Labels{}, err
		}
		if !IsLabelFile(name) {
			continue
		}
		if rows, label := owners.of(name); rows != nil {
			if err := t.read(a.members[name], rows, label, strings.ToLower(path.Ext(name))); err != nil {
				t.Damaged = append(t.Damaged, fmt.Sprintf("%s: %v", name, err))
			}
		}
	}
	return t.Labels, nil
}

// owners finds the rows that a file of labels is about.
type owners struct{ byName, byKey map[string][]int }

func ownersOf(photos []string) owners {
	o := owners{map[string][]int{}, map[string][]int{}}
	for row, name := range photos {
		for _, start := range []string{name, filenames.Stem(name)} {
			o.byName[start] = append(o.byName[start], row)
		}
		o.byKey[keyOf(name)] = append(o.byKey[keyOf(name)], row)
	}
	return o
}

// of tries the whole name before the key, since 2024.06.01.txt is not about 2024.06.02.jpg.
func (o owners) of(name string) (rows []int, label string) {
	stem := filenames.Stem(name)
	if rows := o.byName[stem]; rows != nil {
		return rows, strings.ToLower(name[len(stem)+1:])
	}
	key := keyOf(name)
	if key == stem {
		return o.byKey[key], strings.ToLower(name[len(stem)+1:])
	}
	return o.byKey[key], strings.ToLower(stem[len(key)+1:])
}

type labelTable struct {
	Labels
	rows   int
	places map[string]int
}

func (t *labelTable) read(file member, rows []int, label, extension string) error {
	if file.size > mostLabelSize {
		return errors.New("it is larger than 1 MiB")
	}
	data, err := file.read()
	if err != nil {
		return err
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if extension != ".json" && extension != ".jsn" {
		isClass := strings.HasPrefix(extension, ".cl") || label == "cls"
		t.set(Label{Name: label, IsClass: isClass}, rows, string(data))
		return nil
	}
	values, err := valuesIn(data)
	for _, value := range values {
		name := value.path
		if name == "" {
			name = label
		} else if "."+label != extension {
			name = label + "." + name
		}
		t.set(Label{Name: name}, rows, value.text)
	}
	return err
}

// set leaves a cell as it is once it is filled, so a second file that says the same costs nothing.
func (t *labelTable) set(label Label, rows []int, cell string) {
	place, isKnown := t.places[label.Name]
	if !isKnown && len(t.Columns) == mostLabels {
		return
	}
	if !isKnown {
		place = len(t.Columns)
		t.places[label.Name] = place
		label.Cells = make([]string, t.rows)
		t.Columns = append(t.Columns, label)
	}
	for _, row := range rows {
		if cells := t.Columns[place].Cells; cells[row] == "" {
			cells[row] = cell
		}
	}
}

type jsonValue struct{ path, text string }

// valuesIn lists the texts, numbers and truths that lie in no list. Points join the names of nested objects.
func valuesIn(data []byte) (values []jsonValue, err error) {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	decoder := jsontext.NewDecoder(strings.NewReader(sheet.WithoutNaN(string(data))), lenient...)
	for {
		if decoder.PeekKind() == '[' {
			if err := decoder.SkipValue(); err != nil {
				return nil, err
			}
			continue
		}
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		within, count := decoder.StackIndex(decoder.StackDepth())
		isName := within == '{' && count%2 == 1
		if !isName && strings.ContainsRune(`"0tf`, rune(token.Kind())) {
			names := slices.Collect(decoder.StackPointer().Tokens())
			values = append(values, jsonValue{strings.Join(names, "."), token.String()})
		}
	}
}

// ParquetLabels reads the columns of single values in a Parquet file, apart from some.
func ParquetLabels(path string, apartFrom map[string]bool) (Labels, error) {
	file, err := sheet.OpenParquet(path)
	if err != nil {
		return Labels{}, err
	}
	defer file.Close()
	var labels Labels
	for _, column := range file.Columns {
		if column.IsList || column.IsBinary() || apartFrom[column.Name] || len(labels.Columns) == mostLabels {
			continue
		}
		cells, isClass, err := file.Labels(column)
		if err != nil {
			return Labels{}, err
		}
		labels.Columns = append(labels.Columns, Label{Name: column.Name, Cells: cells, IsClass: isClass})
	}
	return labels, nil
}
