// Package filenames tells what a file's name says about it.
package filenames

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// PhotoExtension returns the extension of a photo's name, in any letter case, or "" for other text.
func PhotoExtension(name string) string {
	extension := path.Ext(name)
	switch strings.ToLower(extension) {
	case ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff",
		".pgm", ".ppm", ".pbm", ".pnm", ".heic", ".heif", ".hif", ".avif":
		return extension
	}
	return ""
}

// IsRaw tells whether a name is that of a camera's raw file.
func IsRaw(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".raw", ".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".sr2", ".raf", ".rw2", ".orf", ".pef", ".srw", ".rwl", ".3fr", ".iiq", ".x3f", ".erf":
		return true
	}
	return false
}

// PhotoOf returns the id of the photo that an item is, or is a numbered face of, as in a.jpg#2.
func PhotoOf(id string) string {
	unnumbered := strings.TrimRight(id, "0123456789")
	if photo, isFace := strings.CutSuffix(unnumbered, "#"); isFace && unnumbered != id {
		return photo
	}
	return id
}

// Stem returns a name or path without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// IsSidecar tells whether a name is that of a file in which a photo manager keeps a photo's stars or edits.
func IsSidecar(name string) bool {
	return slices.Contains([]string{".xmp", ".pp3", ".dop", ".aae", ".on1", ".acr"}, strings.ToLower(path.Ext(name)))
}
