package table

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
)

const (
	namedX    = "a.jpg=1,2,3,4 b.jpg=5,6,7,8 c.jpg=9,10,11,12"
	numberedX = "0=1,2,3,4 1=5,6,7,8 2=9,10,11,12"
)

// npy returns a file with any header.
func npy(descr, order, shape string, elements any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s)}\n", descr, order, shape)
	start := binary.LittleEndian.AppendUint32([]byte("\x93NUMPY\x02\x00"), uint32(len(header)))
	return string(testkit.Must(binary.Append(append(start, header...), binary.LittleEndian, elements)))
}

// streamed joins the briefs of a stream's batches.
func streamed(ctx context.Context, path string, options FeatureOptions) (string, error) {
	var batches []string
	for batch, err := range StreamFeatures(ctx, path, options) {
		if err != nil {
			return "", err
		}
		batches = append(batches, batch.brief())
	}
	return strings.Join(batches, " "), nil
}

func TestFeatureFiles(t *testing.T) {
	type options = FeatureOptions
	ids, nan := testkit.File(t, "ids.txt", "a.jpg 1\nb.jpg 2\nc.jpg 3\n"), uint32(0x7fc00000)
	for i, test := range []struct {
		name, content string
		options       options
		want          string
	}{
		{"fortran.npy", "", options{}, numberedX},
		{"fortran.npy", "", options{IDs: ids, Var: "Y"}, namedX},
		{"transposed.npy", "", options{Transpose: true}, numberedX},
		{"ratings.npy", "", options{}, "0=3.5 1=- 2=-1"},
		{"own.npz", "", options{}, namedX},
		{"pickled.npz", "", options{IDs: ids}, namedX},
		{"plain.mat", "", options{}, namedX},
		{"compressed.mat", "", options{Var: "fea,rating"}, namedX},
		{"two.mat", "", options{Var: "dataY", Transpose: true}, numberedX},
		{"columns.parquet", "", options{}, namedX},
		{"lists.parquet", "", options{Var: "single"}, namedX},
		{"lists.parquet", "", options{Var: "fixed"}, namedX},
		{"lists.parquet", "", options{Var: "half"}, namedX},
		{"lists.parquet", "", options{Var: "bytes"}, namedX},
		{"lists.parquet", "", options{Var: "nested"}, namedX},
		{"holes.parquet", "", options{}, "a.jpg=- b.jpg=5,6 c.jpg=-"},
		{"parts", "", options{}, namedX},
		{"f.npy", npy("|b1", "False", "2L, 1L", []byte{1, 0}), options{}, "0=1 1=0"},
		{"f.npy", npy("<f8", "False", "2,", []float64{1e9 + 0.25, 1e9 + 0.5}), options{}, "0=1.00000000025e+09 1=1.0000000005e+09"},

		{"f.csv", "1,2,3,4\n5,6,7,8\n9,10,11,12\n", options{}, numberedX},
		{"f.csv", "# w x y z\n1e0 2 3 4\n5 6 7 8\n9 10 11 12\n", options{IDs: ids}, namedX},
		{"f.csv", ",0,1,2,3\n0,1,2,3,4\n1,5,6,7,8\n2,9,10,11,12\n", options{}, numberedX},
		{"f.csv", ",0,1,2,3\n0,1,2,3,4\n1,5,6,7,8\n2,9,10,11,12\n", options{IDs: ids}, namedX},
		{"f.csv", "0,1,2\n0.5,2,3\n", options{}, "0=0.5,2,3"},
		{"f.csv", "1,0.5\n2,1.5\n3,2.5\n4,3.5\n", options{}, "1=0.5 2=1.5 3=2.5 4=3.5"},
		{"f.csv", "x;Name;y;label;sex\n0,5;ann;2;1;f\n1,5;bob;3;0;m\n", options{}, "ann=0.5,2 bob=1.5,3"},
		{"f.csv", "kind,x\ncat,1\ncat,2\n", options{}, "0=1 1=2"},
		{"f.csv", "id,t,x\n007,1700000000.5,1\n8,,\n9,1700000001,2\n", options{}, "007=1.7000000005e+09,1 8=- 9=1.700000001e+09,2"},
		{"f.jsonl", `{"id":1,"w":9,"a":[1,2],"b":[[3],[4]]}` + "\n" + `{"id":2,"a":null}`, options{}, "1=1,2|3,4 2=-"},

		{"f.csv", "id,x,y\na,1,2\nb,,3\n", options{}, `error: f.csv: row 3, "x", item "b"…missing`},
		{"f.csv", "id,x,y\na,1,2\nb,1..5,3\n", options{}, `error: row 3, "x": "1..5" is not a number`},
		{"f.csv", "id,x,y\na,1,5%\nb,2,6%\n", options{}, `error: row 2, "y"`},
		{"f.csv", "id,x\na,1e300\n", options{}, "error: too large"},
		{"f.csv", "id,x\na,1\nb,2\nTotal,3\n", options{}, "error: row 4…remove it"},
		{"f.csv", "0,1\n0.5,2\n", options{}, "error: header or data"},
		{"f.csv", strings.Repeat("0.5,1\n", 99) + "1,2,3\n", options{}, "error: row 100 has more values"},
		{"f.csv", "id,x\n", options{}, "error: no rows"},
		{"f.csv", "id,kind\na,cat\n", options{}, "error: none of its columns"},
		{"f.csv", "id,v[0],encoder\na,1,{1}\nb,2,{2}\n", options{}, "error: row 3…different encoder settings"},
		{"f.csv", "1.5,2\n", options{IDs: ids}, "error: it has 1 rows…3 names"},
		{"f.csv", "1.5,2\n", options{Transpose: true}, "error: FeatureOptions.Transpose applies to"},
		{"transposed.npy", "", options{IDs: ids}, "error: 3 names…FeatureOptions.Transpose"},
		{"plain.mat", "", options{Transpose: true}, `error: there are 4 rows…"files"`},
		{"two.mat", "", options{}, `error: "dataY" (4×3), "dataT" (2×3)…FeatureOptions.Var`},
		{"two.mat", "", options{Var: "Z"}, `error: no array "Z"`},
		{"sparse.mat", "", options{}, "error: sparse…full("},
		{"pickled.npz", "", options{}, `error: "names"…astype(str)`},
		{"lists.parquet", "", options{Var: "Z"}, `error: no list column "Z"…"single"`},
		{"f.npy", npy("<f4", "False", "1, 2", []uint32{0, nan}), options{}, "error: row 0 (counted from 0), column 1…NaN"},
		{"f.npy", npy("<c8", "False", "1,", []float32{1, 2}), options{}, "error: complex"},
		{"f.npy", npy("<f4", "False", "100000, 100000", []float32{1}), options{}, "error: cut short"},
		{"f.npy", npy("<f4", "False", "9999999999, 9999999999", []float32{1}), options{}, "error: past the limit"},
		{"f.npy", npy("|u1", "False", "1, 2000000", make([]byte, 2e6)), options{}, "error: columns, the limit"},
		{"f.npy", "id,x\na,1\nb,2\n", options{}, "error: not a NumPy array"},
		{"f.mat", strings.Repeat(" ", 124) + "\x00\x02IM", options{}, "error: 7.3…-v7"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			path := input(t, test.name, test.content)
			features, err := ReadFeatures(t.Context(), path, test.options)
			testkit.Check(t, test.want, features.brief, err)
			text, err := streamed(t.Context(), path, test.options)
			testkit.Check(t, test.want, func() string { return text }, err)
		})
	}
}

