package encoder

import (
	"errors"

	"facefold/encoder/internal/cache"
)

// Cache is what the cache holds.
type Cache struct {
	Folder                          string
	Features, Descriptions, Weights CacheSection
}

// CacheSection is the size of one kind of content.
type CacheSection struct {
	Files int
	Bytes int64
}

// InspectCache measures the cache.
func InspectCache() (c Cache, err error) {
	c.Folder, err = cache.Root()
	for section, size := range map[cache.Section]*CacheSection{cache.Features: &c.Features, cache.Axes: &c.Descriptions, cache.Weights: &c.Weights} {
		if err == nil {
			size.Files, size.Bytes, err = section.Usage()
		}
	}
	return c, err
}

// ClearCache removes the features and descriptions, and if asked the weights.
func ClearCache(weights bool) error {
	err := errors.Join(cache.Aliases.Clear(), cache.Features.Clear(), cache.Axes.Clear())
	if weights {
		err = errors.Join(err, cache.Weights.Clear())
	}
	return err
}
