package photo

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/bep/imagemeta"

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

// source returns where a point of the result lies in the stored image.
func (o orientation) source(p Point, stored image.Point) Point {
	if o.swap {
		p = Point{p.Y, p.X}
	}
	if o.mirrorX {
		p.X = float64(stored.X) - p.X
	}
	if o.mirrorY {
		p.Y = float64(stored.Y) - p.Y
	}
	return p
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

// exifOrientation reads the tag from files of a format, or else its copy in XMP. Like a viewer, it ignores metadata that makes no sense.
func exifOrientation(format imagemeta.ImageFormat) func([]byte) orientation {
	return func(data []byte) (found orientation) {
		if format == imagemeta.JPEG {
			segments, _ := splitJPEG(data) // the library trips over padding
			data = slices.Concat(slices.Insert(segments, 0, data[:2])...)
		}
		_, _ = imagemeta.Decode(imagemeta.Options{
			R: bytes.NewReader(data), ImageFormat: format, Sources: imagemeta.EXIF | imagemeta.XMP,
			ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
				return tag.Tag == "Orientation" && (tag.Namespace == "IFD0" || tag.Namespace == "http://ns.adobe.com/tiff/1.0/")
			},
			HandleTag: func(tag imagemeta.TagInfo) error {
				if value, _ := strconv.ParseUint(fmt.Sprint(tag.Value), 10, 8); value <= 8 {
					found = exifOrientations[value]
				}
				if tag.Source == imagemeta.EXIF {
					return imagemeta.ErrStopWalking
				}
				return nil
			},
		})
		return found
	}
}

// then returns the orientation that does o and then next.
func (o orientation) then(next orientation) orientation {
	if o.swap {
		next.mirrorX, next.mirrorY = next.mirrorY, next.mirrorX
	}
	return orientation{o.mirrorX != next.mirrorX, o.mirrorY != next.mirrorY, o.swap != next.swap}
}

// OrientationOf takes what [Read] returns, and gives the Exif orientation that turns it upright, from 1 to 8.
// It is 0 for a format that is not turned by that tag.
func OrientationOf(data []byte) int {
	f := formatOf(data)
	if f == nil || f.orientation == nil {
		return 0
	}
	return 1 + slices.Index(exifOrientations[1:], f.orientation(data))
}

// Reorient takes a box that was found in a photo, whose orientation may have been changed since.
// It returns where the box lies now, for each Exif orientation that the photo may have had then.
// The result is empty if the photo cannot be read.
func Reorient(path string, box image.Rectangle) map[int]image.Rectangle {
	now, err := frameOf(path)
	if err != nil {
		return nil
	}
	boxes := map[int]image.Rectangle{}
	for value := 1; value < len(exifOrientations); value++ {
		turn := exifOrientations[value]
		then := frame{stored: now.stored, turn: turn, photo: turn.size(now.stored)}
		moved := image.Rectangle{Min: now.upright(then.shares(box.Min)), Max: now.upright(then.shares(box.Max))}
		boxes[value] = moved.Canon()
	}
	return boxes
}
