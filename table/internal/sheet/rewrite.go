package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"facefold/internal/atomicfile"

	"golang.org/x/text/encoding/unicode"
)

// Edit changes one row.
type Edit struct {
	Line   int         // 0 adds a row at the end
	Cells  map[int]any // by column: a string, a float64, or nil to empty the cell
	Remove bool
}

// CanWrite tells whether [Write] knows the format.
func (f Format) CanWrite() bool { return f != Unknown && f != JSON }

// CanRewrite tells whether [Sheet.Rewrite] knows the format.
func (f Format) CanRewrite() bool { return f != Parquet && f != JSON }

// Rewrite writes the file that s was read from, changed only by the edits and
// by more columns of the given names. lastLine is that of its last row.
func (s *Sheet) Rewrite(w io.Writer, edits []Edit, newColumns []string, lastLine int) error {
	file, err := atomicfile.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if len(newColumns) > 0 && !s.named {
		names := Edit{Line: s.HeaderLine, Cells: map[int]any{}}
		for k, name := range newColumns {
			names.Cells[len(s.Header)+k] = name
		}
		edits = append(slices.Clip(edits), names)
	}
	if FormatOf(s.path) == Excel {
		return s.rewriteExcel(w, file, edits, max(lastLine, s.HeaderLine))
	}
	original, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	text, err := s.rewriteLines(newLines(decoded(bytes.NewReader(original))), edits, slices.Concat(s.Header, newColumns))
	if err == nil {
		_, err = io.WriteString(encodedLike(original, w), text)
	}
	return err
}

// encodedLike writes the byte-order mark and the encoding that the original has.
func encodedLike(original []byte, w io.Writer) io.Writer {
	switch {
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Writer(w)
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Writer(w)
	case bytes.HasPrefix(original, []byte("\ufeff")):
		return unicode.UTF8BOM.NewEncoder().Writer(w)
	}
	return w
}

func (s *Sheet) rewriteLines(source *lines, edits []Edit, header []string) (string, error) {
	byLine := map[int]Edit{}
	for _, edit := range edits {
		byLine[edit.Line] = edit
	}
	var out strings.Builder
	usualEnding, lastEnding := "", "\n"
	for {
		row, record, err := source.record(s.separator)
		if errors.Is(err, io.EOF) {
			break
		}
		body := strings.TrimRight(record, "\r\n")
		ending := record[len(body):]
		edit, edited := byLine[row.Line]
		if widen := len(header) > len(s.Header) && s.separator > ' ' && row.Line > s.HeaderLine && body != ""; err == nil && (edited || widen) {
			body, err = s.editRecord(body, row.Cells, header, edit.Cells)
		}
		if err != nil {
			return "", err
		}
		if usualEnding = cmp.Or(usualEnding, ending); !edit.Remove {
			out.WriteString(body + ending)
			lastEnding = ending
		}
	}
	usualEnding = cmp.Or(usualEnding, "\n")
	for _, edit := range edits {
		if edit.Line == 0 {
			body, err := s.editRecord("{}", nil, header, edit.Cells)
			if err != nil {
				return "", err
			}
			if lastEnding == "" {
				out.WriteString(usualEnding)
			}
			out.WriteString(body + usualEnding)
			lastEnding = usualEnding
		}
	}
	return out.String(), nil
}

// editRecord leaves the other cells as they stand in the file.
func (s *Sheet) editRecord(record string, raw, header []string, cells map[int]any) (string, error) {
	if s.named {
		return editJSON(record, header, cells)
	}
	row := Row{Cells: raw}
	if len(header) > len(raw) {
		row.set(len(header)-1, "")
	}
	for j, cell := range cells {
		text, _ := cell.(string)
		if value, isNumber := cell.(float64); isNumber {
			if text = FormatNumber(value); s.decimalComma {
				text = strings.Replace(text, ".", ",", 1)
			}
			if s.separator != ',' {
				row.set(j, text)
				continue
			}
		}
		row.set(j, string(appendQuoted(nil, text, s.separator)))
	}
	for j, cell := range row.Cells {
		if cell == "" && s.separator == ' ' {
			row.Cells[j] = "NA"
		}
	}
	return strings.Join(row.Cells, string(s.separator)), nil
}
