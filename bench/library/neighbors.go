package main

import (
	"context"
	"encoding/binary"
	"os"
	"strconv"
	"time"

	"facefold/internal/must"
	"facefold/neighbors"
)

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
