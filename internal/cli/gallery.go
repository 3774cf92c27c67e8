package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"facefold"
	"facefold/identify"
	"facefold/internal/atomicfile"
)

// galleryFile is a gallery, and how its features were made.
type galleryFile struct {
	*identify.Gallery
	source *facefold.Source // nil while nobody is enrolled
}

func readGallery(path string) (galleryFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return galleryFile{}, err
	}
	defer file.Close()
	var g galleryFile
	if g.Gallery, err = identify.ReadGallery(file); err == nil && len(g.Source) > 0 {
		err = json.Unmarshal(g.Source, &g.source)
	}
	if err != nil {
		return g, fmt.Errorf("%s: %w", path, err)
	}
	return g, nil
}

func readGalleryOrNew(path string) (galleryFile, error) {
	g, err := readGallery(path)
	if errors.Is(err, fs.ErrNotExist) {
		return galleryFile{Gallery: &identify.Gallery{}}, atomicfile.CheckWritable(path)
	}
	return g, err
}

// updateGallery reads, changes and writes a gallery while holding a lock, so
// that of two updates at once neither is lost. The lock is a hidden file beside
// it, since the gallery's own file is replaced.
func updateGallery(ctx context.Context, path string, change func(*galleryFile) error) (galleryFile, error) {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	lock := flock.New(filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return galleryFile{}, fmt.Errorf("locking %s: %w", path, err)
	}
	defer lock.Close()
	g, err := readGalleryOrNew(path)
	if err == nil {
		err = change(&g)
	}
	if err != nil {
		return g, err
	}
	if names, _ := g.People(); len(names) == 0 {
		g.source = nil
	}
	if g.Source, err = json.Marshal(g.source); err != nil {
		return g, err
	}
	return g, atomicfile.Write(path, g.Write)
}
