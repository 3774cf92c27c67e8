package photo

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"facefold/internal/filenames"
)

// Fingerprint identifies the picture in a file, whatever its name and metadata.
// It is empty if the file cannot be read. People's files store it, so it must never change.
//
// It is the start of the SHA-256 of the first 64 KiB of the coded picture. If there is more, the start of
// that of the whole follows, since pictures on a plain background begin alike. Release 0.2.0 wrote only the first part.
func Fingerprint(path string) string {
	data, release, err := mapFile(path)
	if err != nil || data == nil {
		return ""
	}
	defer release()
	if filenames.IsRaw(path) {
		if preview := largestJPEG(data); preview != nil {
			data = preview
		}
	}
	return FingerprintOf(data)
}

// FingerprintOf is [Fingerprint] for what [Read] returns.
func FingerprintOf(data []byte) string {
	const enough = 1 << 16
	if len(data) == 0 {
		return ""
	}
	var picture []byte
	if f := formatOf(data); f != nil && f.coded != nil {
		picture = f.coded(data)
	} else {
		picture = decodedPixels(data, enough)
	}
	if len(picture) == 0 {
		picture = data
	}
	// The letter keeps a spreadsheet from taking it for a number.
	fingerprint := fmt.Sprintf("p%.8x", sha256.Sum256(picture[:min(len(picture), enough)]))
	if len(picture) > enough {
		fingerprint += fmt.Sprintf("%.6x", sha256.Sum256(picture))
	}
	return fingerprint
}

func codedPNG(data []byte) (coded []byte) {
	for kind, body := range pngChunks(data) {
		if kind == "IDAT" {
			coded = append(coded, body...)
		}
	}
	return coded
}

func codedWebP(data []byte) []byte {
	return slices.Concat(riffChunk(data, "VP8 "), riffChunk(data, "VP8L"), riffChunk(data, "ANMF"))
}

// decodedPixels serves the formats that keep their metadata among their pixels. It takes some from all over the picture.
func decodedPixels(data []byte, enough int) (pixels []byte) {
	source := NewSource(data, Needs{})
	if source.err != nil {
		return nil
	}
	which, err := source.decode(0, manner{})
	if err != nil {
		return nil
	}
	img, _ := flatten(source.stored[which], onWhite)
	all := img.Pix
	for at := 0; at < len(all); at += 4 * (1 + len(all)/enough) {
		pixels = append(pixels, all[at:at+3]...)
	}
	return pixels
}

// codedHEIF joins the items that are coded pictures, in the order of their ids.
func codedHEIF(data []byte) (coded []byte) {
	file := openHEIF(data)
	kinds := file.kinds()
	for item, extent := range file.eachExtent {
		if (kinds[item] == "hvc1" || kinds[item] == "av01") && len(coded) < len(data) { // extents may overlap
			coded = append(coded, extent...)
		}
	}
	return coded
}
