package photo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bep/imagemeta"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/photo/internal/xmp"
)

var (
	rating = xmp.Property{Prefix: "xmp", Space: "http://ns.adobe.com/xap/1.0/", Name: "Rating"}
	// mark repeats the stars that [WriteStars] gave. Once the two differ, a person has changed them.
	mark          = xmp.Property{Prefix: "facefold", Space: "urn:facefold:xmp:1/", Name: "Stars"}
	digiKamPick   = xmp.Property{Space: "http://www.digikam.org/ns/1.0/", Name: "PickLabel"}
	lightroomPick = xmp.Property{Space: "http://ns.adobe.com/xmp/1.0/DynamicMedia/", Name: "pick"}
)

// Rejected is the rating of a photo that was flagged so.
const Rejected = -1

// Stars is what a person has said of a photo in a photo manager.
type Stars struct {
	// Rating is 1 to 5, [Rejected], or 0 for none.
	Rating int
	// Cleared is set if the person removed stars that [WriteStars] gave.
	Cleared bool
}

// ReadStars looks in the sidecars, the newest first, and then in the photo and its twins.
// A sidecar that cannot be read is an error, since it may hold stars.
func ReadStars(path string, companions Companions) (stars Stars, err error) {
	var ratings, marks []int
	sidecars := xmpSidecars(companions)
	slices.SortStableFunc(sidecars, func(a, b string) int { return changed(b).Compare(changed(a)) })
	for _, sidecar := range sidecars {
		packet, err := readSidecar(sidecar)
		if err != nil {
			return stars, err
		}
		given, marked := ratingIn(packet), parseRating(packet.Get(mark))
		ratings, marks, stars.Cleared = append(ratings, given), append(marks, marked), stars.Cleared || given == 0 && marked != 0
	}
	// A manager may copy our stars into another sidecar, or into the photo.
	own := func(given int) bool { return given != 0 && !slices.Contains(marks, given) }
	for _, file := range append([]string{path}, companions.Twins...) {
		if !slices.ContainsFunc(ratings, own) {
			embedded, err := embeddedRatings(file)
			if err != nil {
				return stars, err
			}
			ratings = append(ratings, embedded...)
		}
	}
	if at := slices.IndexFunc(ratings, own); at >= 0 {
		stars.Rating = ratings[at]
	}
	return stars, nil
}

func xmpSidecars(c Companions) []string {
	return seq.Filter(c.Sidecars, func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xmp") })
}

func changed(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// readSidecar takes a missing or empty file for one without properties.
func readSidecar(path string) (*xmp.Packet, error) {
	const largest = 64 << 20
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return xmp.Parse([]byte(xmp.Empty))
	} else if err == nil && (info.Size() > largest || !atomicfile.IsFile(info)) {
		return nil, fmt.Errorf("%s is no file of at most 64 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	packet, err := xmp.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return packet, nil
}

func ratingIn(packet *xmp.Packet) int {
	if packet.Get(digiKamPick) == "1" || packet.Get(lightroomPick) == "-1" {
		return Rejected
	}
	return parseRating(packet.Get(rating))
}

// parseRating gives 0 for what XMP does not allow.
func parseRating(text string) int {
	if value, err := strconv.ParseFloat(text, 64); err == nil && value >= Rejected && value <= 5 {
		return int(math.Round(value))
	}
	return 0
}

var metadataFormats = map[string]imagemeta.ImageFormat{
	"JPEG": imagemeta.JPEG, "PNG": imagemeta.PNG, "TIFF": imagemeta.TIFF, "WebP": imagemeta.WebP, "HEIC": imagemeta.HEIF, "AVIF": imagemeta.AVIF,
}

// embeddedRatings returns those of XMP, and then that of Exif. Like a viewer, it ignores metadata that makes no sense.
func embeddedRatings(path string) (ratings []int, err error) {
	data, release, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	defer release()
	add := func(data []byte) {
		if packet, err := xmp.Parse(data); err == nil {
			ratings = append(ratings, ratingIn(packet))
		}
	}
	f, exif := formatOf(data), 0
	if f != nil && metadataFormats[f.name] != imagemeta.ImageFormatAuto {
		_, _ = imagemeta.Decode(imagemeta.Options{
			R: bytes.NewReader(data), ImageFormat: metadataFormats[f.name], Sources: imagemeta.EXIF | imagemeta.XMP,
			ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Rating" && tag.Namespace == "IFD0" },
			HandleTag:       func(tag imagemeta.TagInfo) error { exif = parseRating(fmt.Sprint(tag.Value)); return nil },
			HandleXMP:       func(r io.Reader) error { packet, err := io.ReadAll(r); add(packet); return err },
		})
	}
	if ratings == nil && (f == nil || f.name != "JPEG") { // XMP is made to be found by scanning, in a container that the reader does not know
		const opening, closing = "<x:xmpmeta", "</x:xmpmeta>"
		_, rest, _ := bytes.Cut(data[:min(len(data), 1<<20)], []byte(opening))
		if packet, _, found := bytes.Cut(rest, []byte(closing)); found {
			add(slices.Concat([]byte(opening), packet, []byte(closing)))
		}
	}
	return append(ratings, exif), nil
}

// WriteStars gives a photo and its twins 1 to 5 stars, in sidecars only, each replaced in one step.
// darktable and digiKam read NAME.EXT.xmp, and Lightroom reads NAME.xmp beside a raw file.
func WriteStars(path string, companions Companions, stars int) error {
	sidecars := xmpSidecars(companions)
	for _, file := range append([]string{path}, companions.Twins...) {
		names := []string{file + ".xmp"}
		if filenames.IsRaw(file) {
			names = append(names, filenames.Stem(file)+".xmp")
		}
		for _, name := range names {
			if !slices.ContainsFunc(sidecars, func(other string) bool { return strings.EqualFold(filepath.Base(other), filepath.Base(name)) }) {
				sidecars = append(sidecars, name)
			}
		}
	}
	for _, sidecar := range sidecars {
		if err := writeSidecar(sidecar, stars); err != nil {
			return err
		}
	}
	return nil
}

func writeSidecar(path string, stars int) error {
	old, err := readSidecar(path)
	if err != nil {
		return err
	}
	packet, err := old.With(rating, stars)
	if err == nil {
		packet, err = packet.With(mark, stars)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	} else if bytes.Equal(packet.Bytes, old.Bytes) {
		return nil
	} else if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	return atomicfile.Write(path, func(w io.Writer) error { _, err := w.Write(packet.Bytes); return err })
}
