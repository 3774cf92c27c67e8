package sheet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"facefold/matrix"
)

// ParquetFile reads a Parquet file by column, without turning numbers into text.
type ParquetFile struct {
	Rows    int
	Columns []*ParquetColumn
	file    *os.File
	parquet *parquet.File
	// classes has the names of each column that Hugging Face marks as a class label.
	classes map[string][]string
}

// ParquetColumn is a cursor over a column of values, or of lists of them.
type ParquetColumn struct {
	// Name joins the names of nested fields with points.
	Name   string
	IsList bool

	leaf    *parquet.Column
	filled  int                         // the definition level from which a list has an element, even a null one
	number  func(parquet.Value) float64 // nil for text
	pages   parquet.Pages
	page    parquet.Page
	values  parquet.ValueReader
	buffer  []parquet.Value
	pending []parquet.Value
	row     int
}

// guard turns the library's panics on a damaged file into errors.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = damagedParquet(fmt.Errorf("%v", cause))
	}
}

func damagedParquet(cause error) error {
	return fmt.Errorf("this is not a whole Parquet file (%.200q): copy or write it again", cause.Error())
}

// OpenParquet opens a file at its first row.
func OpenParquet(path string) (*ParquetFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &ParquetFile{file: file}
	if err := p.readFooter(); err != nil {
		_ = file.Close()
		return nil, err
	}
	return p, nil
}

func (p *ParquetFile) readFooter() (err error) {
	defer guard(&err)
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	var tail [8]byte // the library would allocate whatever length this claims
	if _, err := p.file.ReadAt(tail[:], max(info.Size()-8, 0)); err != nil || int64(binary.LittleEndian.Uint32(tail[:])) > info.Size() {
		return damagedParquet(errors.New("it has no footer"))
	}
	file, err := parquet.OpenFile(p.file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damagedParquet(err)
	}
	if p.Rows = int(file.NumRows()); p.Rows < 0 {
		return damagedParquet(errors.New("a negative number of rows"))
	}
	p.parquet = file
	p.addLeaves(file.Root(), "", 0)
	if record, found := file.Lookup("huggingface"); found {
		p.classes = classNames(record)
	}
	return nil
}

func (p *ParquetFile) addLeaves(parent *parquet.Column, name string, filled int) {
	for _, child := range parent.Columns() {
		name, filled := name, filled
		// The levels that a list adds are not part of its name.
		if parent.MaxRepetitionLevel() == 0 && (!child.Repeated() || name == "") || len(parent.Columns()) > 1 {
			name = strings.TrimPrefix(name+"."+child.Name(), ".")
		}
		if child.Repeated() {
			filled = child.MaxDefinitionLevel()
		}
		if child.Leaf() {
			p.Columns = append(p.Columns, &ParquetColumn{Name: name, IsList: child.MaxRepetitionLevel() > 0, leaf: child, filled: filled, number: numberReader(child.Type())})
		} else {
			p.addLeaves(child, name, filled)
		}
	}
}

// Close releases the file.
func (p *ParquetFile) Close() error {
	for _, column := range p.Columns {
		if column.pages != nil {
			_ = column.pages.Close()
		}
	}
	return p.file.Close()
}

