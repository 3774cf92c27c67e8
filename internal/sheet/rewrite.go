package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"facefold/internal/atomicfile"

	"golang.org/x/text/encoding/unicode"
)

// Edit changes one row.
type Edit struct {
	Line  int         // 0 adds a row at the end
	Cells map[int]any // by column: a string, a float64, or nil to empty the cell
	// Remove takes the row out of a text file. In a workbook, only the Cells are set.
	Remove bool
	// SpareFormulas makes it an error to replace one.
	SpareFormulas bool
}

// CanWrite tells whether [Write] knows the format.
func (f Format) CanWrite() bool { return f != Unknown && f != JSON }

// CanRewrite tells whether [Sheet.Rewrite] knows the format.
func (f Format) CanRewrite() bool { return f != Parquet && f != JSON }

// Rewrite writes the file whose rows have all been read through s. It changes only what the edits say,
// and adds columns of the given names, from the column numbered width on.
// It returns the line of each edit in a text file, once the rows are added and before any is removed.
func (s *Sheet) Rewrite(w io.Writer, edits []Edit, width int, newColumns []string) (lines []int, err error) {
	file, err := atomicfile.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	header := s.Header
	if len(newColumns) > 0 {
		header = slices.Concat(s.Header, make([]string, width-len(s.Header)), newColumns)
	}
	if len(newColumns) > 0 && !s.named {
		names := Edit{Line: s.HeaderLine, Cells: map[int]any{}}
		for k, name := range newColumns {
			names.Cells[width+k] = name
		}
		edits = append(slices.Clip(edits), names)
	}
	if FormatOf(s.path) == Excel {
		return nil, s.rewriteExcel(w, file, edits)
	}
	var original bytes.Buffer
	if info, err := file.Stat(); err == nil {
		original.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := original.ReadFrom(file); err != nil {
		return nil, err
	}
	text := original.Bytes()
	w = encodedLike(text, w)
	if _, isPlain := w.(plainWriter); !isPlain {
		if text, err = io.ReadAll(decoded(&original)); err != nil {
			return nil, err
		}
	}
	rewriter := &rewriter{Sheet: s, header: header, widen: len(newColumns) > 0 && s.separator > ' '}
	return rewriter.write(w, text, edits)
}

// plainWriter is one that needs no encoding.
type plainWriter struct{ io.Writer }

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
	return plainWriter{w}
}

// rewriter edits a text file. It splits only the rows that change, so that one answer is quick among many.
type rewriter struct {
	*Sheet
	header []string
	widen  bool // every row gets the new columns' separators

	out    bytes.Buffer
	line   int // the last that was taken
	ending string
}

func (r *rewriter) write(w io.Writer, text []byte, edits []Edit) (lines []int, err error) {
	byLine := map[int]Edit{}
	for _, edit := range edits {
		byLine[edit.Line] = edit
	}
	first := text[:lineEnd(text)]
	r.ending = cmp.Or(string(first[len(bytes.TrimRight(first, "\r\n")):]), "\n")
	r.out.Grow(len(text) + 1<<10)
	for wanted := slices.Sorted(maps.Keys(byLine)); len(text) > 0 && err == nil; {
		r.line++
		for len(wanted) > 0 && wanted[0] < r.line {
			wanted = wanted[1:]
		}
		size := cmp.Or(lineEnd(text), len(text))
		if len(wanted) > 0 && wanted[0] == r.line || r.widen && r.line > r.HeaderLine {
			size, err = r.editFirst(text, byLine[r.line])
		} else {
			r.out.Write(text[:size])
		}
		text = text[size:]
	}
	for _, edit := range edits {
		if edit.Line == 0 && err == nil {
			err = r.add(edit)
			edit.Line = r.line
		}
		lines = append(lines, edit.Line)
	}
	if err == nil {
		_, err = r.out.WriteTo(w)
	}
	return lines, err
}

// editFirst writes the text's first row as the edit says, and returns its size. A quoted cell may span lines.
func (r *rewriter) editFirst(text []byte, edit Edit) (size int, err error) {
	var body string
	var cells []string
	for closed := false; !closed; r.line++ {
		if size == len(text) {
			return 0, errors.New("a quote is not closed")
		}
		size += cmp.Or(lineEnd(text[size:]), len(text)-size)
		body = strings.TrimRight(string(text[:size]), "\r\n")
		if closed = r.separator == 0; !closed {
			cells, closed = split(body, r.separator)
		}
	}
	r.line--
	ending := text[len(body):size]
	if body != "" {
		body, err = r.editRecord(body, cells, r.header, edit.Cells)
	}
	if !edit.Remove {
		r.out.WriteString(body)
		r.out.Write(ending)
	}
	return size, err
}

func (r *rewriter) add(edit Edit) error {
	body, err := r.editRecord("{}", nil, r.header, edit.Cells)
	if written := r.out.Bytes(); len(written) > 0 && lineEnd(written[len(written)-1:]) == 0 {
		r.out.WriteString(r.ending)
	}
	r.out.WriteString(body + r.ending)
	r.line++
	return err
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
