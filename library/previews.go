package library

import (
	"fmt"
	"image"
	"path/filepath"

	"facefold/internal/cache"
	"facefold/internal/shard"
	"facefold/photo"
)

// Thumbnail is [photo.PreviewFile] through the cache, which keeps it until the photo changes or is forgotten.
func Thumbnail(path string, box image.Rectangle, maxSide int) ([]byte, error) {
	version, err := FileVersion(path)
	if err != nil {
		return nil, err
	}
	return cachedThumbnail(path, version, box, maxSide, func() ([]byte, error) {
		return photo.PreviewFile(path, box, maxSide)
	})
}

// keepThumbnail spares [Thumbnail] the decoding. The version is from before the photo was read.
func keepThumbnail(path string, version [2]int64, source *photo.Source, maxSide int) {
	preview := func() ([]byte, error) { return source.Preview(maxSide) }
	_, _ = cachedThumbnail(path, version, image.Rectangle{}, maxSide, preview) // whoever asks for it will hear why
}

func cachedThumbnail(
	path string, version [2]int64, box image.Rectangle, maxSide int, preview func() ([]byte, error),
) ([]byte, error) {
	whole, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	entry := cache.Derived.Entry("thumbnail 1", fmt.Appendln(nil, whole, version, box, maxSide))
	if known := entry.ReadBytes(); known != nil {
		return known, nil
	}
	made, err := preview()
	if err == nil {
		_ = entry.WriteBytes(made) // the catalogue will say if the cache cannot be written
	}
	return made, err
}

// FileVersion changes with the size or the time of a photo's file. Unlike the catalogue's stamp it is known at once
// on every system, so it serves what is only shown.
func FileVersion(path string) ([2]int64, error) {
	onDisk, _ := shard.Split(path)
	info, err := shard.Stat(onDisk)
	if err != nil {
		return [2]int64{}, err
	}
	return [2]int64{info.Size(), info.ModTime().UnixNano()}, nil
}
