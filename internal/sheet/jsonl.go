package sheet

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

const maxJSONKeys = 1 << 16

func (s *Sheet) openJSONLines(file io.Reader) {
	source, columns := newLines(decoded(file)), s.newFields()
	var decoder jsontext.Decoder
	s.next = func() (Row, error) {
		line, err := source.next()
		row := Row{Line: source.count}
		if err != nil || strings.TrimSpace(line) == "" {
			return row, err
		}
		row.Cells = make([]string, 0, len(s.Header))
		err = eachMember(&decoder, line, func(name string) error { return readJSONValue(&decoder, columns, name, &row) })
		if err != nil {
			return row, fmt.Errorf("row %d: %w", row.Line, err)
		}
		return row, nil
	}
}

// openJSON reads an array of objects, a row each, or one object that gives each name its value.
func (s *Sheet) openJSON(file io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(decoded(file), maxJSONBytes+1))
	if len(text) > maxJSONBytes {
		return fmt.Errorf("it is larger than %d MiB, the limit for JSON: save it as JSON Lines", maxJSONBytes>>20)
	} else if err != nil {
		return err
	}
	whole := WithoutNaN(string(text))
	if first, _, _ := strings.Cut(whole, "\n"); jsontext.Value(first).IsValid() && len(first) < len(strings.TrimSpace(whole)) {
		s.openJSONLines(strings.NewReader(whole))
		return nil
	}
	outer, columns, line := jsontext.NewDecoder(strings.NewReader(whole)), s.newFields(), 0
	start, err := outer.ReadToken()
	byName := start.Kind() == '{'
	if err != nil || start.Kind() != '[' && !byName {
		return errNotJSONTable
	}
	if byColumn.MatchString(whole[:min(len(whole), 1<<12)]) {
		return errors.New(`this JSON has an object for each column: save it by rows, in pandas with to_json(orient="records")`)
	}
	var inner jsontext.Decoder
	s.next = func() (Row, error) {
		if kind := outer.PeekKind(); kind == ']' || kind == '}' {
			return Row{}, io.EOF
		}
		line++
		row := Row{Line: line}
		if byName {
			name, err := outer.ReadToken()
			if err != nil {
				return row, fmt.Errorf("%w (%w)", errNotJSONTable, err)
			}
			row.set(columns.scalar("id"), name.String())
			if outer.PeekKind() != '{' {
				err = readJSONValue(outer, columns, "rating", &row)
				if err == nil && slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.HasPrefix(cell, "{") }) {
					err = errNotJSONTable
				}
				return row, err
			}
		}
		object, err := outer.ReadValue()
		if err != nil || object.Kind() != '{' {
			return row, fmt.Errorf("%w (row %d: %w)", errNotJSONTable, line, cmp.Or(err, errors.New("no object")))
		}
		err = eachMember(&inner, string(object), func(name string) error { return readJSONValue(&inner, columns, name, &row) })
		return row, err
	}
	return nil
}

// byColumn is how pandas writes a table by default.
var byColumn = regexp.MustCompile(`^\s*\{\s*"[^".\d]*":\s*\{\s*"\d+":[^{}]*"\d+":`)

const maxJSONBytes = 512 << 20

var errNotJSONTable = errors.New(`this JSON is not a table, such as [{"id": "a.jpg", "rating": 3}]: export CSV, with a name and a rating in each row`)

// eachMember calls read, which must consume the value, for each member of the object on a line.
func eachMember(decoder *jsontext.Decoder, line string, read func(name string) error) error {
	decoder.Reset(bytes.NewBufferString(WithoutNaN(line)))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.New(`each line must be one JSON object, such as {"id": "a.jpg", "rating": 3}`)
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return fmt.Errorf("each line must be one whole JSON object (%w)", err)
		}
		if token.Kind() == '}' {
			break
		}
		if err := read(token.String()); err != nil {
			return err
		}
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("something follows the JSON object: put each on a line of its own")
	}
	return nil
}