func TestEveryElementTypeAndOrder(t *testing.T) {
	archive := testkit.Must(zip.OpenReader("testdata/types.npz"))
	defer archive.Close()
	for _, member := range archive.File {
		t.Run(member.Name, func(t *testing.T) {
			features, err := ReadFeatures(t.Context(), "testdata/types.npz", FeatureOptions{Var: strings.TrimSuffix(member.Name, ".npy")})
			testkit.Check(t, numberedX, features.brief, err)
		})
	}
}

func TestWhatIsNotAFeatureIsNamed(t *testing.T) {
	f, err := ReadFeatures(t.Context(), testkit.File(t, "f.csv", "id,x,rating,sex,y\na,1,2,f,3\n"), FeatureOptions{})
	testkit.Check(t, "[x y] [rating sex]", func() string { return fmt.Sprint(f.Columns, f.Ignored) }, err)
	_, err = ReadFeatures(t.Context(), testkit.File(t, "f.csv", "id,x\na,1\na,2\n"), FeatureOptions{})
	testkit.Check(t, `error: "a" appears twice`, f.brief, err)
}

func randomFeatures(rows, cols int) *Features {
	f := &Features{Encoder: `{"encoder": "test, with a comma"}`, Notes: make([]string, rows), Missing: make([]bool, rows)}
	for i := range rows {
		f.IDs = append(f.IDs, fmt.Sprintf("folder/%d.jpg", i))
	}
	f.Views = []matrix.View{
		{Name: "pooled", X: testkit.Normal[float32](testkit.Random(1), rows, cols)},
		{Name: "block10", X: testkit.Normal[float32](testkit.Random(2), rows, 2)},
	}
	return f
}

