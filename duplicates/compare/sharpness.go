package compare

import (
	"image"
	"math"

	"facefold/duplicates/internal/plane"
	"facefold/photo"
)

// Sharpness is the strength of a photo's fine details over its contrast. It compares frames of one scene.
// A damaged or dithered file has none, since its flaws would pass for details.
func Sharpness(data []byte) (float64, error) {
	const commonSide = 768
	img, err := photo.Decode(data, commonSide*2/3)
	if err != nil || photo.CodingOf(data).IsCutShort || hasFewColours(img) {
		return 0, err
	}
	// Frames differ in what their edges show.
	middle := img.Rect.Inset(min(img.Rect.Dx(), img.Rect.Dy()) / 12)
	luma := plane.Of(img, middle, plane.Luma).Resized(image.Pt(commonSide, commonSide))
	// The slight blur damps noise and JPEG's blocks.
	m := plane.MomentsOf(luma.Band(0.8, 1.6).Pix, luma.Pix)
	return math.Sqrt(m.AA / (m.BB + 1)), nil
}
