package array

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

// Element types and array classes of the MAT-file format, level 5.
const (
	matMatrix, matCompressed    = 14, 15
	matUTF8                     = 16
	matCell, matChar, matSparse = 1, 4, 5
	matFirstNumeric             = 6
	matLastNumeric              = 15
	matOpaque                   = 17
	matComplexFlag              = 0x800
	matHeaderBytes              = 128
)

// matKinds and matSizes give NumPy's name for each element type.
const (
	matKinds = "?iuiuiuf?f??iu??uuu"
	matSizes = "0112244408008800124"
)

var errDamagedMAT = errors.New("the file is damaged: copy or save it again")

func listMAT(file *io.SectionReader) (arrays []*Array, err error) {
	header := make([]byte, matHeaderBytes)
	n, _ := io.ReadFull(file, header) // a short file fails the tests below
	var order binary.ByteOrder = binary.LittleEndian
	switch mark := string(header[126:]); {
	case n < matHeaderBytes || mark != "IM" && mark != "MI":
		return nil, errors.New("this is not a MATLAB file of version 5 to 7: save it with save(..., '-v7')")
	case mark == "MI":
		order = binary.BigEndian
	}
	if order.Uint16(header[124:]) != 0x100 {
		return nil, errors.New("this MATLAB file is of version 7.3, which is HDF5: save it with save(..., '-v7')")
	}
	for at, count := int64(matHeaderBytes), 0; at < file.Size(); count++ {
		top := matReader{source: io.NewSectionReader(file, at, 8), order: order}
		kind, size := top.tag()
		switch at += 8; {
		case top.err != nil || at+size > file.Size():
			return nil, errCutShort
		case count == maxArrays:
			return nil, errTooManyArrays
		case kind != matMatrix && kind != matCompressed:
			return nil, errDamagedMAT
		}
		a, err := describeMAT(io.NewSectionReader(file, at, size), kind == matCompressed, order)
		if err != nil {
			return nil, err
		}
		if at += size; a.Name != "" {
			arrays = append(arrays, a)
		}
	}
	return arrays, nil
}

// describeMAT reads a variable up to its numbers, or whole if it is text.
func describeMAT(body *io.SectionReader, compressed bool, order binary.ByteOrder) (*Array, error) {
	openAt := func(offset int64) (io.Reader, error) {
		if !compressed {
			return io.NewSectionReader(body, offset, body.Size()-offset), nil
		}
		r, err := zlib.NewReader(bufio.NewReaderSize(io.NewSectionReader(body, 0, body.Size()), 1<<16))
		if err == nil {
			_, err = io.CopyN(io.Discard, r, offset)
		}
		return r, err
	}
	source, err := openAt(0)
	m, room := &matReader{source: bufio.NewReader(source), order: order, err: err}, body.Size()
	if compressed {
		_, size := m.tag()
		room = min(size+8, room*maxDeflateRatio)
	}
	a, class := m.head()
	switch {
	case m.err != nil || a.Problem != nil:
	case class == matChar:
		a.setText(m.chars(a.Shape))
	case class == matCell:
		if texts, ok := m.cellOfStrings(a.Len()); ok {
			a.setText(texts)
		} else {
			a.Problem = errors.New("it is a cell array of something other than names: save it after cell2mat")
		}
	default:
		kind, size := m.tag()
		start := m.offset
		a.open = func() (io.Reader, error) { return openAt(start) }
		if m.setType(a, kind); m.err == nil {
			m.err = a.checkSize(min(size, room-start))
		}
	}
	return a, m.err
}

func (a *Array) setText(texts []string) {
	a.kind, a.Shape, a.text = 'U', []int{len(texts)}, append([]string{}, texts...)
}

// matReader reads tagged elements. After an error it returns zeros, and keeps the error.
type matReader struct {
	source io.Reader
	order  binary.ByteOrder
	offset int64
	err    error
}

