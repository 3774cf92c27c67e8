package library

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/cache"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/library/internal/catalogue"
	"facefold/photo"
)

// Cache is what the cache holds.
type Cache struct {
	Folder string
	// Features counts photos, Descriptions pairs of words, and Weights files.
	Features, Descriptions, Weights CacheSection
}

// CacheSection is the size of one kind of content.
type CacheSection struct {
	Count int
	Bytes int64
}

// perPhotoFiles are where release 0.2.0 kept features. They are never read, but must go when a user asks.
var perPhotoFiles = []cache.Section{"facefold-features", "facefold-aliases"}

// InspectCache measures the cache.
func InspectCache(ctx context.Context) (c Cache, err error) {
	if c.Folder, err = cache.Root(); err != nil {
		return c, err
	}
	var failures [4]error
	_, c.Features.Bytes, failures[0] = usage(cache.Catalogue, cache.Derived, perPhotoFiles[0])
	c.Features.Count, failures[1] = catalogue.Count(ctx)
	c.Descriptions.Count, c.Descriptions.Bytes, failures[2] = usage(cache.Axes)
	c.Weights.Count, c.Weights.Bytes, failures[3] = usage(cache.Weights)
	return c, errors.Join(failures[:]...)
}

func usage(sections ...cache.Section) (allFiles int, allBytes int64, err error) {
	for _, section := range sections {
		files, bytes, err := section.Usage()
		if err != nil {
			return 0, 0, err
		}
		allFiles += files
		allBytes += bytes
	}
	return allFiles, allBytes, nil
}

// ClearCache removes all that was computed, and if asked the weights.
func ClearCache(weights bool) error {
	sections := append([]cache.Section{cache.Catalogue, cache.Derived, cache.Axes}, perPhotoFiles...)
	if weights {
		sections = append(sections, cache.Weights)
	}
	return clearSections(sections)
}

func clearSections(sections []cache.Section) error {
	return errors.Join(seq.Map(sections, cache.Section.Clear)...)
}

// Forget removes from the cache all that was computed from the photos at some paths, which need not exist any more.
// It returns the number of those photos.
func Forget(ctx context.Context, paths []string) (int, error) {
	if slices.Contains(paths, "") {
		return 0, errors.New("the path of the photos is empty")
	}
	roots := seq.Map(paths, catalogue.FolderKey)
	linked := map[catalogue.Key]bool{} // the photos that the paths lead to, wherever they lie
	for _, path := range paths {
		files, _ := photo.Find(ctx, path) // a folder that is gone has none
		for _, key := range keysOf(files) {
			linked[key] = true
		}
	}
	chosen, digests := map[catalogue.Key]bool{}, map[catalogue.Digest]bool{}
	err := catalogue.List(ctx, func(entry catalogue.Listed) {
		path := filepath.Join(entry.Folder, entry.Name)
		if linked[entry.Key] || slices.ContainsFunc(roots, func(root string) bool { return liesUnder(path, root) }) {
			chosen[entry.Key], digests[entry.Digest] = true, true
		}
	})
	if err != nil {
		return 0, err
	}
	// The same photos may have left entries under names that they have lost since.
	return len(chosen), forget(ctx, func(entry catalogue.Listed) bool {
		return chosen[entry.Key] || digests[entry.Digest] && isGone(entry.Key)
	})
}

func isGone(key catalogue.Key) bool {
	_, err := shard.Stat(filepath.Join(key.Folder, key.Name))
	return errors.Is(err, os.ErrNotExist)
}

func liesUnder(path, root string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(root, separator)+separator)
}

// ForgetFaces removes from the cache every face, since no recogniser would find all of one person's.
// It also removes all that was computed from the photos with some ids, and from their copies.
// Folders move, so any photo with the same file name counts as one of those.
func ForgetFaces(ctx context.Context, ids []string) error {
	names := seq.Set(seq.Map(ids, func(id string) string { return filepath.Base(filenames.PhotoOf(id)) }))
	digests := map[catalogue.Digest]bool{}
	err := catalogue.List(ctx, func(entry catalogue.Listed) {
		if names[filepath.Base(entry.Name)] {
			digests[entry.Digest] = true
		}
	})
	if err != nil {
		return err
	}
	return forget(ctx, func(entry catalogue.Listed) bool { return entry.Faces || digests[entry.Digest] })
}

func forget(ctx context.Context, choose func(catalogue.Listed) bool) error {
	if err := errors.Join(catalogue.Forget(ctx, choose), clearSections(perPhotoFiles)); err != nil {
		root, _ := cache.Root() // if there is none, err says so
		return fmt.Errorf("cannot change the cache %s: %w", root, err)
	}
	return nil
}
