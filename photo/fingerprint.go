package photo

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"
)

// Fingerprint identifies the picture in a file, whatever its name and metadata.
// It is empty if the file cannot be read. Ratings files store it, so it must never change:
// it is the start of the SHA-256 of the first 64 KiB of the coded picture.
func Fingerprint(path string) string {
	const enough = 1 << 16
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = data.Unmap() }() // fails only for memory that is not mapped
	coded := decodedPixels
	if f := formatOf(data); f != nil && f.coded != nil {
		coded = f.coded
	}
	picture := coded(data, enough)
	if len(picture) == 0 {
		picture = data
	}
	return fmt.Sprintf("p%.8x", sha256.Sum256(picture[:min(len(picture), enough)])) // the letter keeps a spreadsheet from taking it for a number
}

func codedPNG(data []byte, enough int) (coded []byte) {
	const frameBytes = 12 // a chunk's length, type and checksum
	for rest := data[8:]; len(rest) >= frameBytes && len(coded) < enough; {
		length := min(int(binary.BigEndian.Uint32(rest)), len(rest)-frameBytes)
		if hasAt(rest, 4, "IDAT") {
			coded = append(coded, rest[8:][:min(length, enough)]...)
		}
		rest = rest[frameBytes+length:]
	}
	return coded
}

func codedWebP(data []byte, _ int) []byte {
	return slices.Concat(riffChunk(data, "VP8 "), riffChunk(data, "VP8L"), riffChunk(data, "ANMF"))
}

// decodedPixels serves the formats that keep their metadata among their pixels. It takes some from all over the picture.
func decodedPixels(data []byte, enough int) (pixels []byte) {
	f, size, err := readHeader(data)
	if err != nil {
		return nil
	}
	decoded, err := f.decodeWithin(data, size, 0)
	if err != nil {
		return nil
	}
	all := flatten(decoded).Pix
	for at := 0; at < len(all); at += 4 * (1 + len(all)/enough) {
		pixels = append(pixels, all[at:at+3]...)
	}
	return pixels
}

// codedHEIF joins the items that are coded pictures, in the order of their ids.
func codedHEIF(data []byte, enough int) (coded []byte) {
	meta := fields{inside(data, "meta")}
	meta.versionAndFlags()
	entries, isPicture := fields{inside(meta.rest, "iinf")}, map[int]bool{}
	countBytes, _ := entries.versionAndFlags()
	entries.number(countBytes)
	for _, entry := range boxes(entries.rest) {
		body := fields{entry.body}
		idBytes := 2 * max(body.number(4)>>24-1, 1)
		id := body.number(idBytes)
		isPicture[id] = hasAt(body.rest, 2, "hvc1") || hasAt(body.rest, 2, "av01")
	}
	places := fields{inside(meta.rest, "iloc")}
	version, sizes := places.number(4)>>24, places.number(2)
	idBytes := 2 + version/2*2
	for items := places.number(idBytes); items > 0 && len(places.rest) > 0 && len(coded) < enough; items-- {
		id := places.number(idBytes)
		places.number(2*min(version, 1) + 2) // how and where it is stored
		base := places.number(sizes >> 4 & 15)
		for extents := places.number(2); extents > 0 && len(places.rest) > 0; extents-- {
			places.number(sizes & 15 * min(version, 1))
			start, length := base+places.number(sizes>>12), places.number(sizes>>8&15)
			if isPicture[id] && start >= 0 && length >= 0 && start < len(data) && len(coded) < enough {
				coded = append(coded, data[start:][:min(length, len(data)-start, enough)]...)
			}
		}
	}
	return coded
}
