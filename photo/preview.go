package photo

import (
	"bytes"
	"image"
	"image/jpeg"
)

// PreviewFile returns a JPEG of the photo at path, with no side above maxSide. If box is not empty, it shows only
// the face in it, with a margin. The JPEG is encoded anew, so it holds none of the photo's metadata.
func PreviewFile(path string, box image.Rectangle, maxSide int) ([]byte, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	source := NewSource(data, Needs{})
	if box.Empty() {
		return source.Preview(maxSide)
	}
	whole, err := Size(data)
	if err != nil {
		return nil, err
	}
	img, err := source.RenderQuickly(min(whole.X, whole.Y)*maxSide/(2*max(box.Dx(), box.Dy())) + 1)
	if err != nil {
		return nil, err
	}
	box = Face{Box: box}.Scaled(whole, img.Rect.Size()).Box
	if around := box.Inset(-max(box.Dx(), box.Dy()) / 3); around.Overlaps(img.Rect) {
		img = img.SubImage(around).(*image.RGBA)
	}
	size := img.Rect.Size()
	if longest := max(size.X, size.Y); longest > maxSide {
		img = Resize(img, max(size.X*maxSide/longest, 1), max(size.Y*maxSide/longest, 1))
	}
	var face bytes.Buffer
	err = jpeg.Encode(&face, img, &jpeg.Options{Quality: 92})
	return face.Bytes(), err
}
