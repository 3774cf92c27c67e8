package bridge

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"facefold/internal/memory"
	"facefold/matrix"
)

// message goes in either direction.
type message struct {
	// Kind is a request's operation, or "progress", "warning", "result" or "error".
	Kind   string          `json:"kind"`
	Body   json.RawMessage `json:"body"`
	Arrays []array         `json:"arrays"`
}

// array is a matrix of float32 ("f4") or float64 ("f8"), or a row of bytes ("u1").
type array struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Shape [2]int `json:"shape"`
	// Offset, unless nil, is the array's place in the shared memory, which the next request overwrites.
	Offset *int `json:"offset,omitempty"`
	data   []byte
}

func reinterpret[To, From any](values []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(from))/int(unsafe.Sizeof(to)))
}

func matrixArray[T matrix.Float](name string, x matrix.Dense[T]) array {
	return array{Name: name, Type: fmt.Sprint("f", unsafe.Sizeof(T(0))), Shape: [2]int{x.Rows, x.Cols}, data: reinterpret[byte](x.Data)}
}

func bytesArray(name string, data []byte) array {
	return array{Name: name, Type: "u1", Shape: [2]int{1, len(data)}, data: data}
}

// textArray ends each text with a NUL. JSON would change file names that are not UTF-8.
func textArray(name string, texts []string) array {
	var data []byte
	for _, text := range texts {
		data = append(append(data, strings.ReplaceAll(text, "\x00", "")...), 0)
	}
	return bytesArray(name, data)
}

func (a array) texts() []string {
	texts := strings.Split(string(a.data), "\x00")
	return texts[:len(texts)-1]
}

func (a array) wide() matrix.F64 {
	return matrix.F64{Rows: a.Shape[0], Cols: a.Shape[1], Data: reinterpret[float64](a.data)}
}

func (a array) narrow() matrix.F32 {
	return matrix.F32{Rows: a.Shape[0], Cols: a.Shape[1], Data: reinterpret[float32](a.data)}
}

// views returns the arrays whose names start with "view ", in order.
func (m *message) views() (views []matrix.View) {
	for _, a := range m.Arrays {
		switch name, isView := strings.CutPrefix(a.Name, "view "); {
		case isView && a.Type == "f8":
			views = append(views, matrix.NewView(name, a.wide()))
		case isView:
			views = append(views, matrix.View{Name: name, X: a.narrow()})
		}
	}
	return views
}

// keepViews lets the views outlast the request, by copying those that would refer to the shared memory.
// One of float64 needs no copy, since rounding makes one.
func (m *message) keepViews() {
	for i := range m.Arrays {
		if a := &m.Arrays[i]; a.Offset != nil && a.Type == "f4" {
			a.data = reinterpret[byte](slices.Clone(a.narrow().Data))
			a.Offset = nil
		}
	}
}

// array returns an empty array if the message has none of that name.
func (m *message) array(name string) array {
	for _, a := range m.Arrays {
		if a.Name == name {
			return a
		}
	}
	return array{}
}

// readMessage returns a message and an error if its arrays had to be skipped,
// and no message if the stream cannot be read on.
func readMessage(r *bufio.Reader, shared []byte) (m *message, refusal error) {
	line, err := r.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	m = new(message)
	if err := json.Unmarshal(line, m); err != nil {
		return nil, err
	}
	for i := range m.Arrays {
		a := &m.Arrays[i]
		width := map[string]int{"u1": 1, "f4": 4, "f8": 8}[a.Type]
		bytes := float64(a.Shape[0]) * float64(a.Shape[1]) * float64(width)
		if width == 0 || min(a.Shape[0], a.Shape[1]) < 0 || bytes > 1<<50 {
			return nil, fmt.Errorf("an array of type %q and shape %v", a.Type, a.Shape)
		}
		if a.Offset != nil {
			if *a.Offset < 0 || *a.Offset%8 != 0 || *a.Offset > len(shared)-int(bytes) {
				return nil, fmt.Errorf("the array %q lies outside the shared memory", a.Name)
			}
			a.data = shared[*a.Offset:][:int(bytes)]
			continue
		}
		if refusal == nil && bytes > 1<<20 {
			refusal = memory.Check(fmt.Sprintf("holding %d × %d values", a.Shape[0], a.Shape[1]), bytes)
		}
		if refusal != nil {
			_, err = io.CopyN(io.Discard, r, int64(bytes))
		} else {
			a.data = reinterpret[byte](make([]uint64, int(bytes)/8+1))[:int(bytes)] // aligned for any type
			_, err = io.ReadFull(r, a.data)
		}
		if err != nil {
			return nil, err
		}
	}
	return m, refusal
}

func newMessage(kind string, body any, arrays ...array) (*message, error) {
	encoded, err := json.Marshal(body)
	return &message{Kind: kind, Body: encoded, Arrays: append([]array{}, arrays...)}, err
}

func result(body any, arrays ...array) (*message, error) {
	return newMessage("result", body, arrays...)
}

func (m *message) write(w *bufio.Writer) error {
	if err := json.NewEncoder(w).Encode(m); err != nil {
		return err
	}
	for _, a := range m.Arrays {
		_, _ = w.Write(a.data) // Flush reports it
	}
	return w.Flush()
}
