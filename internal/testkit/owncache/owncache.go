// Package owncache keeps the tests of commands from writing in the cache of the person who runs them.
package owncache

import (
	"os"

	"facefold/internal/cache"
	"facefold/internal/must"
)

// Use gives this process and its children an empty cache, until remove is called.
// Only the weights are shared with the usual cache, so that slow tests need not download them each time.
func Use() (remove func()) {
	usualWeights, err := cache.Weights.Path()
	folder := must.Get(os.MkdirTemp("", "facefold-cache"))
	must.Succeed(os.Setenv("FACEFOLD_CACHE", folder))
	if err == nil && os.Getenv("FACEFOLD_TEST_SLOW") != "" && os.MkdirAll(usualWeights, 0o700) == nil {
		_ = os.Symlink(usualWeights, must.Get(cache.Weights.Path())) // without the link they are downloaded
	}
	return func() { _ = os.RemoveAll(folder) }
}
