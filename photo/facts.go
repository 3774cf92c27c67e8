package photo

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/bep/imagemeta"

	"facefold/internal/filenames"
)

// Facts are what a file tells of its photo without being decoded. What it does not tell is zero.
type Facts struct {
	// Fingerprint is what [Fingerprint] returns.
	Fingerprint string
	// Size is that of the upright photo, or of a raw file's preview.
	Size image.Point
	// Taken is the time on the camera's clock, as if that were in UTC.
	Taken time.Time
}

// ReadFacts reads those of a file.
func ReadFacts(path string) (Facts, error) {
	data, release, err := mapFile(path)
	if err != nil {
		return Facts{}, err
	}
	defer release()
	picture := data
	if filenames.IsRaw(path) {
		if preview := largestJPEG(data); preview != nil {
			picture = preview
		}
	}
	facts := FactsOf(picture)
	if facts.Taken.IsZero() && len(picture) < len(data) {
		facts.Taken = captureTime(data)
	}
	return facts, nil
}

// FactsOf is [ReadFacts] for what [Read] returns. The preview of a raw file may lack its time.
func FactsOf(data []byte) Facts {
	size, _ := Size(data) // a broken photo has none
	return Facts{Fingerprint: FingerprintOf(data), Size: size, Taken: captureTime(data)}
}

// captureTime reads Exif's DateTimeOriginal. The other dates change when a photo is edited.
func captureTime(data []byte) (taken time.Time) {
	f := formatOf(data)
	if f == nil || metadataFormats[f.name] == imagemeta.ImageFormatAuto {
		return taken
	}
	if f.name == "JPEG" {
		segments, _ := splitJPEG(data) // the library trips over padding
		data = slices.Concat(slices.Insert(segments, 0, data[:2])...)
	}
	_, _ = imagemeta.Decode(imagemeta.Options{ // metadata that makes no sense gives no time
		R:               bytes.NewReader(data),
		ImageFormat:     metadataFormats[f.name],
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "DateTimeOriginal" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			taken, _ = time.Parse("2006:01:02 15:04:05", strings.TrimSpace(fmt.Sprint(tag.Value)))
			return imagemeta.ErrStopWalking
		},
	})
	return taken
}
