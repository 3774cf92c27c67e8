package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"facefold/internal/testkit"
)

// BenchmarkKeyPress rates twice a second, from 500 ratings on, while the model
// refits. It reports the time from a key press to the frame with the next
// photo, and to the rating being on disk. The photos are SCUT-FBP5500's; the
// larger collection repeats those that are not rated. Further rows are other raters'.
func BenchmarkKeyPress(b *testing.B) {
	const rated = 500
	images := testkit.Shared(b, "data/scut-fbp5500/Images")
	labels := strings.Fields(string(read(testkit.Shared(b, "data/scut-fbp5500/All_labels.txt")))) // a name, its rating, and so on
	for _, size := range []struct{ photos, rows int }{{5500, rated}, {100_000, rated}, {5500, 100_000}} {
		b.Run(fmt.Sprintf("photos=%d,rows=%d", size.photos, size.rows), func(b *testing.B) {
			u, ratings := newUser(b), []byte("id,rating,rater\n")
			u.useCache(os.Getenv("FACEFOLD_CACHE"))
			check(os.Mkdir(u.path("photos"), 0o777))
			for i := range size.photos {
				name, source := fmt.Sprintf("photo%d.jpg", i), i
				if i < rated {
					ratings = fmt.Appendf(ratings, "%s,%s,\n", name, labels[2*i+1])
				} else {
					source = rated + (i-rated)%(len(labels)/2-rated)
				}
				check(os.Symlink(filepath.Join(images, labels[2*source]), u.path("photos/"+name)))
			}
			for row := rated; row < size.rows; row++ {
				i := row % rated
				ratings = fmt.Appendf(ratings, "photo%d.jpg,%s,r%d\n", i, labels[2*i+1], row/rated)
			}
			u.write("ratings.csv", ratings)
			u.run("facefold suggest photos --encoder pixels -n 1") // which embeds them
			timeKeys(b, u)
		})
	}
}

func timeKeys(bench *testing.B, u *user) {
	b, start := newChromium(bench), time.Now()
	b.open(u.serve(ratePixels).url)
	b.await(photoOnStage)
	first := time.Since(start)
	b.await(`$("#panel svg path") && !$("#embedding")`)
	value[bool](b, `{
		window.times = { photo: [], saved: [] };
		addEventListener("keydown", async ({ timeStamp }) => {
			const old = $("#stage img");
			const until = (id, done) => new Promise(go => new MutationObserver((_, o) => done() && go(o.disconnect())).observe($(id), { childList: true }));
			until("#saved", () => `+allSaved+`).then(() => times.saved.push(performance.now() - timeStamp));
			await until("#stage", () => $("#stage img") && $("#stage img") !== old);
			requestAnimationFrame(() => setTimeout(() => times.photo.push(performance.now() - timeStamp)));
		}, true);
		return true;
	}`)
	for i := 0; bench.Loop(); i++ {
		b.await(photoOnStage)
		b.press(fmt.Sprint(2 + i%3))
		time.Sleep(500 * time.Millisecond)
	}
	bench.ReportMetric(0, "ns/op")
	bench.ReportMetric(first.Seconds(), "first-photo-s")
	for name, times := range value[map[string][]float64](b, "times") {
		slices.Sort(times)
		bench.ReportMetric(times[len(times)/2], name+"-median-ms")
		bench.ReportMetric(times[len(times)*9/10], name+"-p90-ms")
		bench.ReportMetric(times[len(times)-1], name+"-worst-ms")
	}
}
