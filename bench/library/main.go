// Command library times the library calls that the benchmarks compare and that
// have no command of their own. It prints a JSON object with the key "seconds".
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"facefold/internal/must"
	"facefold/matrix"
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
