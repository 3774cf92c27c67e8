package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/cache"
	"facefold/internal/seq"
)

func recentEntry() cache.Entry { return cache.Derived.Entry("recent folders 1", nil) }

// Recent lists the folders that were opened last, the latest first. The cache keeps them, so clearing it forgets them.
func Recent() []string {
	return strings.FieldsFunc(string(recentEntry().ReadBytes()), func(r rune) bool { return r == 0 })
}

// remember puts a folder first among the recent ones.
func remember(folder string) {
	const most = 8
	if whole, err := filepath.Abs(folder); err == nil {
		_, folders := seq.Index(slices.Insert(Recent(), 0, whole))
		// The catalogue will say if the cache cannot be written.
		_ = recentEntry().WriteBytes([]byte(strings.Join(folders[:min(len(folders), most)], "\x00")))
	}
}
