// Package filenames tells what a file's name says about it.
package filenames

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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

// IsLiveVideo tells whether a name could be that of the moving part of a Live Photo or a motion photo.
func IsLiveVideo(name string) bool {
	return slices.Contains([]string{".mov", ".mp4", ".mp"}, strings.ToLower(path.Ext(name)))
}

// pixelTags matches the stem of a file from a Pixel phone, such as PXL_20240101_120000000.RAW-01.COVER.
var pixelTags = regexp.MustCompile(`(?i)^(.*PXL_\d{8}_\d{9}[^.]*)(?:\.[\w-]+)+$`)

// Shot returns the start of a file's name that all the files of one exposure share.
// That is its stem, less the tags by which a Pixel phone tells those files apart.
func Shot(name string) string {
	stem := Stem(name)
	if !strings.Contains(stem, ".") {
		return stem
	}
	if parts := pixelTags.FindStringSubmatch(stem); parts != nil {
		return parts[1]
	}
	return stem
}

// Key is equal for names that some file system takes for one.
func Key(name string) string {
	if utf8.ValidString(name) {
		return strings.ToLower(norm.NFC.String(name))
	}
	// In an older encoding, ToLower would make all the letters outside ASCII alike.
	key := []byte(name)
	for i, letter := range key {
		if 'A' <= letter && letter <= 'Z' {
			key[i] += 'a' - 'A'
		}
	}
	return string(key)
}

// CutStart is [strings.CutPrefix] in any letter case, and for either spelling of an accent.
func CutStart(name, start string) (rest string, ok bool) {
	if rest, ok := strings.CutPrefix(name, start); ok {
		return rest, true
	}
	key := Key(start)
	for at := range name {
		if Key(name[:at]) == key {
			return name[at:], true
		}
	}
	return "", false
}

// IsMetadata tells whether a name is that of a sidecar, or of JSON such as Google Takeout puts beside a photo.
func IsMetadata(name string) bool {
	return IsSidecar(name) || strings.EqualFold(path.Ext(name), ".json")
}

var (
	forbiddenInName = regexp.MustCompile(`[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$`)
	deviceName      = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// Safe turns some text into a name that any system takes for one visible file. A long one loses its start.
func Safe(text string) string {
	const mostBytes = 240
	for len(text) > mostBytes {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return deviceName.ReplaceAllString(forbiddenInName.ReplaceAllString(text, "_"), "${1}_$2")
}
