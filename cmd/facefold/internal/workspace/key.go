package workspace

import (
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/photo"
)

// Key names a photo or a face as a person saw it. It follows the picture through a rename, and fits no other.
type Key struct {
	ID string
	// Fingerprint is empty while the photos are first read, and for one that cannot be.
	Fingerprint string
	// Box is empty for a whole photo.
	Box image.Rectangle
}

// MarshalText gives a text that can stand in an address, even for a name that is not UTF-8.
func (k Key) MarshalText() ([]byte, error) {
	plain := fmt.Appendf(nil, "%s/%d %d %d %d/%s", k.Fingerprint, k.Box.Min.X, k.Box.Min.Y, k.Box.Max.X, k.Box.Max.Y, k.ID)
	return base64.RawURLEncoding.AppendEncode(nil, plain), nil
}

// UnmarshalText reads what [Key.MarshalText] gave.
func (k *Key) UnmarshalText(text []byte) error {
	plain, err := base64.RawURLEncoding.AppendDecode(nil, text)
	parts := strings.SplitN(string(plain), "/", 3)
	if err != nil || len(parts) < 3 {
		return ErrGone
	}
	k.Fingerprint, k.ID = parts[0], parts[2]
	if _, err := fmt.Sscan(parts[1], &k.Box.Min.X, &k.Box.Min.Y, &k.Box.Max.X, &k.Box.Max.Y); err != nil {
		return ErrGone
	}
	return nil
}

// ErrGone is returned for a key that fits no photo.
var ErrGone = errors.New("that photo is no longer in the folder")

// keyIn returns that of an item of some photos.
func keyIn(items *library.Collection, item int) Key {
	return Key{ID: items.IDs[item], Fingerprint: items.Fingerprints[item], Box: items.Boxes[item]}
}

// index has the fingerprint of each of an edition's files.
type index struct {
	fingerprints []string
	fileOf       map[string]int // by fingerprint
}

func (e *edition) readIndex() error {
	if e.index.Load() != nil {
		return nil
	}
	e.version()
	photos, err := e.library.Photos(e.ctx)
	if err != nil {
		return err
	}
	if err := e.library.FixRejects(e.ctx); err != nil {
		return err
	}
	e.index.Store(&index{fingerprints: photos.Fingerprints, fileOf: seq.Places(photos.Fingerprints)})
	close(e.isIndexed)
	return nil
}

// find returns the place among the files of a key's photo, and the id that the photo or its face has now.
func (e *edition) find(k Key) (file int, id string, err error) {
	name := k.ID
	file, isNamed := e.fileOf[name]
	if !isNamed {
		name = filenames.PhotoOf(k.ID)
		file, isNamed = e.fileOf[name]
	}
	known := e.index.Load()
	if known == nil || k.Fingerprint == "" || isNamed && known.fingerprints[file] == k.Fingerprint {
		if !isNamed {
			return 0, "", ErrGone
		}
		return file, k.ID, nil
	}
	file, isThere := known.fileOf[k.Fingerprint]
	if !isThere {
		return 0, "", ErrGone
	}
	return file, e.files[file].ID + strings.TrimPrefix(k.ID, name), nil
}

// fingerprint reads the file if the index is not there yet.
func (e *edition) fingerprint(file int) string {
	if known := e.index.Load(); known != nil {
		return known.fingerprints[file]
	}
	return photo.Fingerprint(e.files[file].Path)
}

// ThumbnailSide is the longest side of the pictures that the cache keeps, in pixels.
const ThumbnailSide = 400

// Picture returns a JPEG of a photo or face, with no side above maxSide. No key can name a file outside the library.
func (w *Workspace) Picture(k Key, maxSide int) ([]byte, error) {
	return with(w, func(e *edition) ([]byte, error) {
		e.shownAt.Store(time.Now().UnixMilli())
		file, _, err := e.find(k)
		if err != nil {
			return nil, err
		}
		if maxSide <= ThumbnailSide {
			return library.Thumbnail(e.files[file].Path, k.Box, maxSide)
		}
		// A large picture is judged, so it must be the one that the answer will be stored for.
		path := e.files[file].Path
		if k.Fingerprint != "" && photo.Fingerprint(path) != k.Fingerprint {
			return nil, ErrGone
		}
		return photo.PreviewFile(path, k.Box, maxSide)
	})
}
