package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/x448/float16"

	"facefold/matrix"
)

// bytesOf returns the memory of a slice.
func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// elementsOf is the inverse of bytesOf, for aligned memory.
func elementsOf[T any](raw []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(element)))
}

var isLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// toNative puts the bytes of each element, of the given size, in the machine's order.
func toNative(raw []byte, size int, order binary.ByteOrder) {
	if (order == binary.LittleEndian) != isLittleEndian {
		for element := range slices.Chunk(raw, size) {
			slices.Reverse(element)
		}
	}
}

// readNumbers fills dst with the next elements.
func readNumbers[T matrix.Float](a *Array, r io.Reader, dst []T) error {
	if raw := bytesOf(dst); a.kind == 'f' && len(raw) == len(dst)*a.size {
		_, err := io.ReadFull(r, raw)
		toNative(raw, a.size, a.order)
		return explainEOF(err)
	}
	const step = 1 << 13
	buffer := bytesOf(make([]uint64, (min(len(dst), step)*a.size+7)/8))
	for part := range slices.Chunk(dst, step) {
		raw := buffer[:len(part)*a.size]
		if _, err := io.ReadFull(r, raw); err != nil {
			return explainEOF(err)
		}
		toNative(raw, a.size, a.order)
		decode(a, raw, part)
	}
	return nil
}

func decode[T matrix.Float](a *Array, raw []byte, dst []T) {
	switch string(a.kind) + strconv.Itoa(a.size) {
	case "f2":
		for i, half := range elementsOf[float16.Float16](raw) {
			dst[i] = T(half.Float32())
		}
	case "f4":
		convert[float32](raw, dst)
	case "f8":
		convert[float64](raw, dst)
	case "f16":
		words := elementsOf[uint64](raw)
		for i := range dst {
			dst[i] = T(longDouble(words[2*i], words[2*i+1]))
		}
	case "i1":
		convert[int8](raw, dst)
	case "i2":
		convert[int16](raw, dst)
	case "i4":
		convert[int32](raw, dst)
	case "i8":
		convert[int64](raw, dst)
	case "u2":
		convert[uint16](raw, dst)
	case "u4":
		convert[uint32](raw, dst)
	case "u8":
		convert[uint64](raw, dst)
	default:
		convert[uint8](raw, dst)
	}
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func convert[From number, To matrix.Float](raw []byte, dst []To) {
	for i, value := range elementsOf[From](raw) {
		dst[i] = To(value)
	}
}

// longDouble reads x86's 80-bit format, whose leading mantissa bit is set in
// all but zero. The file does not say which machine wrote it: what cannot be
// that format becomes infinite, and so is refused with its row.
func longDouble(mantissa, high uint64) float64 {
	exponent := int(high & 0x7fff)
	switch {
	case exponent == 0x7fff && mantissa<<1 != 0:
		return math.NaN()
	case mantissa>>63 == 0 && (mantissa != 0 || exponent != 0):
		return math.Inf(1)
	}
	return math.Copysign(math.Ldexp(float64(mantissa), exponent-16383-63), 0.5-float64(high>>15&1))
}

// Strings returns every element as text, in stored order; NaN is "".
func (a *Array) Strings() ([]string, error) {
	if a.Problem != nil || a.text != nil {
		return a.text, a.Problem
	}
	if a.Len()*max(a.size, 16) > maxTextBytes {
		return nil, fmt.Errorf("as text it is larger than %d GiB, the limit", maxTextBytes>>30)
	}
	r, err := a.open()
	if err != nil {
		return nil, explainEOF(err)
	}
	out := make([]string, 0, min(a.Len(), 1<<20))
	step := 1<<16/a.size + 1
	buffer := bytesOf(make([]uint64, (step*a.size+7)/8))
	for len(out) < a.Len() {
		raw := buffer[:min(step, a.Len()-len(out))*a.size]
		if _, err := io.ReadFull(r, raw); err != nil {
			return nil, explainEOF(err)
		}
		for element := range slices.Chunk(raw, a.size) {
			out = append(out, a.format(element))
		}
	}
	return out, finish(r)
}

func (a *Array) format(element []byte) string {
	switch a.kind {
	case 'S':
		return strings.TrimRight(string(element), "\x00")
	case 'U':
		toNative(element, 4, a.order)
		return fromCodePoints(elementsOf[rune](element))
	}
	toNative(element, a.size, a.order)
	if a.size == 8 && a.kind == 'i' { // float64 would round a long id
		return strconv.FormatInt(elementsOf[int64](element)[0], 10)
	} else if a.size == 8 && a.kind == 'u' {
		return strconv.FormatUint(elementsOf[uint64](element)[0], 10)
	}
	var value [1]float64
	if decode(a, element, value[:]); math.IsNaN(value[0]) {
		return ""
	}
	return strconv.FormatFloat(value[0], 'f', -1, 64)
}

// Python holds a byte of a file name that is not UTF-8 as this code point plus the byte.
const escapedByte = 0xdc00

func fromCodePoints(points []rune) string {
	var text strings.Builder
	for _, point := range points {
		if point&^0x7f == escapedByte+0x80 {
			text.WriteByte(byte(point))
		} else {
			text.WriteRune(point)
		}
	}
	return strings.TrimRight(text.String(), "\x00")
}

// finish reads past the last element, which makes a packed stream verify its checksum.
func finish(r io.Reader) error {
	if _, err := io.CopyN(io.Discard, r, 64); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("the file is damaged (%w): copy or save it again", err)
	}
	return nil
}
