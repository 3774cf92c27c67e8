package facefold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"facefold/photo"
	"facefold/table"
)

// open decides what kind of input path is, and checks what can be checked quickly.
func open(ctx context.Context, path string, options Options, size int) (batches, error) {
	files, err := FindPhotos(ctx, path)
	if errors.Is(err, errFeatures) {
		return featureBatches(ctx, path, options, size), nil
	} else if err != nil {
		return nil, err
	}
	embedder, err := openEmbedder(ctx, options)
	if err != nil {
		return nil, err
	}
	return embedded(ctx, embedder, files, size), nil
}

var errFeatures = errors.New("it holds features, and photos are needed here")

// FindPhotos lists the photos of an input. It is an error if there are none.
func FindPhotos(ctx context.Context, path string) ([]photo.File, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w: give a folder of photos or a feature file", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	if !info.IsDir() && filepath.Ext(path) != "" && !photo.HasPhotoExtension(path) {
		return nil, fmt.Errorf("%s: %w", path, errFeatures)
	}
	files, err := photo.Find(ctx, path)
	if err != nil || len(files) > 0 {
		return files, err
	}
	if table.IsParquetFolder(path) {
		return nil, fmt.Errorf("%s: %w", path, errFeatures)
	}
	return nil, fmt.Errorf("%s holds no photos, and no .parquet parts", path)
}

// WouldRead tells whether a file of this name, put in the folder, would count as part of that input.
func WouldRead(ctx context.Context, folder, name string) bool {
	if !strings.EqualFold(filepath.Ext(name), ".parquet") {
		return photo.HasPhotoExtension(name)
	}
	_, err := FindPhotos(ctx, folder)
	return errors.Is(err, errFeatures)
}
