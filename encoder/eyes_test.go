package encoder

import (
	"os"
	"testing"

	"facefold/internal/testkit"
	"facefold/photo"
)

func TestClosedEyesLieAboveThatPersonsOpenOnes(t *testing.T) {
	testkit.Slow(t)
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	reader := testkit.Must(NewFaceReader(Options{}))
	closureOf := func(name string) float32 {
		file := testkit.Must(os.ReadFile(testkit.Shared(t, "data/yale/"+name+".jpg")))
		img := testkit.Must(photo.Decode(file, 0))
		faces := testkit.Must(reader.Find(t.Context(), img))
		return testkit.Must(reader.EyeClosures(t.Context(), img, faces))[0]
	}
	for _, person := range []string{"05", "06", "07"} {
		if closed, open := closureOf(person+"-sleepy"), closureOf(person+"-normal"); closed < open+0.035 {
			t.Errorf("person %s: %v with closed eyes, and %v with open ones", person, closed, open)
		}
	}
}
