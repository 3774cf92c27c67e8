package library

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/photo"
	"facefold/table"
)

var pixels = Options{Photos: encoder.Settings{Encoder: encoder.Pixels}}

func write(t testing.TB, folder, name, content string) string {
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// threePhotos returns a folder whose second photo is unreadable.
func threePhotos(t *testing.T) string {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	folder := t.TempDir()
	if err := drawn.Save(folder, drawn.Faces(3, 1), 64); err != nil {
		t.Fatal(err)
	}
	write(t, folder, "face001.jpg", "no photo")
	return folder
}

func TestAFeatureFileStandsInForItsPhotos(t *testing.T) {
	photos := testkit.Must(Load(t.Context(), []string{threePhotos(t)}, pixels))
	if !slices.Equal(photos.Rows, []int{0, -1, 1}) || photos.Notes[1] == "" || len(photos.Paths) != 3 {
		t.Fatalf("rows %v, notes %q, paths %q", photos.Rows, photos.Notes, photos.Paths)
	}
	for _, name := range []string{"x.npz", "x.csv", "x.parquet"} {
		path := filepath.Join(t.TempDir(), name)
		if err := table.WriteFeatures(path, photos.Features()); err != nil {
			t.Fatal(err)
		}
		got := testkit.Must(Load(t.Context(), []string{path}, Options{}))
		got.Paths, got.Boxes, got.Orientations = photos.Paths, photos.Boxes, photos.Orientations
		got.FaceScores = photos.FaceScores
		if !isSame(got, photos) {
			t.Errorf("%s: source %+v, rows %v, notes %q", name, got.Source, got.Rows, got.Notes)
		}
	}
}

func TestBatchesMergeIntoWhatLoadGives(t *testing.T) {
	folder := threePhotos(t)
	files := testkit.Must(photo.Find(t.Context(), folder))
	slices.Reverse(files)
	var all []*Collection
	for batch, err := range testkit.Must(New(t.Context(), []Input{{Photos: files}}, pixels)).Stream(t.Context(), 1) {
		all = append(all, testkit.Must(batch, err))
	}
	if len(all) != 3 || !isSame(Merge(all...), testkit.Must(Load(t.Context(), []string{folder}, pixels))) {
		t.Errorf("%d batches gave another collection", len(all))
	}
}

func TestLikeSuppliesTheEncoderAndRefusesOthers(t *testing.T) {
	folder := threePhotos(t)
	like := &testkit.Must(Load(t.Context(), []string{folder}, pixels)).Source
	got := testkit.Must(open(t, Options{}, folder).Like(like).Features(t.Context()))
	if !reflect.DeepEqual(got.Source, *like) {
		t.Errorf("source %+v", got.Source)
	}
	unreadable := testkit.Must(open(t, Options{}, filepath.Join(folder, "face001.jpg")).Like(like).Features(t.Context()))
	if x := unreadable.Views[0].X; x.Rows != 0 || x.Cols != 64*64 || unreadable.Rows[0] != -1 {
		t.Errorf("one unreadable photo gave a %d × %d view", x.Rows, x.Cols)
	}
	foreign := write(t, t.TempDir(), "x.csv", "id,a\np,1\n")
	for name, test := range map[string]struct {
		input  string
		like   *Source
		photos encoder.Settings
	}{
		"another crop":     {folder, like, encoder.Settings{Crop: encoder.CropFace}},
		"another width":    {foreign, like, encoder.Settings{}},
		"no known encoder": {folder, &Source{[]ViewSource{{Name: "x", Columns: 64 * 64}}}, pixels.Photos},
	} {
		_, err := open(t, Options{Photos: test.photos}, test.input).Like(test.like).Features(t.Context())
		if !errors.Is(err, ErrMismatch) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSourceCheck(t *testing.T) {
	source := func(name, precision string) Source {
		view := ViewSource{Name: name, Columns: 8}
		if precision != "" {
			view.Encoder = &encoder.Settings{Encoder: encoder.SigLIP2, Precision: precision}
		}
		return Source{[]ViewSource{view}}
	}
	latest := func(precision string) Source {
		made := source("pooled", precision)
		made.Encoder().Revision = encoder.LatestRevision
		return made
	}
	for i, test := range []struct {
		want, found Source
		accepted    bool
	}{
		{source("train", ""), source("test", ""), true},
		{source("pooled", encoder.Auto), source("pooled", encoder.Exact), true},
		{source("pooled", encoder.Auto), source("pooled", encoder.Fast), false},
		{source("pooled", encoder.Auto), latest(encoder.High), true},
		{source("pooled", encoder.Fast), latest(encoder.Fast), false},
		{latest(encoder.Fast), latest(encoder.Fast), true},
		{source("pooled", encoder.Auto), source("pooled", ""), true},
		{source("pooled", encoder.Auto), source("clip", ""), false},
		{source("clip", ""), source("pooled", encoder.Auto), false},
	} {
		if err := test.want.Check(test.found); (err == nil) != test.accepted {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestSwappedInputsArePutInTheRecordedOrder(t *testing.T) {
	folder := t.TempDir()
	a, b := write(t, folder, "a.csv", "id,x\np,1\n"), write(t, folder, "b.csv", "id,x\np,2\n")
	want := testkit.Must(Load(t.Context(), []string{a, b}, Options{}))
	got := testkit.Must(open(t, Options{}, b, a).Like(&want.Source).Features(t.Context()))
	if !isSame(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestColumnsAreKnownByName(t *testing.T) {
	load := func(content string, like *Source) (*Collection, error) {
		return open(t, Options{}, write(t, t.TempDir(), "x.csv", content)).Like(like).Features(t.Context())
	}
	want := testkit.Must(load("id,age,height,born\np,30,1.8,1000000000001\nq,40,1.6,1000000000002\n", nil))
	const reordered = "id,born,age,height\np,1000000000001,30,1.8\nq,1000000000002,40,1.6\n"
	if got := testkit.Must(load(reordered, &want.Source)); !isSame(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if _, err := load("id,age,weight,born\np,30,80,1\n", &want.Source); !errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), "weight") {
		t.Errorf("another column gave %v", err)
	}
}

func TestPhotosJoinFeaturesThatSpellThemLoosely(t *testing.T) {
	extra := write(t, t.TempDir(), "age.csv", "id,age\nFACE002,30\nface001,20\nface000,10\n")
	got := testkit.Must(Load(t.Context(), []string{threePhotos(t), extra}, pixels))
	if !slices.Equal(got.Views[1].X.Data, []float32{10, 30}) || got.Notes[1] == "" || len(got.Paths) != 3 {
		t.Errorf("ages %v, notes %q", got.Views[1].X.Data, got.Notes)
	}
}

func TestRefusals(t *testing.T) {
	folder := t.TempDir()
	two, one := write(t, folder, "two.csv", "id,x\np,1\nq,2\n"), write(t, folder, "one.csv", "id,x\np,1\n")
	for want, inputs := range map[string][]string{
		`has an item "q", and ` + one: {two, one},
		two + ` has an item "q"`:      {one, two},
		"holds no photos":             {t.TempDir()},
		"does not exist":              {two, "absent"},
		"no item can be used":         {filepath.Join(threePhotos(t), "face001.jpg")},
	} {
		if _, err := Load(t.Context(), inputs, pixels); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever the order and the batches of the second input, each item gets its own row of it.
func TestJoinPairsItemsByID(t *testing.T) {
	numbered := func(numbers []int, size int) part {
		return part{batches: func(yield func(*Collection, error) bool) {
			for part := range slices.Chunk(numbers, size) {
				f, x := &table.Features{Missing: make([]bool, len(part)), Notes: make([]string, len(part))}, matrix.New[float64](len(part), 1)
				for i, number := range part {
					f.IDs, x.Data[i] = append(f.IDs, fmt.Sprint("item", number)), 1e12+float64(number) // so that origins differ
				}
				f.Views = []matrix.View{matrix.NewView("x", x)}
				if !yield(fromFeatures("", f)) {
					return
				}
			}
		}}
	}
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfNDistinct(rapid.IntRange(0, 99), 1, 20, rapid.ID).Draw(t, "numbers")
		shuffled, size := rapid.Permutation(numbers).Draw(t, "shuffled"), rapid.IntRange(1, 9)
		var got []int
		parts := []part{numbered(numbers, size.Draw(t, "first")), numbered(shuffled, size.Draw(t, "second"))}
		for batch, err := range join(parts) {
			for row := range testkit.Must(batch, err).Views[1].X.Rows {
				var value [1]float64
				batch.Views[1].ReadRow(row, value[:])
				got = append(got, int(value[0]-1e12))
			}
		}
		if !slices.Equal(got, numbers) {
			t.Fatalf("got %v", got)
		}
	})
}

// isSame compares two collections, wherever they were read.
func isSame(a, b *Collection) bool {
	first, second := *a, *b
	first.origins, second.origins = nil, nil
	return reflect.DeepEqual(first, second)
}
