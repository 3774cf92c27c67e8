package array

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"facefold/matrix"
)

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
