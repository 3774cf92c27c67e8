package sheet

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/xuri/excelize/v2"

	"facefold/internal/seq"
)

// excelWriter streams a workbook of one worksheet.
type excelWriter struct {
	w      io.Writer
	book   *excelize.File
	stream *excelize.StreamWriter
	rows   int
}

func (e *excelWriter) start(columns []Column) (err error) {
	header := seq.Map(flatNames(columns), func(name string) Column { return Column{Text: []string{name}} })
	if len(header) > excelize.MaxColumns {
		return fmt.Errorf("a worksheet holds %d columns at most: write .parquet or .csv", excelize.MaxColumns)
	}
	if e.stream, err = e.book.NewStreamWriter("Sheet1"); err != nil {
		return err
	}
	return e.write(header)
}

func (e *excelWriter) write(columns []Column) error {
	if e.rows+columns[0].rows() > excelize.TotalRows {
		return fmt.Errorf("a worksheet holds %d rows at most: write .parquet or .csv", excelize.TotalRows)
	}
	var cells []any
	err := checkUnicode(columns)
	for i := 0; i < columns[0].rows() && err == nil; i++ {
		cells, e.rows = cells[:0], e.rows+1
		eachCell(columns, i, func(text string) {
			if text == "" {
				cells = append(cells, nil)
			} else {
				cells = append(cells, strings.Map(showControls, text))
			}
		}, func(value float64, bits int) {
			switch {
			case math.IsNaN(value):
				cells = append(cells, nil)
			case bits == 32:
				cells = append(cells, float32(value))
			default:
				cells = append(cells, value)
			}
		})
		err = e.stream.SetRow(fmt.Sprint("A", e.rows), cells)
	}
	return err
}

// XML cannot hold most control characters, so a worksheet shows their pictures, as ␛.
var showControls, hideControls = controlPictures(0, '␀'), controlPictures('␀', 0)

func controlPictures(from, to rune) func(rune) rune {
	return func(r rune) rune {
		if code := r - from; 0 <= code && code < ' ' && !strings.ContainsRune("\t\n\r", code) {
			return to + code
		}
		return r
	}
}

func (e *excelWriter) finish() error { return errors.Join(e.stream.Flush(), e.book.Write(e.w)) }
