package photo

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/bep/imagemeta"

	"facefold/photo/internal/xmp"
)

var metadataFormats = map[string]imagemeta.ImageFormat{
	"JPEG": imagemeta.JPEG,
	"PNG":  imagemeta.PNG,
	"TIFF": imagemeta.TIFF,
	"WebP": imagemeta.WebP,
	"HEIC": imagemeta.HEIF,
	"AVIF": imagemeta.AVIF,
}

// embedded is what photo managers have written inside a photo.
type embedded struct {
	// packet is nil if there is no XMP.
	packet       *xmp.Packet
	exifStars    []verdict
	iptcKeywords []string
	// modified is a little early, so that a sidecar prevails if the two were saved or copied together.
	modified time.Time
}

// readEmbedded ignores metadata that cannot be parsed, as a viewer does.
func readEmbedded(path string) (embedded, error) {
	const together = 2 * time.Second // the precision of times on memory cards
	info, err := os.Stat(path)
	if err != nil {
		return embedded{}, err
	}
	data, release, err := mapFile(path)
	if err != nil {
		return embedded{}, err
	}
	defer release()
	format := ""
	if known := formatOf(data); known != nil {
		format = known.name
	}
	inside := embedded{modified: info.ModTime().Add(-together)}
	inside.decode(data, metadataFormats[format])
	inside.iptcKeywords = iptcKeywords(data, metadataFormats[format])
	if inside.packet == nil && format != "JPEG" {
		inside.packet = scanForXMP(data)
	}
	return inside, nil
}

func (e *embedded) decode(data []byte, format imagemeta.ImageFormat) {
	if format == imagemeta.ImageFormatAuto {
		return
	}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           bytes.NewReader(data),
		ImageFormat: format,
		Sources:     imagemeta.EXIF | imagemeta.XMP,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Namespace == "IFD0" && (tag.Tag == "Rating" || tag.Tag == "RatingPercent")
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			stars := parseStars("Exif's "+tag.Tag, fmt.Sprint(tag.Value), tag.Tag == "RatingPercent")
			e.exifStars = append(e.exifStars, stars)
			return nil
		},
		HandleXMP: func(r io.Reader) error {
			text, err := io.ReadAll(r)
			if e.packet == nil {
				e.packet, _ = xmp.Parse(text)
			}
			return err
		},
	})
}

// iptcKeywords reads them in a pass of their own, so that a damaged IPTC block cannot hide the XMP after it.
func iptcKeywords(data []byte, format imagemeta.ImageFormat) (keywords []string) {
	if format == imagemeta.ImageFormatAuto {
		return nil
	}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           bytes.NewReader(data),
		ImageFormat: format,
		Sources:     imagemeta.IPTC,
		HandleTag: func(tag imagemeta.TagInfo) error {
			list, isList := tag.Value.([]string)
			if !isList {
				list = []string{fmt.Sprint(tag.Value)}
			}
			if tag.Tag == "Keywords" {
				keywords = append(keywords, list...)
			}
			return nil
		},
	})
	return keywords
}

// scanForXMP is for a container that the reader does not know. XMP is made to be found so.
func scanForXMP(data []byte) *xmp.Packet {
	const opening, closing = "<x:xmpmeta", "</x:xmpmeta>"
	const searched = 1 << 20
	_, rest, _ := bytes.Cut(data[:min(len(data), searched)], []byte(opening))
	inner, _, found := bytes.Cut(rest, []byte(closing))
	if !found {
		return nil
	}
	packet, _ := xmp.Parse(slices.Concat([]byte(opening), inner, []byte(closing)))
	return packet
}
