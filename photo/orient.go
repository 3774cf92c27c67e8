package photo

import (
	"bytes"
	"encoding/binary"
	"image"

	"facefold/internal/parallel"
)

// An orientation says how to turn stored pixels upright: mirror them, then
// swap the axes. The zero value leaves them alone.
type orientation struct{ mirrorX, mirrorY, swap bool }

// exifOrientations is indexed by the value of the Exif tag.
var exifOrientations = [9]orientation{
	2: {mirrorX: true},
	3: {mirrorX: true, mirrorY: true},
	4: {mirrorY: true},
	5: {swap: true},
	6: {mirrorY: true, swap: true},
	7: {mirrorX: true, mirrorY: true, swap: true},
	8: {mirrorX: true, swap: true},
}

func (o orientation) size(stored image.Point) image.Point {
	if o.swap {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

func (o orientation) apply(src *image.RGBA) *image.RGBA {
	if o == (orientation{}) {
		return src
	}
	start, right, down := 0, 4, src.Stride // offsets in src, for steps in the result
	if o.mirrorX {
		start, right = start+right*(src.Rect.Dx()-1), -right
	}
	if o.mirrorY {
		start, down = start+down*(src.Rect.Dy()-1), -down
	}
	if o.swap {
		right, down = down, right
	}
	out := image.NewRGBA(image.Rectangle{Max: o.size(src.Rect.Size())})
	parallel.Range(out.Rect.Dy(), rowsPerTask, func(from, to int) {
		for y := from; y < to; y++ {
			row := out.Pix[y*out.Stride:][:out.Stride]
			for x, at := 0, start+y*down; x < len(row); x, at = x+4, at+right {
				*(*[4]byte)(row[x:]) = [4]byte(src.Pix[at:])
			}
		}
	})
	return out
}

const exifPrefix = "Exif\x00\x00"

// tiffOrientation reads the orientation tag of a TIFF file, which is also the
// layout of Exif data. Like a viewer, it ignores metadata that makes no sense.
func tiffOrientation(data []byte) orientation {
	const orientationTag, entryBytes, longType = 0x0112, 12, 4
	data = bytes.TrimPrefix(data, []byte(exifPrefix))
	if len(data) < 8 {
		return orientation{}
	}
	var order binary.ByteOrder = binary.BigEndian
	if data[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := data[min(int(order.Uint32(data[4:])), len(data)-2):]
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entryBytes) {
		value := uint32(order.Uint16(entries[8:]))
		if order.Uint16(entries[2:]) == longType {
			value = order.Uint32(entries[8:])
		}
		if order.Uint16(entries) == orientationTag && value <= 8 {
			return exifOrientations[value]
		}
		entries = entries[entryBytes:]
	}
	return orientation{}
}

func jpegOrientation(data []byte) orientation {
	const app1, startOfScan = 0xe1, 0xda
	for rest := data[2:]; len(rest) >= 4 && rest[1] != startOfScan; {
		end := min(2+int(binary.BigEndian.Uint16(rest[2:])), len(rest))
		if rest[1] == app1 && hasAt(rest[:end], 4, exifPrefix) {
			return tiffOrientation(rest[4:end])
		}
		rest = rest[end:]
	}
	return orientation{}
}

func pngOrientation(data []byte) orientation {
	const frameBytes = 12 // a chunk's length, type and checksum
	for rest := data[8:]; len(rest) >= frameBytes; {
		length := min(int(binary.BigEndian.Uint32(rest)), len(rest)-frameBytes)
		if hasAt(rest, 4, "eXIf") {
			return tiffOrientation(rest[8:][:length])
		}
		rest = rest[frameBytes+length:]
	}
	return orientation{}
}

// then returns the orientation that does o and then next.
func (o orientation) then(next orientation) orientation {
	if o.swap {
		next.mirrorX, next.mirrorY = next.mirrorY, next.mirrorX
	}
	return orientation{o.mirrorX != next.mirrorX, o.mirrorY != next.mirrorY, o.swap != next.swap}
}
