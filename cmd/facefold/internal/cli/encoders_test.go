package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/drawn"
	"facefold/internal/testkit"
)

func TestAModelRecordsSeveralEncoders(t *testing.T) {
	testkit.Slow(t)
	photos, faces, model := t.TempDir(), drawn.Faces(12, 1), filepath.Join(t.TempDir(), "model")
	testkit.Must(0, drawn.Save(photos, faces, 224))
	want := mustRun(t, "score", photos, "--encoder", "Pixels, siglip2", "--ratings", testkit.File(t, "r.csv", string(drawn.Ratings(faces[:8]))), "--save", model).columns()
	testkit.Close(t, "scores", numbersOf(mustRun(t, "predict", model, photos).columns()["score"]), numbersOf(want["score"]), 1e-5)
	run(t, "predict", model, photos, "--encoder", "siglip2").want(t, statusFailed, "pixels,siglip2")
}

func TestAByteOrderMarkIsWrittenOnlyWhenAsked(t *testing.T) {
	twoFactors(t)
	for _, flags := range []string{"--bom", "--bom", "--bom=false"} {
		mustRun(t, "score", "x.csv", "--ratings", "old.csv", "-o", "scores.csv", flags)
		if text := filesIn(".")["scores.csv"]; strings.HasPrefix(text, "\ufeffid,") != (flags == "--bom") {
			t.Errorf("with %s, it starts with %.10q", flags, text)
		}
		mustRun(t, "select", "x.csv", "--scores", "scores.csv", "--top", "1")
	}
}
