package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/entropy"
	"facefold/internal/testkit"
)

// twoCircles is a feature file with circles of radius 1 in a/ and 4 in b/, and a file of their labels.
func twoCircles(t *testing.T) (features, labels string) {
	random := testkit.Random(1)
	rows, names := "id,x,y,constant\n", "id,kind\n"
	for i := range 800 {
		id, radius := fmt.Sprintf("%c/item%d", 'a'+i%2, i), float64(1+3*(i%2))
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		rows += fmt.Sprintf("%s,%g,%g,0\n", id, radius*sin, radius*cos)
		names += fmt.Sprintf("%s,radius %g\n", id, radius)
	}
	return testkit.File(t, "circles.csv", rows), testkit.File(t, "labels.csv", names+"c/absent,radius 9\n")
}

func entropyOf(t *testing.T, args ...string) (result entropy.Result) {
	t.Helper()
	if err := json.Unmarshal([]byte(mustRun(t, append([]string{"entropy", "--json"}, args...)...).stdout), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEntropyKeepsItsJSONKeys(t *testing.T) {
	features, _ := twoCircles(t)
	out := run(t, "entropy", features, "--json").want(t, statusDone, "Constant columns").stdout
	for key := range strings.FieldsSeq("dimension dimension_low dimension_high entropy_bits entropy_low entropy_high alpha n") {
		if !strings.Contains(out, "\n  \""+key+"\": ") {
			t.Errorf("no key %s in %s", key, out)
		}
	}
}

func TestEntropyComparesGroups(t *testing.T) {
	features, labels := twoCircles(t)
	for by, first := range map[string]string{"folder": "a", labels: "radius 1"} {
		r := entropyOf(t, features, "--by", by)
		if len(r.Groups) != 2 || r.Groups[0].Name != first || math.Abs(r.Groups[1].EntropyBits-r.Groups[0].EntropyBits-2) > 0.1 {
			t.Errorf("--by %s: %+v", by, r.Groups)
		}
	}
	run(t, "entropy", features, "--by", labels).want(t, statusDone, "No item for 1 name", "c/absent")
}

func TestEntropyRescalesOnlyWhenAsked(t *testing.T) {
	features, _ := twoCircles(t)
	for normalize, length := range map[string]float64{"auto": 5, "unit": 1, "standard": 5 / math.Sqrt(17.0/4)} {
		if got, want := entropyOf(t, features, "--normalize", normalize).EntropyBits, math.Log2(2*math.Pi*length); math.Abs(got-want) > 0.1 {
			t.Errorf("--normalize %s: %.2f bits, want %.2f", normalize, got, want)
		}
	}
}

func TestEntropyOfPhotosWithAPlot(t *testing.T) {
	photos, _ := testkit.Photos(t, 8)
	plot := filepath.Join(t.TempDir(), "plot.svg")
	out := mustRun(t, "entropy", photos, "--encoder", "pixels", "--plot", plot, "--resample", "2,2,3").stdout
	if !strings.Contains(out, "resampled") || !strings.Contains(string(testkit.Must(os.ReadFile(plot))), "Dimension across scales") {
		t.Errorf("no resampled line or no plot:\n%s", out)
	}
}

func TestEntropyRefusals(t *testing.T) {
	few := testkit.File(t, "few.csv", "id,a\np,1\nq,2\nr,4\n")
	run(t, "entropy", few).want(t, statusFailed, "needs 5, and there are 3")
	run(t, "entropy", few, "--by", "folder").want(t, statusFailed, "subfolder")
	for _, wrong := range []string{"--gamma=0", "--gamma=9", "-k=0", "--resample=1,2", "--plot=a.pdf"} {
		run(t, "entropy", few, wrong).want(t, statusUsage)
	}
}

func TestEntropyOfTheIsomapFaces(t *testing.T) {
	r := entropyOf(t, testkit.Shared(t, "data/mat/face_1024.mat"), "--var", "dataY", "--transpose")
	if r.EntropyDimension != 3 && r.EntropyDimension != 4 {
		t.Errorf("dimension %.2f", r.Dimension)
	}
}
