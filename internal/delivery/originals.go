package delivery

import (
	"context"
	"path"
	"path/filepath"

	"facefold/internal/shard"
)

// originals finds photos of the inputs by their content. It reads as few as it can.
type originals struct {
	paths   []string
	digests digests
	// These are filled when first needed.
	bySize           map[int64][]string
	byName, byDigest map[string][]string
	isHashed         map[int64]bool
}

func (o *originals) hasSize(size int64) bool {
	if o.bySize == nil {
		o.bySize, o.isHashed = map[int64][]string{}, map[int64]bool{}
		o.byName, o.byDigest = map[string][]string{}, map[string][]string{}
		for _, path := range o.paths {
			if info, err := shard.Stat(path); err == nil {
				name := filepath.Base(path)
				o.bySize[info.Size()] = append(o.bySize[info.Size()], path)
				o.byName[name] = append(o.byName[name], path)
			}
		}
	}
	return len(o.bySize[size]) > 0
}

// of returns the photos that have the content of f. If some also have its source's name, it returns only those.
func (o *originals) of(ctx context.Context, f file) (found []string) {
	if !o.hasSize(f.Size) {
		return nil
	}
	for _, candidate := range o.byName[path.Base(f.Source)] {
		if o.digests.holds(candidate, f) {
			found = append(found, candidate)
		}
	}
	if found != nil {
		return found
	}
	if !o.isHashed[f.Size] {
		o.isHashed[f.Size] = true
		for _, candidate := range o.bySize[f.Size] {
			if ctx.Err() != nil {
				break
			}
			if content, err := o.digests.of(candidate); err == nil {
				o.byDigest[content.sum] = append(o.byDigest[content.sum], candidate)
			}
		}
	}
	return o.byDigest[f.Digest]
}
