package photo

import (
	"image"
	"math"
	"math/cmplx"
)

// Framing is how much [Align] shows around a face, as a multiple of [Tight].
type Framing float64

const (
	// Tight runs from forehead to chin: the crop that ArcFace and SFace were trained on.
	Tight Framing = 1
	// Head takes in the hair and the ears, which suits general encoders.
	Head Framing = 1.4
)

// arcFaceLandmarks are where ArcFace has the landmarks in its crop of 112
// pixels, as x + iy from the centre of the first pixel.
var arcFaceLandmarks = [5]complex128{38.2946 + 51.6963i, 73.5318 + 51.5014i, 56.0252 + 71.7366i, 41.5493 + 92.3655i, 70.7299 + 92.2041i}

// Align cuts out a size×size square, turned and scaled so that the face's
// landmarks come as close as they can to their standard places. Where the
// square reaches past the photo, the photo's edge is continued.
func Align(img *image.RGBA, face Face, size int, framing Framing) *image.RGBA {
	centre, side := fitSquare(face)
	side *= complex(framing, 0)
	step := side / complex(float64(size), 0) // one pixel to the right, in the photo

	// A large face is shrunk first, since sampling alone would skip pixels.
	reach := int(min(math.Abs(real(side))+math.Abs(imag(side)), MaxPixels)/2) + 2
	middle := image.Pt(min(max(round(real(centre)), 0), img.Rect.Dx()-1), min(max(round(imag(centre)), 0), img.Rect.Dy()-1))
	region := image.Rect(-reach, -reach, reach, reach).Add(middle).Intersect(img.Rect)
	source := scale(img.SubImage(region).(*image.RGBA), min(1, 1/cmplx.Abs(step)))
	zoomX, zoomY := float64(source.Rect.Dx())/float64(region.Dx()), float64(source.Rect.Dy())/float64(region.Dy())

	out := image.NewRGBA(image.Rect(0, 0, size, size))
	half := float64(size-1) / 2
	for y := range size {
		for x := range size {
			p := centre + step*complex(float64(x)-half, float64(y)-half)
			interpolate(out.Pix[out.PixOffset(x, y):], source, (real(p)-float64(region.Min.X))*zoomX, (imag(p)-float64(region.Min.Y))*zoomY)
		}
	}
	return out
}

// fitSquare returns the centre of the tight crop, and its top edge as a vector.
// In complex numbers, the least-squares turn and scale is a plain regression.
func fitSquare(face Face) (centre, side complex128) {
	const cropSide, cropCentre = 112, 55.5 + 55.5i
	var standardMean, foundMean, covariance, variance complex128
	for i, p := range face.Landmarks {
		standardMean += arcFaceLandmarks[i] / 5
		foundMean += complex(p.X, p.Y) / 5
	}
	for i, p := range face.Landmarks {
		standard := arcFaceLandmarks[i] - standardMean
		covariance += cmplx.Conj(standard) * (complex(p.X, p.Y) - foundMean)
		variance += cmplx.Conj(standard) * standard
	}
	slope := covariance / variance
	return foundMean + slope*(cropCentre-standardMean), slope * cropSide
}

// interpolate writes the bilinear colour at (x, y), or that of the nearest edge, to dst.
func interpolate(dst []uint8, img *image.RGBA, x, y float64) {
	lastX, lastY := img.Rect.Dx()-1, img.Rect.Dy()-1
	x, y = min(max(x-0.5, 0), float64(lastX)), min(max(y-0.5, 0), float64(lastY))
	left, top := int(x), int(y)
	right, bottom := min(left+1, lastX), min(top+1, lastY)
	across, down := x-float64(left), y-float64(top)
	upper, lower := img.Pix[top*img.Stride:], img.Pix[bottom*img.Stride:]
	for c := range 3 {
		above := float64(upper[4*left+c])*(1-across) + float64(upper[4*right+c])*across
		below := float64(lower[4*left+c])*(1-across) + float64(lower[4*right+c])*across
		dst[c] = uint8(above*(1-down) + below*down + 0.5)
	}
	dst[3] = 255
}
