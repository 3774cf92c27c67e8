package ratings

import (
	"encoding/binary"
	"facefold/internal/testkit"
	"facefold/table"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// fuzzReaders checks that no content makes a reader panic or return something inconsistent.
func fuzzReaders(f *testing.F, extension string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "input"+extension)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30)) // a few bytes can state a billion rows
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		for _, transpose := range []bool{false, true} {
			features, err := table.ReadFeatures(t.Context(), path, table.FeatureOptions{Transpose: transpose})
			for k := 0; err == nil && k < len(features.Views); k++ {
				x := features.Views[k].X
				isMisshapen := x.Rows != len(features.IDs) || x.Cols == 0 || len(features.Notes) != x.Rows
				if isMisshapen || slices.ContainsFunc(x.Data, isNotFinite) {
					t.Errorf("inconsistent features: %+v", features)
				}
			}
		}
		if r, err := Read(path, Layout{}); err == nil {
			_ = r.brief() // indexes every field by record
			if slices.ContainsFunc(r.Columns, func(c Column) bool { return slices.Contains(c.Values, math.Inf(1)) }) {
				t.Errorf("an infinite rating: %+v", r)
			}
			_, _ = r.Items(threeIDs)
		}
		_, _ = table.ReadNames(table.File(path))
		_, _, _ = readLabels(path, "")
		for _, kind := range []AnswerKind{ScoreAnswers, ClassAnswers, PairAnswers} {
			if editor, err := openEditor(path, Question{Kind: kind}, "ann"); err == nil {
				editor.Subjects()
			}
		}
	})
}

func isNotFinite(value float32) bool {
	return math.IsNaN(float64(value)) || math.IsInf(float64(value), 0)
}

func npy(descr, shape string, elements any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s)}\n", descr, shape)
	start := binary.LittleEndian.AppendUint32([]byte("\x93NUMPY\x02\x00"), uint32(len(header)))
	return string(testkit.Must(binary.Append(append(start, header...), binary.LittleEndian, elements)))
}

func FuzzText(f *testing.F) {
	fuzzReaders(f, ".csv", "Title\n\nphoto;rating;rater\r\na.jpg;3,5;\"a\nb\"\n", "# x y\n1 2\n3 4\n", ",0,1\n0,1.5,2\n",
		"left,right,winner\na,b,a\n", "list,photo,rank\n1,a,1\n1,b,2\n", "photo,1,2\na,0,3\n", "id,v[0],note,encoder\na,0,x,{}\n", utf16("a\t1\n"))
}

func FuzzJSONLines(f *testing.F) {
	fuzzReaders(f, ".jsonl", `{"id":"a.jpg","rating":NaN,"v":[[1],[2]],"o":{}}`+"\n"+`{"ranking":["a","b"]}`)
}

func FuzzNPY(f *testing.F) {
	fuzzReaders(f, ".npy", contentOf("../table/testdata/fortran.npy"),
		npy("<U1", "2,", []rune("ab")), npy("<f2", "1,2,2", []uint16{1, 2, 3, 4}))
}

func FuzzNPZ(f *testing.F) { fuzzReaders(f, ".npz", contentOf("../table/testdata/own.npz")) }

func FuzzMAT(f *testing.F) {
	fuzzReaders(f, ".mat", contentOf("../table/testdata/plain.mat"), contentOf("../table/testdata/compressed.mat"))
}

func FuzzParquet(f *testing.F) {
	fuzzReaders(f, ".parquet", contentOf("../table/testdata/holes.parquet"),
		contentOf("../table/testdata/parts/part.1.parquet"))
}
