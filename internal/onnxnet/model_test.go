package onnxnet

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestOperatorsAgreeWithONNXRuntimeOrAreRefused(t *testing.T) {
	in := Layout{Height: 7, Width: 6, Planes: 2}
	image := matrix.F32{Rows: 2, Cols: 42, Data: seq.Tabulate(84, func(i int) float32 { return float32(math.Sin(float64(i * i))) })}.Transpose()
	for line := range bytes.Lines(testkit.Must(os.ReadFile("testdata/operators.jsonl"))) {
		var c struct {
			Name  string
			Model []byte
			Want  []float32
		}
		testkit.Must(0, json.Unmarshal(line, &c))
		t.Run(c.Name, func(t *testing.T) {
			m := testkit.Must(Parse(c.Model))
			network, err := m.Load(in, m.Outputs...)
			if operator, refused := strings.CutPrefix(c.Name, "refused "); refused {
				if err == nil || !strings.Contains(err.Error(), "the operator "+operator) {
					t.Errorf("got %v", err)
				}
				return
			} else if err != nil {
				t.Fatal(err)
			}
			if _, plain := m.onConvnet(in, m.proto.Graph.Node, m.Outputs); strings.Contains(c.Name, "plain") && plain != strings.HasPrefix(c.Name, "plain") {
				t.Errorf("plain is %t", plain)
			}
			for range 2 { // the second run reuses memory
				got, err := network(image, in.Width)
				if err != nil {
					t.Fatal(err)
				}
				testkit.Close(t, "result", got[0], c.Want, 2e-5)
			}
		})
	}
}
