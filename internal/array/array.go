// Package array reads the arrays of NumPy's .npy and .npz files and of
// MATLAB's .mat files (version 5), a range of rows at a time, and writes NumPy's.
package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"facefold/internal/seq"
)

// Limits on what is read.
const (
	maxBytes        = 1 << 40 // of one array
	maxUnpacked     = 16 << 30
	maxTextBytes    = 2 << 30
	maxMATTextBytes = 256 << 20
	maxArrays       = 4096
	// Deflate cannot shrink anything further than this, so a greater claim is false.
	maxDeflateRatio = 1032
)

var (
	errCutShort      = errors.New("the file is cut short: copy or save it again")
	errComplex       = errors.New("it holds complex numbers: save their real and imaginary parts as columns")
	errTooManyArrays = fmt.Errorf("more than %d arrays, the limit: stack the items into one array, a row each", maxArrays)
)

// Array describes a stored array, whose elements are read only on request.
type Array struct {
	Name  string
	Shape []int
	// Problem, unless nil, says why the elements cannot be read.
	Problem error

	kind    byte // as NumPy names it: f, i, u, b, U or S
	size    int  // of an element, in bytes
	order   binary.ByteOrder
	fortran bool // the first index varies fastest
	// open returns the elements. It returns an io.ReaderAt unless they are compressed.
	open func() (io.Reader, error)
	text []string // the elements, if they had to be read to learn the shape
}

// File is an open file of arrays.
type File struct {
	Arrays []*Array
	io.Closer
}

// IsFile tells whether the extension of path is that of a file of arrays.
func IsFile(path string) bool { return listerFor(path) != nil }

func listerFor(path string) func(*io.SectionReader) ([]*Array, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return listNPY
	case ".npz":
		return listNPZ
	case ".mat":
		return listMAT
	}
	return nil
}

// Open lists the arrays of a file that [IsFile] accepts. That of a .npy file has no name.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var arrays []*Array
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		arrays, err = listerFor(path)(io.NewSectionReader(file, 0, size))
	}
	if err != nil {
		_ = file.Close()
		return nil, explainEOF(err)
	}
	return &File{Arrays: arrays, Closer: file}, nil
}

func explainEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

// Len returns the number of elements.
func (a *Array) Len() int {
	n := 1
	for _, length := range a.Shape {
		n *= length
	}
	return n
}

// IsText tells whether the elements are strings.
func (a *Array) IsText() bool { return a.kind == 'U' || a.kind == 'S' }

// IsNumeric tells whether the elements are real numbers or booleans.
func (a *Array) IsNumeric() bool { return strings.IndexByte("fiub", a.kind) >= 0 }

// IsVector tells whether the array has a shape like (n), (n, 1) or (1, n).
func (a *Array) IsVector() bool {
	return len(seq.Filter(a.Shape, func(length int) bool { return length != 1 })) <= 1
}

// FitsFloat32 tells whether float32 holds every value of the element type exactly.
func (a *Array) FitsFloat32() bool { return a.size <= 2 || a.kind == 'f' && a.size == 4 }

// String returns the name and the shape, for messages.
func (a *Array) String() string {
	return strings.TrimSpace(fmt.Sprintf("%q (%s)", a.Name, strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape), "[]"), " ", "×")))
}

// checkSize makes sure that Len cannot overflow, and that the stored bytes can hold the elements.
func (a *Array) checkSize(stored int64) error {
	bytes := float64(max(a.size, 1))
	for _, length := range a.Shape {
		if bytes *= float64(max(length, 1)); length < 0 || bytes > maxBytes {
			return fmt.Errorf("an array of shape %v is past the limit of %d GiB", a.Shape, maxBytes>>30)
		}
	}
	if int64(a.Len())*int64(a.size) > stored {
		return errCutShort
	}
	return nil
}