func TestFeaturesReadBackExactly(t *testing.T) {
	for extension, rows := range map[string]int{".npz": batchRows + 5, ".parquet": batchRows + 5, ".csv": batchRows + 5, ".tsv": 99, ".jsonl": 99, ".xlsx": 99} {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			want := randomFeatures(rows, 3)
			copy(want.IDs, awkwardNames)
			for i := range 70 { // more than are sampled to lay out the columns
				want.Notes[i], want.Missing[i] = "unreadable", true
			}
			want.Notes[80] = "a note beside features"
			path := filepath.Join(t.TempDir(), "f"+extension)
			if err := WriteFeatures(path, want); err != nil {
				t.Fatal(err)
			}
			got := testkit.Must(ReadFeatures(t.Context(), path, FeatureOptions{}))
			text := want.brief()
			if got.brief() != text || testkit.Must(streamed(t.Context(), path, FeatureOptions{})) != text {
				t.Errorf("got  %.900q\nwant %.900q", got.brief(), text)
			}
			if got.Encoder != want.Encoder || !slices.Equal(got.Notes, want.Notes) || got.Views[1].Name != "block10" || got.Ignored != nil {
				t.Errorf("encoder %q, view %q, ignored %q, notes %q", got.Encoder, got.Views[1].Name, got.Ignored, got.Notes[:2])
			}
		})
	}
}

func TestPartsMustAgree(t *testing.T) {
	for want, change := range map[string]func(*Features){
		"error: 2.parquet…different encoder settings":        func(f *Features) { f.Encoder = `{"other": 1}` },
		`error: 2.parquet…lacks the column "block10"`:        func(f *Features) { f.Views = f.Views[:1] },
		"error: 2.parquet…2 values, where other rows have 3": func(f *Features) { f.Views[0].X = f.Views[1].X },
		"error: appears twice":                               func(*Features) {},
	} {
		folder, second := t.TempDir(), randomFeatures(2, 3)
		change(second)
		if err := errors.Join(WriteFeatures(folder+"/1.parquet", randomFeatures(2, 3)), WriteFeatures(folder+"/2.parquet", second)); err != nil {
			t.Fatal(err)
		}
		f, err := ReadFeatures(t.Context(), folder, FeatureOptions{})
		testkit.Check(t, want, f.brief, err)
		if !IsParquetFolder(folder) || os.WriteFile(folder+"/a.jpg", nil, 0o666) != nil || IsParquetFolder(folder) {
			t.Error("a folder is one of parts until it holds a photo")
		}
	}
}

