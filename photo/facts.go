package photo

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strconv"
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

// Exposure tells one press of the shutter from another. What a file does not tell is 0.
type Exposure struct {
	// Second is [Facts.Taken] as Unix time.
	Second int64
	// Frame is the digits that tell apart the frames of one second.
	Frame int64
}

// ExposureOf takes what [Read] returns.
func ExposureOf(data []byte) (e Exposure) {
	if taken := captureTime(data); !taken.IsZero() {
		e.Second = taken.Unix()
		e.Frame, _ = strconv.ParseInt(exifText(data, "SubSecTimeOriginal"), 10, 64)
	}
	return e
}

// Differs tells whether the two are known to be different exposures.
func (e Exposure) Differs(other Exposure) bool {
	differ := func(a, b int64) bool { return a != 0 && b != 0 && a != b }
	return differ(e.Second, other.Second) || differ(e.Frame, other.Frame)
}

// captureTime reads Exif's DateTimeOriginal. The other dates change when a photo is edited.
func captureTime(data []byte) time.Time {
	taken, _ := time.Parse("2006:01:02 15:04:05", exifText(data, "DateTimeOriginal"))
	return taken
}

// exifText returns a tag's value. It is empty if there is none, or the metadata makes no sense.
func exifText(data []byte, name string) (text string) {
	f := formatOf(data)
	if f == nil || metadataFormats[f.name] == imagemeta.ImageFormatAuto {
		return ""
	}
	if f.name == "JPEG" {
		segments, _ := splitJPEG(data) // the library trips over padding
		data = slices.Concat(slices.Insert(segments, 0, data[:2])...)
	}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:               bytes.NewReader(data),
		ImageFormat:     metadataFormats[f.name],
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == name },
		HandleTag: func(tag imagemeta.TagInfo) error {
			text = strings.TrimSpace(fmt.Sprint(tag.Value))
			return imagemeta.ErrStopWalking
		},
	})
	return text
}
