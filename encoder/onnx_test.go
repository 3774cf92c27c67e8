package encoder

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/photo"
)

func TestONNXAgreesWithONNXRuntime(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	var expected map[string][]float32
	if err := json.Unmarshal(testkit.Must(os.ReadFile("testdata/onnx/expected.json")), &expected); err != nil {
		t.Fatal(err)
	}
	files := testkit.Must(photo.Find(t.Context(), "testdata/onnx"))
	for name, stated := range map[string]ONNX{
		"arcface": {},
		"sface":   {},
		"open":    {Size: 16, Channels: BGR, Mean: [3]float64{104, 117, 123}, Std: [3]float64{50, 60, 70}},
	} {
		recorded := testkit.Must(Open(Settings{Encoder: "testdata/onnx/" + name + ".onnx", ONNX: stated}, Options{})).Settings
		features := resultsOf(t, testkit.Must(Open(recorded, Options{})), files)[len(files)-1].Views[0].Data
		testkit.Close(t, name, features, expected[name], 1e-5)
	}
}

func TestONNXRefusalsNameTheWayOut(t *testing.T) {
	cut := t.TempDir() + "/cut.onnx"
	if err := os.WriteFile(cut, testkit.Must(os.ReadFile("testdata/onnx/sface.onnx"))[:900], 0o666); err != nil {
		t.Fatal(err)
	}
	for want, settings := range map[string]Settings{
		"state it with ONNX.Size":         {Encoder: "testdata/onnx/open.onnx"},
		"takes 16×16 pixels":              {Encoder: "testdata/onnx/sface.onnx", ONNX: ONNX{Size: 112}},
		"not the encoder that was":        {Encoder: "testdata/onnx/sface.onnx", ONNX: ONNX{SHA256: "00"}},
		"ONNX.Std":                        {Encoder: "testdata/onnx/sface.onnx", ONNX: ONNX{Mean: thrice(3)}},
		"need Settings.Encoder FILE.onnx": {ONNX: ONNX{Size: 112}},
		"say where the encoder is":        {Encoder: "gone.onnx"},
		"cut short":                       {Encoder: cut},
	} {
		if _, err := Open(settings, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}
