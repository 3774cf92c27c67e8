package duplicates

import (
	"cmp"
	"crypto/sha256"
	"image"
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/photo"
)

// Best returns the place of the photo to keep: the sharpest, of those the largest, and of those the best scored.
// A score may be NaN. Without paths, the scores alone decide.
func Best(paths []string, scores []float64) int {
	const equallySharp = 0.9
	all := make([]version, len(scores))
	if paths != nil {
		all = measure(paths)
	}
	sharpest := slices.Max(seq.Map(all, func(v version) float64 { return v.sharpness }))
	return slices.MaxFunc(seq.Where(len(all), func(i int) bool { return all[i].sharpness >= equallySharp*sharpest }), func(a, b int) int {
		return cmp.Or(all[a].pixels-all[b].pixels, cmp.Compare(scores[a], scores[b]), all[a].bytes-all[b].bytes, all[b].nameLength-all[a].nameLength)
	})
}

// version is one photo of a set. One that cannot be read has zeros.
type version struct {
	pixels, bytes, nameLength int
	sum                       [sha256.Size]byte
	sharpness                 float64
}

func measure(paths []string) []version {
	all, largest := make([]version, len(paths)), 0
	for i, path := range paths {
		data, _ := photo.Read(path) // Size refuses what could not be read
		if size, err := photo.Size(data); err == nil {
			all[i], largest = version{size.X * size.Y, len(data), len(path), sha256.Sum256(data), 0}, max(largest, size.X*size.Y)
		}
	}
	if _, equal := seq.Group(seq.Map(all, func(v version) [sha256.Size]byte { return v.sum })); len(equal) > 1 {
		for _, places := range equal {
			data, _ := photo.Read(paths[places[0]])
			if img, err := photo.Decode(data, 0); err == nil {
				value := sharpness(img, largest)
				for _, i := range places {
					all[i].sharpness = value
				}
			}
		}
	}
	return all
}

// sharpness is the root mean square of a smoothed Laplacian over the contrast, once the photo has so many pixels.
// The smoothing damps fine noise and JPEG's blocks; added noise can still pass for detail.
func sharpness(img *image.RGBA, pixels int) float64 {
	if zoom := math.Sqrt(float64(pixels) / float64(img.Rect.Dx()*img.Rect.Dy())); zoom > 1 {
		img = photo.Resize(img, int(zoom*float64(img.Rect.Dx())+0.5), int(zoom*float64(img.Rect.Dy())+0.5))
	}
	cell := func(at int) float64 { // the green of 2×2 pixels
		return float64(int(img.Pix[at]) + int(img.Pix[at+4]) + int(img.Pix[at+img.Stride]) + int(img.Pix[at+img.Stride+4]))
	}
	var count, sum, squares, detail float64
	for y := 2; y < img.Rect.Dy()-3; y += 2 {
		for x := 2; x < img.Rect.Dx()-3; x += 2 {
			at := img.PixOffset(x, y) + 1
			center := cell(at)
			laplacian := 4*center - cell(at-8) - cell(at+8) - cell(at-2*img.Stride) - cell(at+2*img.Stride)
			count, sum, squares, detail = count+1, sum+center, squares+center*center, detail+laplacian*laplacian
		}
	}
	return math.Sqrt(detail / (max(squares-sum*sum/max(count, 1), 0) + 1))
}
