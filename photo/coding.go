package photo

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"image/png"

	"github.com/hhrutter/tiff"

	"facefold/photo/internal/scaledjpeg"
)

// Coding is how a file stores its photo. What the file does not tell is zero.
type Coding struct {
	// Format is a name such as JPEG or HEIC.
	Format string
	// Steps are those to which a JPEG rounds its luma's cosine coefficients, row after row of the upright photo.
	Steps [64]int
	// FirstBlock is the corner of a JPEG's first whole block of 8×8 in the upright photo.
	FirstBlock image.Point
	// HasMorePictures is set for an animation, or a file of several pages. [Decode] gives only the first.
	HasMorePictures bool
	// Appended counts the bytes of a video, a gain map or a second picture that follow a JPEG's own.
	Appended int
	// IsCutShort is set for a JPEG whose end is missing or overwritten.
	IsCutShort bool
	// IsDeep is set for a PNG or TIFF file with 16 bits a channel.
	IsDeep bool
	// IsTurned is set if a tag turns or mirrors the stored pixels.
	IsTurned bool
}

// CodingOf takes what [Read] returns.
func CodingOf(data []byte) (c Coding) {
	f := formatOf(data)
	if f == nil {
		return c
	}
	c.Format = f.name
	c.IsTurned = f.orientation != nil && f.orientation(data) != orientation{}
	switch f.name {
	case "JPEG":
		const padding = 4096
		segments, scans := splitJPEG(data)
		rest := len(scans) - len(codedJPEG(data))
		c.IsCutShort = rest == 0
		if rest > padding {
			c.Appended = rest
		}
		c.Steps = scaledjpeg.FirstSteps(segments)
		size, _ := jpegSize(data) // a file without one has no blocks
		c.FirstBlock = firstBlock(size, f.orientation(data))
		if f.orientation(data).swap {
			c.Steps = transposed(c.Steps)
		}
	case "GIF":
		c.HasMorePictures = hasSecondGIFFrame(data)
	case "PNG":
		header, _, _ := bytes.Cut(data, []byte("IDAT"))
		c.HasMorePictures = bytes.Contains(header, []byte("acTL"))
		c.IsDeep = isDeep(png.DecodeConfig(bytes.NewReader(data)))
	case "WebP":
		c.HasMorePictures = riffChunk(data, "ANMF") != nil
	case "TIFF":
		c.HasMorePictures = hasSecondTIFFPage(data)
		c.IsDeep = isDeep(tiff.DecodeConfig(bytes.NewReader(data)))
	case "AVIF", "HEIC":
		c.HasMorePictures = hasBrand("avis", "msf1")(data[:min(len(data), headBytes)])
	}
	return c
}

func isDeep(config image.Config, err error) bool {
	model := config.ColorModel
	if _, isPalette := model.(color.Palette); err != nil || isPalette {
		return false
	}
	return model == color.RGBA64Model || model == color.NRGBA64Model || model == color.Gray16Model
}

// firstBlock allows for the part of a block that mirroring brings to the start.
func firstBlock(stored image.Point, o orientation) (corner image.Point) {
	const side = 8
	if o.mirrorX {
		corner.X = stored.X % side
	}
	if o.mirrorY {
		corner.Y = stored.Y % side
	}
	return o.size(corner)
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
	order, _, rest := firstTIFFPage(data)
	return len(rest) >= 4 && order.Uint32(rest) != 0
}

const tiffEntryBytes = 12

// firstTIFFPage returns the entries of the first directory and what follows them, or nothing if they are cut short.
func firstTIFFPage(data []byte) (order binary.ByteOrder, entries, rest []byte) {
	const headerBytes = 8
	order = binary.LittleEndian
	if hasAt(data, 0, "MM") {
		order = binary.BigEndian
	}
	if len(data) < headerBytes || int64(order.Uint32(data[4:]))+2 > int64(len(data)) {
		return order, nil, nil
	}
	directory := data[order.Uint32(data[4:]):]
	end := 2 + tiffEntryBytes*int(order.Uint16(directory))
	if end > len(directory) {
		return order, nil, nil
	}
	return order, directory[2:end], directory[end:]
}
