package library

import (
	"context"
	"encoding/binary"
	"fmt"
	"path"
	"path/filepath"

	"facefold/internal/cache"
	"facefold/internal/parallel"
	"facefold/internal/shard"
	"facefold/library/internal/catalogue"
	"facefold/photo"
)

// archiveListing is what [photo.ListArchive] returns.
type archiveListing struct {
	Names   []string
	Skipped photo.Skipped
}

func listArchive(file string) (archiveListing, error) {
	// The number must change whenever the listing does.
	return rememberOfFile("photos in an archive 1", file, func() (listing archiveListing, err error) {
		listing.Names, listing.Skipped, err = photo.ListArchive(file)
		return listing, err
	})
}

// photosInArchives returns nil for none. It adds to the count of skipped files.
func photosInArchives(ctx context.Context, archives []photo.File, skipped photo.Skipped) ([]photo.File, error) {
	listings := make([]archiveListing, len(archives))
	err := parallel.Try(ctx, len(archives), 1, func(i, _ int) (err error) {
		if listings[i], err = listArchive(archives[i].Path); err != nil {
			return fmt.Errorf("%s: %w", archives[i].Path, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var files []photo.File
	for i, archive := range archives {
		for row, name := range listings[i].Names {
			files = append(files, photo.File{
				ID:     path.Join(archive.ID, name),
				Path:   filepath.Join(archive.Path, name),
				Origin: photo.Origin{Shard: archive.Path, Row: row},
			})
		}
		for kind, count := range listings[i].Skipped {
			skipped[kind] += count
		}
	}
	return files, nil
}

// rememberOfFile returns what a recipe made of a shard, from the cache while the file is unchanged.
func rememberOfFile[Value any](recipe, file string, compute func() (Value, error)) (Value, error) {
	stamp := catalogue.StampOf(file)
	input := binary.LittleEndian.AppendUint64([]byte(catalogue.FolderKey(file)), uint64(stamp))
	entry := cache.Derived.Entry(recipe, input)
	if known, isThere := recall[Value](entry); isThere && stamp != 0 {
		return known, nil
	}
	shard.Refresh(file)
	value, err := compute()
	if err == nil && stamp != 0 {
		memorize(entry, value)
	}
	return value, err
}
