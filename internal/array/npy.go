package array

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"facefold/matrix"
)

const npyMagic = "\x93NUMPY"

func listNPY(file *io.SectionReader) ([]*Array, error) {
	a, err := describeNPY(file.Size(), func() (io.Reader, error) { return io.NewSectionReader(file, 0, file.Size()), nil })
	return []*Array{a}, err
}

func listNPZ(file *io.SectionReader) (arrays []*Array, err error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("this is not a whole .npz file: %w", err)
	}
	if len(archive.File) > maxArrays {
		return nil, errTooManyArrays
	}
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			continue
		}
		if member.UncompressedSize64 > uint64(file.Size())*maxDeflateRatio {
			return nil, errCutShort
		}
		if member.Method != zip.Store && member.UncompressedSize64 > maxUnpacked {
			return nil, fmt.Errorf("%q unpacks to more than %d GiB, the limit: save it without compression", name, maxUnpacked>>30)
		}
		a, err := describeNPY(int64(member.UncompressedSize64), func() (io.Reader, error) { return member.Open() })
		if err != nil {
			return nil, fmt.Errorf("array %q: %w", name, explainEOF(err))
		}
		a.Name = name
		arrays = append(arrays, a)
	}
	return arrays, nil
}

// describeNPY reads the header of the size bytes that open returns.
func describeNPY(size int64, open func() (io.Reader, error)) (*Array, error) {
	r, err := open()
	if err != nil {
		return nil, err
	}
	header, start, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	a := &Array{fortran: strings.HasPrefix(field(header, "fortran_order"), "True")}
	shape, _, closed := strings.Cut(field(header, "shape"), ")")
	for length := range strings.FieldsFuncSeq(shape, func(r rune) bool { return strings.ContainsRune("(, L", r) }) {
		n, err := strconv.Atoi(length)
		closed = closed && err == nil
		a.Shape = append(a.Shape, n)
	}
	if !closed {
		return nil, errors.New("the array's header is damaged: save it again")
	}
	a.Problem = a.setType(field(header, "descr"))
	a.open = func() (io.Reader, error) {
		r, err := open()
		if err != nil {
			return nil, err
		}
		if at, ok := r.(io.ReaderAt); ok {
			return io.NewSectionReader(at, start, size-start), nil
		}
		_, err = io.CopyN(io.Discard, r, start)
		return r, err
	}
	return a, a.checkSize(size - start)
}

// readNPYHeader returns the header, a Python dictionary, and where the elements start.
func readNPYHeader(r io.Reader) (header string, start int64, err error) {
	var lead [12]byte
	if _, err := io.ReadFull(r, lead[:8]); err != nil {
		return "", 0, err
	}
	if version := lead[6]; string(lead[:6]) != npyMagic || version < 1 || version > 3 {
		return "", 0, errors.New("this is not a NumPy array: save it with numpy.save")
	}
	if start = 12; lead[6] == 1 {
		start = 10
	}
	if _, err := io.ReadFull(r, lead[8:start]); err != nil {
		return "", 0, err
	}
	text := make([]byte, min(binary.LittleEndian.Uint32(lead[8:]), 1<<16))
	if len(text) == 1<<16 {
		return "", 0, errors.New("the array's header is longer than 64 KiB, the limit")
	}
	_, err = io.ReadFull(r, text)
	return strings.ReplaceAll(string(text), `"`, "'"), start + int64(len(text)), err
}

// field returns the header from the value of a key onward.
func field(header, key string) string {
	_, rest, _ := strings.Cut(header, "'"+key+"'")
	return strings.TrimLeft(rest, ": ")
}

// setType reads an element type such as '<f4'.
func (a *Array) setType(descr string) error {
	descr, isPlain := strings.CutPrefix(descr, "'")
	descr, _, _ = strings.Cut(descr, "'")
	if !isPlain || len(descr) < 2 {
		return errors.New("it holds records: save each field as an array of its own")
	}
	if a.order = binary.LittleEndian; descr[0] == '>' {
		a.order = binary.BigEndian
	}
	kind := descr[1]
	size, _ := strconv.Atoi(descr[2:])
	switch {
	case kind == 'O':
		return errors.New("it holds pickled Python objects, which are not safe to load: save it after .astype(str) or .astype(float)")
	case kind == 'c':
		return errComplex
	case kind == 'U' && size > 0 && size < 1<<24:
		size *= 4
	case kind == 'S' && size > 0 && size < 1<<24:
	case kind == 'f' && (size == 2 || size == 4 || size == 8 || size == 16):
	case (kind == 'i' || kind == 'u') && (size == 1 || size == 2 || size == 4 || size == 8):
	case kind == 'b' && size == 1:
	default:
		return fmt.Errorf("its type %q is neither numbers nor text: save it after .astype(float)", descr)
	}
	a.kind, a.size = kind, size
	return nil
}

// WriteMatrix writes a .npy file of float32.
func WriteMatrix(w io.Writer, x matrix.F32) error {
	if err := writeHeader(w, "<f4", fmt.Sprintf("(%d, %d)", x.Rows, x.Cols)); err != nil {
		return err
	}
	for part := range slices.Chunk(x.Data, 1<<14) {
		if err := binary.Write(w, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}

// WriteStrings writes a .npy file of text, which NumPy loads without pickle.
func WriteStrings(w io.Writer, texts []string) error {
	longest := 1
	for _, text := range texts {
		longest = max(longest, utf8.RuneCountInString(text))
	}
	if err := writeHeader(w, fmt.Sprint("<U", longest), fmt.Sprintf("(%d,)", len(texts))); err != nil {
		return err
	}
	element := make([]byte, 4*longest)
	for _, text := range texts {
		clear(element)
		for at := 0; text != ""; at += 4 {
			point, size := utf8.DecodeRuneInString(text)
			if point == utf8.RuneError && size == 1 {
				point = escapedByte + rune(text[0])
			}
			binary.LittleEndian.PutUint32(element[at:], uint32(point))
			text = text[size:]
		}
		if _, err := w.Write(element); err != nil {
			return err
		}
	}
	return nil
}

func writeHeader(w io.Writer, descr, shape string) error {
	const lead, alignment = 10, 64
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", descr, shape)
	header += strings.Repeat(" ", alignment-1-(lead+len(header))%alignment) + "\n"
	_, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...))
	return err
}
