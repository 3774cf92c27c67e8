package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxCellLines bounds a quoted cell, so that a stray quote cannot swallow a file.
const maxCellLines = 200

// decoded reads UTF-8, or what a byte-order mark names.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// lines reads text a line at a time, whichever way its lines end.
type lines struct {
	scanner *bufio.Scanner
	count   int
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 1<<16), maxLineBytes)
	searched := 0 // so that a long line is searched once, however many reads it takes
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := lineEnd(data[searched:])
		if end += searched; end == searched || end == len(data) && data[end-1] == '\r' {
			if !atEOF || len(data) == 0 {
				searched = max(len(data)-1, 0)
				return 0, nil, nil
			}
			end = len(data)
		}
		searched = 0
		return end, data[:end], nil
	})
	return &lines{scanner: scanner}
}

// lineEnd returns the length of the first line with its ending, or 0 if it has none.
func lineEnd(data []byte) int {
	const window = 512 // keeps a file without line feeds from being searched to its end for every line
	for from := 0; from < len(data); from += window {
		part := data[from:min(from+window, len(data))]
		feed := bytes.IndexByte(part, '\n')
		if feed >= 0 {
			part = part[:feed]
		}
		if at := bytes.IndexByte(part, '\r'); at >= 0 {
			if bytes.HasPrefix(data[from+at:], []byte("\r\n")) {
				at++
			}
			return from + at + 1
		}
		if feed >= 0 {
			return from + feed + 1
		}
	}
	return 0
}

// next returns a line with its ending.
func (l *lines) next() (string, error) {
	l.count++
	switch {
	case l.scanner.Scan():
		return l.scanner.Text(), nil
	case errors.Is(l.scanner.Err(), bufio.ErrTooLong):
		return "", fmt.Errorf("row %d is longer than %d MiB, the limit", l.count, maxLineBytes>>20)
	case l.scanner.Err() != nil:
		return "", l.scanner.Err()
	}
	return "", io.EOF
}

// record returns the next row's cells as they stand in the file.
// Without a separator a row is one line, and has no cells.
func (l *lines) record(separator byte) (row Row, err error) {
	text, err := l.next()
	if row.Line = l.count; err != nil || separator == 0 {
		return row, err
	}
	for {
		body := strings.TrimRight(text, "\r\n")
		if separator != ' ' && strings.Count(body, string(separator)) > MaxColumns {
			return Row{}, tooWide(row.Line)
		}
		var closed bool
		if row.Cells, closed = split(body, separator); closed {
			return row, nil
		}
		more, err := l.next()
		if errors.Is(err, io.EOF) || l.count-row.Line > maxCellLines || len(text) > 1<<20 {
			return Row{}, fmt.Errorf("row %d opens a quote that is not closed", row.Line)
		} else if err != nil {
			return Row{}, err
		}
		text += more
	}
}

func (s *Sheet) openText(file io.Reader, format Format) error {
	text := bufio.NewReaderSize(decoded(file), 1<<18)
	head, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if start := head[:min(len(head), 512)]; bytes.Count(start, []byte{0}) > len(start)/16 {
		return errors.New("this is not a text table: save it as CSV in UTF-8, or give it the extension of its format (.xlsx, .parquet, .npy, .npz, .mat)")
	}
	if start := strings.ToLower(string(bytes.TrimSpace(head[:min(len(head), 512)]))); strings.HasPrefix(start, "<?xml") || strings.HasPrefix(start, "<!doctype") {
		return errors.New("this is XML or HTML, not a table: export CSV, with a name and a rating in each row")
	}
	s.separator = findSeparator(string(head), format)
	source := newLines(text)
	s.next = func() (Row, error) {
		row, err := source.record(s.separator)
		if row.Line == 1 && strings.HasPrefix(row.Cell(0), "sep=") || strings.HasPrefix(row.Cell(0), "```") {
			row.Cells = nil // Excel's hint, or the fence around a pasted table
		}
		for j, raw := range row.Cells {
			if raw != "" && (!isPlain(raw[0]) || !isPlain(raw[len(raw)-1])) {
				row.Cells[j] = unquote(raw)
			}
		}
		return row, err
	}
	return nil
}
