package tests

import (
	"os"
	"strings"
	"testing"

	"facefold/internal/drawn"
)

func TestTheCloseUpAndTheReportSayWhy(t *testing.T) {
	b, u := newBrowser(t), newUser(t)
	u.useCache(os.Getenv("FACEFOLD_CACHE")) // where the weights are
	u.write("ratings.csv", drawn.Ratings(u.drawPhotos(48, 224)[:30]))
	u.run("facefold score photos --ratings ratings.csv --report report.html")
	if _, factors, _ := strings.Cut(u.text("report.html"), "With high scores"); !strings.Contains(factors, "smiling") {
		t.Error("the report does not name the smile")
	}
	b.open(u.serve("facefold rate photos --ratings ratings.csv --no-open").url + "#photos")
	b.await(fitted + ` && $("#total").textContent == "48 photos"`)
	b.look("smiles")
	b.click("#grid [data-place='1'] .open")
	b.await(`$$("#why img").length > 2 && /higher ones it looks .*(smiling|happy|laughing)/.test($("#why p").textContent)`)
	b.look("why")
	b.open("file://" + u.path("report.html"))
	b.look("report")
}
