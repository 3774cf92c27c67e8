package photo

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// A thumbnail is not quite its photo. It is compressed at the very scale that an encoder sees, and some writers make
// it by picking pixels, which keeps all of the photo's grain. An encoder takes both for signs of a poor photo.

// mostPixelsWhole is the size up to which a HEIC photo is examined whole, although it has a thumbnail.
// A phone's photos are larger, and each would take as long as twenty runs of an encoder.
const mostPixelsWhole = 5_000_000

// leastGrain is the deviation, in levels, up to which a thumbnail is left as it is.
const leastGrain = 1

// lostDetail is the share of the finest detail that makes up for a thumbnail's compression and second resizing.
const lostDetail = 0.35

// examineThumbnail returns a HEIC photo's thumbnail, mended, and the parts that [sampleTiles] gives.
// It is not ok if the photo must be decoded whole.
func examineThumbnail(data []byte, minSide int) (_ *image.RGBA, parts []*image.Gray, ok bool) {
	file := openHEIF(data)
	file.isRendered = true
	main := file.image(file.primary)
	if file.tiles(main) == nil {
		return nil, nil, false
	}
	stored, ok := file.decodeThumbnail(main, minSide)
	if !ok {
		return nil, nil, false
	}
	colors := newConversion(heifColorTags(data).space(), stored)
	parts, tiles, ok := sampleTiles(file, colors)
	if !ok {
		return nil, nil, false
	}
	img, _ := flatten(colors.apply(stored), onWhite)
	if min(img.Rect.Dx(), img.Rect.Dy()) < 3*minSide { // the faults of a larger one vanish when it is reduced
		if grain := addedGrain(img, main.visible.Size(), tiles); grain > leastGrain {
			denoise(img, grain)
		}
		sharpen(img, lostDetail)
	}
	return main.orientation.apply(img), parts, true
}

// addedGrain returns the standard deviation of the noise that a thumbnail has, and that tiles of its photo lose when
// they are reduced. The tiles' bounds are their places in a photo of a size.
func addedGrain(thumbnail *image.RGBA, size image.Point, tiles []*image.Gray) float64 {
	small := Grey(thumbnail, thumbnail.Rect)
	inPhoto := func(x, y int) image.Point {
		return image.Pt(x*size.X/small.Rect.Dx(), y*size.Y/small.Rect.Dy())
	}
	type comparison struct{ own, added float64 }
	var blocks []comparison
	for top := 0; top+blockSide <= small.Rect.Dy(); top += blockSide {
		for left := 0; left+blockSide <= small.Rect.Dx(); left += blockSide {
			place := image.Rectangle{inPhoto(left, top), inPhoto(left+blockSide, top+blockSide)}
			at := slices.IndexFunc(tiles, func(tile *image.Gray) bool { return place.In(tile.Rect) })
			if at < 0 {
				continue
			}
			var shown, reduced block
			for i := range shown {
				x, y := left+i%blockSide, top+i/blockSide
				shown[i] = float32(small.GrayAt(x, y).Y)
				reduced[i] = meanLevel(tiles[at], image.Rectangle{inPhoto(x, y), inPhoto(x+1, y+1)})
			}
			if own := reduced.roughness(); own > 0 { // what is clipped has no grain
				blocks = append(blocks, comparison{own, shown.roughness() - own})
			}
		}
	}
	if len(blocks) == 0 {
		return 0
	}
	// Edges also differ by the filter that made the thumbnail, so only the smoother half counts.
	slices.SortFunc(blocks, func(a, b comparison) int { return cmp.Compare(a.own, b.own) })
	smooth := blocks[:divideUp(len(blocks), 2)]
	slices.SortFunc(smooth, func(a, b comparison) int { return cmp.Compare(a.added, b.added) })
	return math.Sqrt(max(smooth[len(smooth)/2].added, 0))
}

// roughness is half the mean square of the steps between neighbours, which for white noise is its variance.
func (b *block) roughness() float64 {
	var sum float32
	for y := range blockSide - 1 {
		for x := range blockSide - 1 {
			at := y*blockSide + x
			across, down := b[at+1]-b[at], b[at+blockSide]-b[at]
			sum += across*across + down*down
		}
	}
	return float64(sum) / (4 * (blockSide - 1) * (blockSide - 1))
}

func meanLevel(grey *image.Gray, part image.Rectangle) float32 {
	sum := 0
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for _, level := range grey.Pix[grey.PixOffset(part.Min.X, y):][:part.Dx()] {
			sum += int(level)
		}
	}
	return float32(sum) / float32(max(area(part), 1))
}