// WithoutNaN replaces the NaN that Python's json module writes, which is not JSON.
func WithoutNaN(line string) string {
	if !strings.Contains(line, "NaN") {
		return line
	}
	var out []byte
	for i, inString := 0, false; i < len(line); i++ {
		switch {
		case !inString && strings.HasPrefix(line[i:], "NaN"):
			out, i = append(out, "null"...), i+2
			continue
		case line[i] == '"':
			inString = !inString
		case line[i] == '\\' && i+1 < len(line):
			out, i = append(out, '\\'), i+1
		}
		out = append(out, line[i])
	}
	return string(out)
}

// readJSONValue spreads a list, and any lists within it, over columns.
func readJSONValue(decoder *jsontext.Decoder, columns *fields, name string, row *Row) error {
	for depth, index := decoder.StackDepth(), 0; ; {
		var err error
		if kind := decoder.PeekKind(); kind == '[' || kind == ']' {
			_, err = decoder.ReadToken()
		} else if cell, cellErr := readJSONCell(decoder); cellErr != nil {
			err = cellErr
		} else if decoder.StackDepth() == depth {
			row.set(columns.scalar(name), cell)
		} else {
			row.set(columns.element(name, index), cell)
			index++
		}
		switch {
		case err != nil:
			return fmt.Errorf("%q is not valid JSON (%w)", name, err)
		case len(columns.sheet.Header) > MaxColumns || len(columns.scalars) > maxJSONKeys:
			return fmt.Errorf("more than %d keys or %d values, the limit", maxJSONKeys, MaxColumns)
		case decoder.StackDepth() == depth:
			return nil
		}
	}
}

func readJSONCell(decoder *jsontext.Decoder) (string, error) {
	value, err := decoder.ReadValue()
	switch {
	case err != nil || value.Kind() == 'n':
		return "", err
	case value.Kind() == '"':
		text, err := jsontext.AppendUnquote(nil, value)
		return string(text), err
	}
	return string(value), nil
}

// editJSON returns the object on a line with some of its values replaced or added.
func editJSON(line string, header []string, cells map[int]any) (string, error) {
	var decoder jsontext.Decoder
	var members []string
	cells = maps.Clone(cells)
	err := eachMember(&decoder, line, func(name string) error {
		value, err := decoder.ReadValue()
		j := slices.Index(header, name)
		if cell, changed := cells[j]; changed {
			value = jsonValue(cell)
			delete(cells, j)
		}
		members = append(members, fmt.Sprintf("%s: %s", jsonValue(name), value))
		return err
	})
	for _, j := range slices.Sorted(maps.Keys(cells)) {
		members = append(members, fmt.Sprintf("%s: %s", jsonValue(header[j]), jsonValue(cells[j])))
	}
	return "{" + strings.Join(members, ", ") + "}", err
}

func jsonValue(cell any) []byte {
	switch cell := cell.(type) {
	case string:
		return appendJSONText(nil, cell)
	case float64:
		return appendJSONNumber(nil, cell, 64)
	}
	return []byte("null")
}

func appendJSONText(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // fails only on what ValidText replaces
	return dst
}

func appendJSONNumber(dst []byte, value float64, bits int) []byte {
	if math.IsNaN(value) {
		return append(dst, "null"...)
	}
	return AppendNumber(dst, value, bits)
}

type jsonWriter struct{ w io.Writer }

func (jsonWriter) start([]Column) error { return nil }

func (j jsonWriter) write(columns []Column) error {
	return writeLines(j.w, columns, func(line []byte, i int) []byte {
		line = append(line, '{')
		text := func(text string) { line = append(appendJSONText(line, text), ',') }
		number := func(value float64, bits int) { line = append(appendJSONNumber(line, value, bits), ',') }
		for k := range columns {
			isList := columns[k].Lists.Cols > 0
			if line = append(appendJSONText(line, columns[k].Name), ':'); isList {
				line = append(line, '[')
			}
			if eachCell(columns[k:k+1], i, text, number); isList {
				line = append(line[:len(line)-1], "],"...)
			}
		}
		return append(line[:len(line)-1], "}\n"...)
	})
}

func (jsonWriter) finish() error { return nil }
