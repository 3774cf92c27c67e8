package cli

import (
	"os"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestUndoKeepsTheLastCopyOfAPersonsSidecar(t *testing.T) {
	inProject(t)
	write("scores.csv", "id,score\nface000.jpg,1\nface001.jpg,2\n")
	write("photos/face000.xmp", `<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Red"/>
</rdf:RDF>
</x:xmpmeta>`)
	mustRun(t, "stars", "photos", "--scores", "scores.csv")
	testkit.Must(0, os.Remove("photos/face000.xmp")) // which now seems spare

	run(t, "stars", "photos", "--undo").want(t, statusDone, "original is gone", "face000.jpg.xmp")
	if !strings.Contains(content("photos/face000.jpg.xmp"), "Red") {
		t.Error("the label is lost")
	}
	if _, err := os.Stat("photos/face001.jpg.xmp"); err == nil {
		t.Error("the other sidecar was not removed")
	}
}
