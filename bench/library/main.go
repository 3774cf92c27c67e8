// Command library times the library calls that the benchmarks compare and that
// have no command of their own. It prints a JSON object with the key "seconds".
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"
	"strconv"
	"time"

	"facefold/internal/must"
	"facefold/matrix"
	"facefold/neighbors"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// calls maps the first argument to a function of the others.
var calls = map[string]func(ctx context.Context, arguments []string) map[string]any{
	"neighbors": timeNeighbors,
	"fit":       timeFit,
}

func main() {
	if len(os.Args) < 2 || calls[os.Args[1]] == nil {
		log.Fatal("name a call; `make bench` runs this program")
	}
	must.Succeed(json.NewEncoder(os.Stdout).Encode(calls[os.Args[1]](context.Background(), os.Args[2:])))
}

func readMatrix(ctx context.Context, path string) matrix.F32 {
	return must.Get(table.ReadFeatures(ctx, path, table.FeatureOptions{})).Views[0].X
}

// timeNeighbors takes INPUT OUTPUT K exact|approximate, and writes the indices as int32.
func timeNeighbors(ctx context.Context, arguments []string) map[string]any {
	x, k := readMatrix(ctx, arguments[0]), must.Get(strconv.Atoi(arguments[2]))
	search := map[string]neighbors.Search{"exact": neighbors.Exact, "approximate": neighbors.Approximate}[arguments[3]]
	start := time.Now()
	lists := must.Get(neighbors.All(ctx, x, k, neighbors.Options{Search: search}))
	seconds := time.Since(start).Seconds()
	must.Succeed(os.WriteFile(arguments[1], must.Get(binary.Append(nil, binary.NativeEndian, lists.Index)), 0o666))
	return map[string]any{"seconds": seconds}
}

// timeFit takes FEATURES RATINGS CALLS, and does in Go what Python's fit asks for, that many times.
func timeFit(ctx context.Context, arguments []string) map[string]any {
	features := must.Get(table.ReadFeatures(ctx, arguments[0], table.FeatureOptions{}))
	given := must.Get(ratings.Read(arguments[1], ratings.Layout{}))
	views, items := features.Views, must.Get(given.Items(features.IDs))
	seconds := make([]float64, must.Get(strconv.Atoi(arguments[2])))
	for call := range seconds {
		start := time.Now()
		prepared := must.Get(score.Prepare(ctx, views, score.Settings{}))
		fit := must.Get(prepared.Fit(ctx, score.Ratings{Items: items, Values: given.Columns[0].Values}))
		must.Get(fit.Estimates(ctx))
		seconds[call] = time.Since(start).Seconds()
	}
	return map[string]any{"calls": seconds}
}
