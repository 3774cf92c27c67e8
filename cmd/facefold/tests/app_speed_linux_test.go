package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/memory"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"facefold/internal/testkit"
)

// stopwatch defines a function that times a step of the page's. It gives the time to the frame in which the grid
// has the new photos and their scores, and to that in which all their pictures have loaded.
const stopwatch = `{
	const view = () => $("#command").textContent + $$("#grid .photo").at(-1)?.dataset.place;
	const isListed = () => $("#grid").ariaBusy == "false" && $$("#grid .photo").every(tile => tile.dataset.id);
	const isLoaded = () => $$("#grid img").every(image => image.complete && image.naturalWidth);
	window.time = async (step) => {
		const [before, start] = [view(), performance.now()];
		step();
		do await new Promise(requestAnimationFrame); while (view() == before || !isListed());
		const listed = performance.now() - start;
		while (!isLoaded()) await new Promise(requestAnimationFrame);
		return [listed, performance.now() - start];
	};
	return true;
}`

// BenchmarkApp times the app on the 100,000 catalogued photos that the library's BenchmarkQueries has left in
// FACEFOLD_BENCH_FOLDER. Each time is a median.
func BenchmarkApp(bench *testing.B) {
	folder := filepath.Join(os.Getenv("FACEFOLD_BENCH_FOLDER"), "100000")
	if _, err := os.Stat(filepath.Join(folder, "ratings.csv")); err != nil {
		bench.Skip("it needs the photos that BenchmarkQueries leaves in FACEFOLD_BENCH_FOLDER")
	}
	b, u := newChromium(bench), newUser(bench).offline()
	u.useCache(filepath.Join(folder, "cache"))
	u.write("project/project.json", []byte(`{"format": 1, "scale": {"min": -5, "max": 10}}`))
	u.write("project/ratings.csv", read(filepath.Join(folder, "ratings.csv")))

	start := time.Now()
	b.open(u.serve(fmt.Sprintf("facefold open %s/photos --project project", folder)).url)
	b.await(`$("#grid img") && $$("#grid img").every(image => image.naturalWidth)`)
	first := time.Since(start)
	b.await(fitted + ` && $("#sort").value == "-score"`)
	scored := time.Since(start)

	value[bool](b, stopwatch)
	times := map[string][]float64{}
	measure := func(name, step string) {
		took := value[[2]float64](b, "time(() => "+step+")")
		times[name] = append(times[name], took[0])
		times[name+"-pictures"] = append(times[name+"-pictures"], took[1])
	}
	visit := func(name, query string) { measure(name, fmt.Sprintf("location.hash = %q", "photos?"+query)) }
	random := testkit.Random(1)
	for turn := 0; bench.Loop(); turn++ {
		visit("folder", fmt.Sprintf("where=folder%%3D%04d", random.IntN(100)))
		visit("score", fmt.Sprintf("where=score>=%.2f", 3+random.Float64()))
		visit("name", fmt.Sprintf("named=%03d", random.IntN(1000)))
		visit("search", "search=at the beach")
		visit("search-all", "search=at the beach&where=relevance>=0&sort=-relevance")
		visit("date", "sort=-taken")
		visit("all", "sort=-score")
		measure("place", fmt.Sprintf(`$("#grid").scrollTop = %f * $("#grid").scrollHeight`, random.Float64()))
	}
	bench.ReportMetric(0, "ns/op")
	bench.ReportMetric(first.Seconds(), "first-screen-s")
	bench.ReportMetric(scored.Seconds(), "scores-s")
	for name, all := range times {
		slices.Sort(all)
		bench.ReportMetric(all[len(all)/2], name+"-ms")
	}
	for _, stage := range []string{"before", "after"} {
		for range 150 {
			measure("scroll", `$("#grid").scrollTop = ($("#grid").scrollTop + 9000) % ($("#grid").scrollHeight - 2000)`)
		}
		testkit.Must(chromedp.Call(b.ctx, heapprofiler.CollectGarbage, struct{}{}))
		heap := testkit.Must(chromedp.Call(b.ctx, runtime.GetHeapUsage, struct{}{}))
		dom := testkit.Must(chromedp.Call(b.ctx, memory.GetDOMCounters, struct{}{}))
		bench.ReportMetric(heap.UsedSize/1e6, "heap-MB-"+stage)
		bench.ReportMetric(float64(dom.Nodes), "nodes-"+stage)
	}
}
