package score_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

func saved(model *score.Model) []byte {
	var file bytes.Buffer
	if err := model.Write(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func TestASavedModelRepeatsTheScores(t *testing.T) {
	x, _, y := embeddings(testkit.Random(1), 150, 40, 0.2)
	for _, method := range slices.DeleteFunc(score.Methods(), func(m score.Method) bool { return m == score.RMGT }) {
		fit := fitFirst(t, x, y[:50], score.Settings{Method: method, Scale: &score.Range{Min: 0, Max: 6}})
		model := testkit.Must(score.ReadModel(bytes.NewReader(saved(fit.Model()))))
		for i, want := range testkit.Must(fit.Estimates(t.Context()))[45:60] {
			got := testkit.Must(model.Predict(t.Context(), viewOf(x.Slice(45+i, 46+i))))[0]
			testkit.Close(t, string(method), []float64{got.Score, got.Low, got.High}, []float64{want.Score, want.Low, want.High}, 1e-3)
		}
	}
}

func TestPredictRefusesOrMendsOtherFeatures(t *testing.T) {
	raw, _, y := embeddings(testkit.Random(2), 100, 20, 0.1)
	unit := raw.Clone()
	for i := range unit.Rows {
		length := floats.Norm(matrix.Convert[float64](raw.Slice(i, i+1)).Data, 2)
		for j := range unit.Cols {
			unit.Row(i)[j] /= float32(length)
		}
	}
	predict := func(trained, given matrix.F32, normalize score.Normalization) ([]score.Estimate, error) {
		return fitFirst(t, trained, y[:50], score.Settings{Normalize: normalize}).Model().Predict(t.Context(), viewOf(given))
	}
	testkit.Close(t, "unnormalised rows", scores(testkit.Must(predict(unit, raw, ""))), scores(testkit.Must(predict(unit, unit, ""))), 1e-4)
	for want, c := range map[string]struct {
		trained, given matrix.F32
		normalize      score.Normalization
	}{
		"has 19 columns":         {raw, raw.Columns(0, 19), ""},
		"were normalised":        {raw, unit, ""},
		"normalise them the sam": {unit, raw, score.NormalizeNone},
	} {
		if _, err := predict(c.trained, c.given, c.normalize); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

var addFixtures = flag.Bool("add-fixtures", false, "write the missing models of testdata, for a new format version")

// fixture is what a released model must go on giving for its rows.
type fixture struct {
	X    matrix.F32
	Want [][]string
}

func spelled(estimates [][]score.Estimate) (lines [][]string) {
	for _, column := range estimates {
		for _, e := range column {
			numbers := strings.Fields(strings.Trim(fmt.Sprint(append([]float64{e.Score, e.Low, e.High}, e.Probabilities...)), "[]"))
			lines = append(lines, append(numbers, "class:"+e.Class, "note:"+e.Note))
		}
	}
	return lines
}

// fixtureModels has every part of the format between them.
func fixtureModels(t *testing.T, x matrix.F32, y []float64) map[string]*score.Model {
	skewed, classes, counts := first(make([]float64, 24)), score.Ratings{Name: "class", Items: upTo(24)}, score.Ratings{Items: upTo(24), Levels: []float64{1, 5}}
	for i, value := range y[:24] {
		skewed.Values[i], classes.Classes = math.Exp(2*value), append(classes.Classes, fmt.Sprint(value > 3))
		counts.Counts = matrix.F64{Rows: i + 1, Cols: 2, Data: append(counts.Counts.Data, 6-value, value)}
	}
	axes := score.Settings{Axes: []score.Axis{{Direction: append([]float32{1, 1, -1}, make([]float32, x.Cols-3)...)}}}
	models := map[string]*score.Model{
		"columns":   score.NewModel(testkit.Must(prepare(t, x, axes).FitTogether(t.Context(), skewed, classes, counts, first(y[:48])))...),
		"described": testkit.Must(prepare(t, x.Slice(0, 30), axes).Fit(t.Context(), score.Ratings{})).Model(),
	}
	for _, method := range []score.Method{score.LapRLS, score.FME, score.GraphOnly, score.GFHF} {
		models[string(method)] = fitFirst(t, x.Slice(0, 30), y[:15], score.Settings{Method: method}).Model()
	}
	// A skewed column, ratings that are mostly 0, and a rating of one of the rows that are kept.
	bent := x.Clone()
	for i := range 97 {
		bent.Set(i, 5, float32(math.Exp(2*float64(x.At(i, 5)))))
	}
	models["untidy"] = fitFirst(t, bent, seq.Map(y[:98], func(y float64) float64 { return max(y-3.6, 0) }), score.Settings{}).Model()
	return models
}

func TestReleasedModelsStillOpen(t *testing.T) {
	if *addFixtures {
		x, _, y := embeddings(testkit.Random(3), 100, 32, 0.1)
		for name, model := range fixtureModels(t, x, y) {
			version := bytes.Fields(saved(model))[2]
			path, rows := fmt.Sprintf("testdata/v%s-%s", version, name), x.Slice(97, 100)
			if _, err := os.Stat(path + ".json"); err != nil {
				want := spelled(testkit.Must(model.PredictAll(t.Context(), viewOf(rows))))
				testkit.Must(0, os.WriteFile(path+".facefold", saved(model), 0o666))
				testkit.Must(0, os.WriteFile(path+".json", testkit.Must(json.Marshal(fixture{rows, want})), 0o666))
			}
		}
	}
	paths := testkit.Must(filepath.Glob("testdata/v*.facefold"))
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		var f fixture
		testkit.Must(0, json.Unmarshal(testkit.Must(os.ReadFile(strings.TrimSuffix(path, "facefold")+"json")), &f))
		model := testkit.Must(score.ReadModel(bytes.NewReader(testkit.Must(os.ReadFile(path)))))
		got, want := slices.Concat(spelled(testkit.Must(model.PredictAll(t.Context(), viewOf(f.X))))...), slices.Concat(f.Want...)
		if !slices.EqualFunc(got, want, func(a, b string) bool {
			var first, second float64
			_, err := fmt.Sscan(a+" "+b, &first, &second)
			return a == b || err == nil && math.Abs(first-second) <= 1e-4*(1+math.Abs(second))
		}) {
			t.Errorf("%s gives\n%v, want\n%v", path, got, want)
		}
	}
}

// FuzzReadModel mends the checksum, to reach what lies behind it.
func FuzzReadModel(f *testing.F) {
	for _, path := range testkit.Must(filepath.Glob("testdata/v*.facefold")) {
		data := testkit.Must(os.ReadFile(path))
		f.Add(data[:len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = binary.BigEndian.AppendUint32(slices.Clone(data), crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
		model, err := score.ReadModel(bytes.NewReader(data))
		if err != nil {
			return
		}
		var views []matrix.View
		for _, width := range model.Widths() {
			views = append(views, matrix.View{X: testkit.Normal[float32](testkit.Random(1), 2, width)})
		}
		if estimates, err := model.PredictAll(t.Context(), views); err == nil && len(estimates) != len(model.Columns()) {
			t.Errorf("%d columns of estimates", len(estimates))
		}
	})
}

func TestAModelKnowsNoisyCopiesOfItsRatedItems(t *testing.T) {
	random := testkit.Random(1)
	x, _, y := embeddings(random, 400, 200, 0.2)
	model, copies := fitFirst(t, x, y[:100], score.Settings{}).Model(), x.Clone()
	for at := range copies.Data { // about as far as a photo moves when it is made small
		copies.Data[at] += 0.07 * float32(random.NormFloat64())
	}
	known := testkit.Must(model.Knows(t.Context(), viewOf(copies)))
	if rated, others := share(
		100,
		func(i int) bool { return known[i] },
	), share(
		300,
		func(i int) bool { return known[100+i] },
	); rated < 1 ||
		others > 0.03 {
		t.Errorf("it knows %.2f of the copies, and %.2f of the others", rated, others)
	}
}
