package stored

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"facefold/matrix"
)

type sample struct {
	Name string     `cbor:"name"`
	X    matrix.F32 `cbor:"x"`
}

func TestOnlyAWholeFileOfAKnownVersionOpens(t *testing.T) {
	format, want := Format{"model", 2}, sample{"caf\xe9", matrix.F32{Rows: 1, Cols: 2, Data: []float32{1, 2}}}
	var file bytes.Buffer
	if err := format.Write(&file, want); err != nil {
		t.Fatal(err)
	}
	whole := file.Bytes()
	var got sample
	if err := format.Read(bytes.NewReader(whole), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("read %v, %v", got, err)
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 4
		if format.Read(bytes.NewReader(flipped), &got) == nil || format.Read(bytes.NewReader(whole[:i]), &got) == nil {
			t.Errorf("damage at byte %d went unnoticed", i)
		}
	}
	for reader, advice := range map[Format]string{{"model", 1}: "newer", {"gallery", 2}: "not a gallery"} {
		if err := reader.Read(bytes.NewReader(whole), &got); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%v: got %v", reader, err)
		}
	}
}