func TestLargeArraysInBothOrders(t *testing.T) {
	x := testkit.Normal[float32](testkit.Random(3), batchRows+9, 19)
	for order, stored := range map[string]matrix.F32{"False": x, "True": x.Transpose()} {
		var got []float32
		path := testkit.File(t, "x.npy", npy("<f4", order, fmt.Sprint(x.Rows, ",", x.Cols), stored.Data))
		for batch, err := range StreamFeatures(t.Context(), path, FeatureOptions{}) {
			if testkit.Must(batch, err).IDs[0] != fmt.Sprint(len(got)/x.Cols) {
				t.Errorf("a batch starts at id %s", batch.IDs[0])
			}
			got = append(got, batch.Views[0].X.Data...)
		}
		testkit.Close(t, "Fortran order "+order, got, x.Data, 0)
	}
}

// zeros returns a sparse file of float32 zeros.
func zeros(t testing.TB, rows, cols int) string {
	header := npy("<f4", "False", fmt.Sprint(rows, ",", cols), []byte{})
	path := testkit.File(t, "x.npy", header)
	if err := os.Truncate(path, int64(len(header)+4*rows*cols)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMemory(t *testing.T) {
	const rows, cols, size = 100_000, 256, 4 * 100_000 * 256
	path := zeros(t, rows, cols)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testkit.Must(ReadFeatures(t.Context(), path, FeatureOptions{}))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > size*11/10 {
		t.Errorf("reading %d bytes allocated %d", size, after.TotalAlloc-before.TotalAlloc)
	}

	debug.FreeOSMemory()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(size * 9 / 10))
	f, err := ReadFeatures(t.Context(), path, FeatureOptions{})
	testkit.Check(t, "error: 100000 × 256 features…memory", f.brief, err)
	for batch, err := range StreamFeatures(t.Context(), path, FeatureOptions{}) {
		runtime.GC()
		if runtime.ReadMemStats(&after); err != nil || after.HeapAlloc > size/3 {
			t.Fatalf("a stream holds %d bytes, error %v", after.HeapAlloc, err)
		}
		runtime.KeepAlive(batch)
	}
}

func TestBombsAndDamageAreRefused(t *testing.T) {
	for name, want := range map[string]string{"b.npz": "error: cut short", "b.xlsx": "error: unpacks to more than 1 GiB"} {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		testkit.Must(archive.CreateRaw(&zip.FileHeader{Name: "x.npy", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		f, err := ReadFeatures(t.Context(), testkit.File(t, name, file.String()), FeatureOptions{})
		testkit.Check(t, want, f.brief, err)
	}
	flipped := strings.Replace(contentOf("testdata/own.npz"), "\x0c\x00\x00\x00\x00\x00\x00\x00", "\x0d\x00\x00\x00\x00\x00\x00\x00", 1)
	f, err := ReadFeatures(t.Context(), testkit.File(t, "f.npz", flipped), FeatureOptions{})
	testkit.Check(t, "error: damaged", f.brief, err)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{"testdata/fortran.npy", "testdata/parts", testkit.File(t, "f.csv", "1.5,2\n")} {
		if _, err := ReadFeatures(ended, path, FeatureOptions{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v after the context ended", path, err)
		}
	}
}

func BenchmarkReadFeatures(b *testing.B) {
	for extension, rows := range map[string]int{".npy": 1e6, ".npz": 1e6, ".parquet": 1e6, ".csv": 1e5, ".jsonl": 1e5} {
		b.Run(fmt.Sprintf("%dx128%s", rows, extension), func(b *testing.B) {
			f, path := randomFeatures(rows, 128), filepath.Join(b.TempDir(), "f"+extension)
			if f.Views = f.Views[:1]; extension == ".npy" {
				path = testkit.File(b, "f.npy", npy("<f4", "False", fmt.Sprint(rows, ",128"), f.Views[0].X.Data))
			} else if err := WriteFeatures(path, f); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				testkit.Must(ReadFeatures(b.Context(), path, FeatureOptions{}))
			}
		})
	}
}