// fill makes values pending, unless the column has ended.
func (c *ParquetColumn) fill() (err error) {
	if c.pages == nil {
		c.pages, c.buffer = c.leaf.Pages(), make([]parquet.Value, 512)
	}
	for len(c.pending) == 0 {
		if c.values == nil {
			if c.page != nil {
				parquet.Release(c.page)
			}
			if c.page, err = c.readPage(); err != nil {
				return err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer)
		if c.pending = c.buffer[:n]; errors.Is(err, io.EOF) || n == 0 && err == nil {
			c.values = nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// readPage passes over pages of no values, which pyarrow can write and on which the library panics once it has read them.
func (c *ParquetColumn) readPage() (page parquet.Page, err error) {
	const mostEmpty = 1000
	read := func() {
		defer guard(&err)
		page, err = c.pages.ReadPage()
	}
	read()
	for empty := 0; err != nil && empty < mostEmpty && strings.Contains(err.Error(), "nil pointer"); empty++ {
		read()
	}
	return page, err
}

// next passes the next row's values to use, in runs that are valid only during the call.
func (c *ParquetColumn) next(use func(offset int, run []parquet.Value)) (count int, err error) {
	c.row++
	for start := 1; count <= MaxColumns; start = 0 {
		if err := c.fill(); errors.Is(err, io.EOF) && start == 0 {
			return count, nil
		} else if err != nil {
			return 0, damagedParquet(err)
		}
		end := start
		for end < len(c.pending) && c.pending[end].RepetitionLevel() > 0 {
			end++
		}
		if run := c.pending[:end]; end > 0 && run[0].DefinitionLevel() >= c.filled {
			use(count, run)
			count += end
		}
		if c.pending = c.pending[end:]; len(c.pending) > 0 || !c.IsList {
			return count, nil
		}
	}
	return 0, tooWide(c.row)
}

// Texts returns the next rows of a column of single values.
func (c *ParquetColumn) Texts(rows int) (texts []string, err error) {
	defer guard(&err)
	texts = make([]string, rows)
	for i := 0; i < rows && err == nil; i++ {
		_, err = c.next(func(_ int, run []parquet.Value) { texts[i] = c.text(run[0]) })
	}
	return texts, err
}

// Column returns the one of that name, or nil.
func (p *ParquetFile) Column(name string) *ParquetColumn {
	if at := slices.IndexFunc(p.Columns, func(c *ParquetColumn) bool { return c.Name == name }); at >= 0 {
		return p.Columns[at]
	}
	return nil
}

var imageName = regexp.MustCompile(`(?i)^(bytes|jpe?g|png|webp|img|photo|picture|image)(_?bytes|_?data)?$`)

// IsImage tells whether the column holds whole files: bytes under a name such as "image", or those of Hugging Face's pair of bytes and path.
func (c *ParquetColumn) IsImage() bool {
	return !c.IsList && (strings.HasSuffix(c.Name, ".bytes") || c.IsBinary() && imageName.MatchString(c.Name))
}

// IsBinary tells whether the column holds bytes that are not text.
func (c *ParquetColumn) IsBinary() bool {
	return c.leaf.Type().Kind() == parquet.ByteArray && c.leaf.Type().LogicalType() == nil
}

// Filled tells which of the next rows of a column of bytes have any.
func (c *ParquetColumn) Filled(rows int) (filled []bool, err error) {
	defer guard(&err)
	filled = make([]bool, rows)
	for i := 0; i < rows && err == nil; i++ {
		_, err = c.next(func(_ int, run []parquet.Value) { filled[i] = len(bytesOf(run[0])) > 0 })
	}
	return filled, err
}

// ReadNumbers fills the columns [left, left+width) of x from the next rows. A null is NaN.
func ReadNumbers[T matrix.Float](c *ParquetColumn, x matrix.Dense[T], left, width int) (err error) {
	defer guard(&err)
	if c.number == nil || c.IsList {
		return readByRow(c, x, left, width)
	}
	for i := 0; i < x.Rows; {
		if err := c.fill(); err != nil {
			return damagedParquet(err)
		}
		run := c.pending[:min(len(c.pending), x.Rows-i)]
		storeNumbers(c.number, run, x.Data[i*x.Cols+left:], x.Cols)
		c.pending, i = c.pending[len(run):], i+len(run)
	}
	return nil
}

func storeNumbers[T matrix.Float](number func(parquet.Value) float64, run []parquet.Value, dst []T, stride int) {
	for k := range run {
		switch v := &run[k]; {
		case v.Kind() == parquet.Float:
			dst[k*stride] = T(v.Float())
		case v.IsNull():
			dst[k*stride] = T(math.NaN())
		default:
			dst[k*stride] = T(number(*v))
		}
	}
}

// readByRow is for lists, and for numbers that are stored as text.
func readByRow[T matrix.Float](c *ParquetColumn, x matrix.Dense[T], left, width int) (err error) {
	number := c.number
	if number == nil {
		number = func(v parquet.Value) float64 {
			value, ok := new(Sheet).Number(c.text(v))
			if !ok && err == nil {
				err = fmt.Errorf("row %d, %q: %.80q is not a number", c.row, c.Name, c.text(v))
			}
			return value
		}
	}
	for i := 0; i < x.Rows && err == nil; i++ {
		row := x.Row(i)[left : left+width]
		count, readErr := c.next(func(offset int, run []parquet.Value) {
			if offset+len(run) <= width {
				storeNumbers(number, run, row[offset:], 1)
			}
		})
		switch {
		case readErr != nil:
			return readErr
		case count == 0:
			for k := range row {
				row[k] = T(math.NaN())
			}
		case count != width:
			return fmt.Errorf("row %d, %q: %d values, where other rows have %d", c.row, c.Name, count, width)
		}
	}
	return err
}

// openParquet reads the file as rows of text.
func (s *Sheet) openParquet(file *os.File) error {
	p := &ParquetFile{file: file}
	if err := p.readFooter(); err != nil {
		return err
	}
	columns, line := s.newFields(), 0
	s.ExactRows, s.classes = p.Rows, p.classes
	p.Columns = slices.DeleteFunc(p.Columns, func(c *ParquetColumn) bool { return c.IsImage() })
	for _, c := range p.Columns {
		if !c.IsList {
			columns.scalar(c.Name)
		}
	}
	s.closers, s.next = append(s.closers, p), func() (row Row, err error) {
		defer guard(&err)
		if line++; line > p.Rows || len(p.Columns) == 0 {
			return row, io.EOF
		}
		row.Line = line
		for k := 0; k < len(p.Columns) && err == nil; k++ {
			c := p.Columns[k]
			_, err = c.next(func(offset int, run []parquet.Value) {
				for i, v := range run {
					if c.IsList {
						row.set(columns.element(c.Name, offset+i), c.text(v))
					} else {
						row.set(columns.scalar(c.Name), p.className(c, c.text(v)))
					}
				}
			})
		}
		return row, err
	}
	return nil
}
