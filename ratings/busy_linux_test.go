package ratings

import (
	"os"
	"testing"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/testkit"
)

func TestAnAnswerWaitsForAWriterThatPausesBetweenRows(t *testing.T) {
	const start, rest = "id,rating\nb.jpg,1\n", "c.jpg,5\n"
	path := testkit.File(t, "r.csv", start+rest)
	e := editorOf(path, "")
	writer := testkit.Must(os.Create(path))
	defer writer.Close()
	if !atomicfile.HasWriter(path) {
		t.Skip("this file system has no leases")
	}
	testkit.Must(writer.WriteString(start))
	testkit.Must(0, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Second)))
	testkit.Must(0, e.Apply(Change{To: []string{"2"}}))
	testkit.Must(writer.WriteString(rest))
	testkit.Must(0, writer.Close())
	err := e.Refresh()
	testkit.Check(t, start+rest+"a.jpg,2\n", func() string { return contentOf(path) }, err)
}
