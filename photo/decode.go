package photo

import (
	"errors"
	"fmt"
	"image"
	"io"
)

// MaxPixels is the size of the largest photo that [Decode] accepts.
const MaxPixels = 250_000_000

// Decode returns the photo in data, turned upright, with white behind whatever
// is transparent. The format is told by the content. Of an animation, it
// returns the first frame.
//
// A large photo may come back smaller, but with no side below minSide. A
// minSide of 0 asks for the full size.
func Decode(data []byte, _ int) (*image.RGBA, error) {
	f := formatOf(data)
	if f == nil {
		return nil, errors.New("not a photo in a format that facefold reads")
	}
	size, err := f.size(data)
	if err != nil {
		return nil, f.unreadable(err)
	}
	if size.X < 1 || size.Y < 1 || size.X > MaxPixels/size.Y {
		return nil, fmt.Errorf("the photo has %d×%d pixels, and the limit is %d megapixels: save a smaller copy", size.X, size.Y, MaxPixels/1_000_000)
	}
	decoded, err := f.decode(data)
	if err != nil {
		return nil, f.unreadable(err)
	}
	img := flatten(decoded)
	if f.orientation != nil {
		img = f.orientation(data).apply(img)
	}
	return img, nil
}

func (f *format) unreadable(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, io.EOF) {
		return fmt.Errorf("the %s file is cut short: copy it again", f.name)
	}
	return fmt.Errorf("the %s file is damaged or of an unusual kind (%w): copy it again, or save it as an ordinary JPEG", f.name, cause)
}
