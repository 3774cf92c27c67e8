package photo

import (
	"encoding/binary"
	"image"
	"image/color"

	"facefold/internal/parallel"
)

// Asked for the chroma that a picture is coded with, libheif doubles it and halves it again, which blurs it, and cuts
// the samples to 8 bits. Asked for full chroma, it only doubles it, and keeps all the bits.

// The chroma formats of HEVC.
const (
	chroma420 = 1
	chroma444 = 3
)

// hvcCChromaAt is where an hvcC box repeats its stream's chroma format. The next byte has the depth.
const hvcCChromaAt = 16

// askForFullChroma changes the header by which libheif chooses its output. The decoder itself reads only the stream.
func askForFullChroma(data []byte) {
	file := openHEIF(data)
	for _, property := range file.properties(file.primary) {
		if property.kind == "hvcC" && len(property.body) > hvcCChromaAt && property.body[hvcCChromaAt]&3 != 0 {
			property.body[hvcCChromaAt] |= chroma444
		}
	}
}

// fromFullPlanes reads three planes of one size that follow each other.
func (h heifImage) fromFullPlanes(pix []byte, size image.Point) image.Image {
	sampleBytes := divideUp(h.depth, 8)
	stride := libheifStride(size.X, sampleBytes)
	length := stride * size.Y
	planes := &image.YCbCr{
		Y: pix[:length], Cb: pix[length:][:length], Cr: pix[2*length:][:length],
		YStride: stride, CStride: stride, Rect: image.Rectangle{Max: size},
	}
	if h.chroma == chroma420 {
		mendBorder(planes.Cb, size, stride, sampleBytes)
		mendBorder(planes.Cr, size, stride, sampleBytes)
	}
	if h.depth > 8 {
		return h.colors.toRGBA64(planes, h.depth)
	}
	if h.thumbnail && h.chroma == chroma420 {
		planes = guideChroma(halveChroma(planes))
	}
	return h.colors.toRGBA(planes)
}

// mendBorder repeats the samples next to a plane's border, since libheif fills that from the wrong places.
func mendBorder(plane []byte, size image.Point, stride, sampleBytes int) {
	if min(size.X, size.Y) < 3 {
		return
	}
	width := size.X * sampleBytes
	copy(plane[:width], plane[stride:])
	copy(plane[(size.Y-1)*stride:][:width], plane[(size.Y-2)*stride:])
	for y := range size.Y {
		row := plane[y*stride:][:width]
		copy(row[:sampleBytes], row[sampleBytes:])
		copy(row[width-sampleBytes:], row[width-2*sampleBytes:])
	}
}

// halveChroma recovers the samples from which chroma was doubled by linear interpolation.
func halveChroma(src *image.YCbCr) *image.YCbCr {
	weights := [4]int32{-1, 3, 3, -1} // of the pixels around a sample, along each axis
	size := src.Rect.Size()
	out := image.NewYCbCr(src.Rect, image.YCbCrSubsampleRatio420)
	out.Y, out.YStride = src.Y, src.YStride
	for _, channel := range [][2][]uint8{{src.Cb, out.Cb}, {src.Cr, out.Cr}} {
		for i := range channel[1] {
			left, top := i%out.CStride*2-1, i/out.CStride*2-1
			var sum int32
			for down, rowWeight := range weights {
				row := channel[0][min(max(top+down, 0), size.Y-1)*src.CStride:]
				for across, weight := range weights {
					sum += rowWeight * weight * int32(row[min(max(left+across, 0), size.X-1)])
				}
			}
			channel[1][i] = toByte((sum + 8) >> 4)
		}
	}
	return out
}

// toRGBA64 takes full planes whose samples have two bytes, the low one first.
func (m colorMatrix) toRGBA64(src *image.YCbCr, depth int) *image.RGBA64 {
	black, neutral := int64(m.black)<<(depth-8), int64(1)<<(depth-1)
	white := int64(1)<<depth - 1
	if m.black > 0 {
		white = 255 << (depth - 8) // video's levels are those of 8 bits, with zeros added
	}
	scale := 0xffff / float32(white<<16)
	toWord := func(value int64) uint16 { return uint16(min(max(float32(value)*scale+0.5, 0), 0xffff)) }
	out := image.NewRGBA64(src.Rect)
	parallel.Range(src.Rect.Dy(), rowsPerTask, func(from, to int) {
		for y := from; y < to; y++ {
			for x := range src.Rect.Dx() {
				at := y*src.YStride + 2*x
				grey := (int64(binary.LittleEndian.Uint16(src.Y[at:])) - black) * int64(m.luma)
				cb := int64(binary.LittleEndian.Uint16(src.Cb[at:])) - neutral
				cr := int64(binary.LittleEndian.Uint16(src.Cr[at:])) - neutral
				out.SetRGBA64(x, y, color.RGBA64{
					R: toWord(grey + int64(m.redByCr)*cr),
					G: toWord(grey - int64(m.greenByCb)*cb - int64(m.greenByCr)*cr),
					B: toWord(grey + int64(m.blueByCb)*cb),
					A: 0xffff,
				})
			}
		}
	})
	return out
}