func (m *matReader) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// bytes grows its result as data arrives, so that a false size costs nothing.
func (m *matReader) bytes(n int64) []byte {
	if m.offset += n; m.offset > maxMATTextBytes {
		m.fail(fmt.Errorf("a variable holds more than %d MiB of text, the limit", maxMATTextBytes>>20))
	}
	if m.err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(m.source, n))
	if m.fail(err); int64(len(data)) < n {
		m.fail(errCutShort)
	}
	return data
}

func (m *matReader) word() uint32 {
	var word [4]byte
	if m.err == nil {
		_, m.err = io.ReadFull(m.source, word[:])
	}
	m.offset += 4
	return m.order.Uint32(word[:])
}

// tag reads an element's type and size, which share one word if the element is small.
func (m *matReader) tag() (kind int, size int64) {
	first := m.word()
	if first>>16 != 0 {
		return int(first & 0xffff), int64(first >> 16)
	}
	return int(first), int64(m.word())
}

func (m *matReader) element() (kind int, data []byte) {
	kind, size := m.tag()
	data = m.bytes(size)
	m.bytes(-m.offset & 7)
	return kind, data
}

// head reads an array's flags, shape and name.
func (m *matReader) head() (a *Array, class uint32) {
	a = &Array{order: m.order, fortran: true}
	_, flags := m.element()
	if len(flags) < 4 {
		m.fail(errDamagedMAT)
		return a, 0
	}
	if class = m.order.Uint32(flags) & 0xff; class != matOpaque {
		_, shape := m.element()
		for ; len(shape) >= 4 && len(a.Shape) < 32; shape = shape[4:] {
			a.Shape = append(a.Shape, int(int32(m.order.Uint32(shape))))
		}
	}
	_, name := m.element()
	switch a.Name = string(name); {
	case class == matSparse:
		a.Problem = errors.New("it is sparse: save it after full(...)")
	case class != matCell && class != matChar && (class < matFirstNumeric || class > matLastNumeric):
		a.Problem = errors.New("it is a structure or an object: save its numbers as a matrix, and names after cellstr(...)")
	case m.order.Uint32(flags)&matComplexFlag != 0:
		a.Problem = errComplex
	default:
		m.fail(a.checkSize(0))
	}
	return a, class
}

func (m *matReader) setType(a *Array, kind int) {
	if kind >= len(matKinds) || matKinds[kind] == '?' {
		m.fail(errDamagedMAT)
		return
	}
	a.kind, a.size = matKinds[kind], int(matSizes[kind]-'0')
}

// chars reads a matrix of characters, a padded string in each row.
func (m *matReader) chars(shape []int) []string {
	kind, data := m.element()
	var stored Array
	if m.setType(&stored, kind); m.err != nil || len(shape) == 0 || len(data) == 0 {
		return nil
	}
	points := []rune(string(data))
	if kind != matUTF8 {
		points = points[:0]
		for ; len(data) >= stored.size; data = data[stored.size:] {
			switch stored.size {
			case 1:
				points = append(points, rune(data[0]))
			case 2:
				points = append(points, rune(m.order.Uint16(data)))
			default:
				points = append(points, rune(m.order.Uint32(data)))
			}
		}
	}
	texts := make([]string, min(shape[0], len(points)))
	for i := range texts {
		var units []uint16
		for at := i; at < len(points); at += len(texts) {
			if point := points[at]; utf16.IsSurrogate(point) {
				units = append(units, uint16(point))
			} else {
				units = utf16.AppendRune(units, point)
			}
		}
		texts[i] = strings.TrimRight(string(utf16.Decode(units)), " \x00")
	}
	return texts
}

func (m *matReader) cellOfStrings(count int) (texts []string, ok bool) {
	for len(texts) < count && m.err == nil {
		if _, size := m.tag(); size == 0 {
			texts = append(texts, "")
			continue
		}
		inner, class := m.head()
		if class != matChar {
			return nil, false
		}
		texts = append(texts, strings.Join(m.chars(inner.Shape), ""))
	}
	return texts, true
}
