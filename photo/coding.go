package photo

import (
	"bytes"
	"encoding/binary"
	"image/gif"

	"facefold/photo/internal/scaledjpeg"
)

// Coding is how a file stores its photo. What the file does not tell is zero.
type Coding struct {
	// Format is a name such as JPEG or HEIC.
	Format string
	// Steps are those to which a JPEG rounds its luma's cosine coefficients, row after row of the upright photo.
	Steps [64]int
	// HasMorePictures is set for an animation, or a file of several pages. [Decode] gives only the first.
	HasMorePictures bool
}

// CodingOf takes what [Read] returns.
func CodingOf(data []byte) (c Coding) {
	f := formatOf(data)
	if f == nil {
		return c
	}
	c.Format = f.name
	switch f.name {
	case "JPEG":
		segments, _ := splitJPEG(data)
		c.Steps = scaledjpeg.FirstSteps(segments)
		if f.orientation(data).swap {
			c.Steps = transposed(c.Steps)
		}
	case "GIF":
		c.HasMorePictures = hasSecondGIFFrame(data)
	case "PNG":
		header, _, _ := bytes.Cut(data, []byte("IDAT"))
		c.HasMorePictures = bytes.Contains(header, []byte("acTL"))
	case "WebP":
		c.HasMorePictures = riffChunk(data, "ANMF") != nil
	case "TIFF":
		c.HasMorePictures = hasSecondTIFFPage(data)
	case "AVIF", "HEIC":
		c.HasMorePictures = hasBrand("avis", "msf1")(data[:min(len(data), headBytes)])
	}
	return c
}

func transposed(block [64]int) (swapped [64]int) {
	for at, value := range block {
		swapped[at%8*8+at/8] = value
	}
	return swapped
}

// hasSecondGIFFrame decodes only the first frame, and sees whether the file ends after it.
func hasSecondGIFFrame(data []byte) bool {
	const trailer = ";"
	rest := bytes.NewReader(data)
	_, err := gif.Decode(rest)
	return err == nil && !hasAt(data, len(data)-rest.Len(), trailer)
}

func hasSecondTIFFPage(data []byte) bool {
	const headerBytes, entryBytes = 8, 12
	var order binary.ByteOrder = binary.LittleEndian
	if hasAt(data, 0, "MM") {
		order = binary.BigEndian
	}
	if len(data) < headerBytes || int64(order.Uint32(data[4:]))+2 > int64(len(data)) {
		return false
	}
	directory := data[order.Uint32(data[4:]):]
	next := 2 + entryBytes*int(order.Uint16(directory))
	return next+4 <= len(directory) && order.Uint32(directory[next:]) != 0
}
