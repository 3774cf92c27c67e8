package photo

import (
	"bytes"
	"image"
	"slices"
)

var heicCodec = newCodec(&libheif)

func decodeHEIC(data []byte) (image.Image, error) {
	const rgb, grey = 1, 2 // libheif's colour spaces, beside YCbCr
	h, m := readHEIF(data), heicCodec()
	defer m.close()
	in, info := m.store(untransformed(data)), m.store(make([]byte, 20))
	decode := func(headerOnly, out uint64) {
		m.call("decode", in, uint64(len(data)), headerOnly, info, info+4, info+8, info+12, info+16, out)
	}
	decode(1, 0)
	size, space, chroma := image.Pt(m.number(info), m.number(info+4)), m.number(info+8), m.number(info+12)
	bounds, room := image.Rectangle{Max: size}, libheifStride(size.X, 4)*size.Y
	out := m.call("malloc", uint64(room))
	decode(0, out)
	pix := m.bytes(out, room)
	switch space {
	case grey:
		return h.crop(&image.Gray{Pix: pix, Stride: libheifStride(size.X, 1), Rect: bounds})
	case rgb:
		img := &image.NRGBA{Pix: pix, Stride: libheifStride(size.X, 4), Rect: bounds}
		if premultiplied := m.number(info+16) == 1; premultiplied {
			return h.crop((*image.RGBA)(img))
		}
		return h.crop(img)
	}
	ratio := [...]image.YCbCrSubsampleRatio{1: image.YCbCrSubsampleRatio420, 2: image.YCbCrSubsampleRatio422, 3: image.YCbCrSubsampleRatio444}[chroma]
	img := &image.YCbCr{Y: pix, YStride: libheifStride(size.X, 1), CStride: libheifStride(divideUp(size.X, chromaSteps[ratio].X), 1), SubsampleRatio: ratio, Rect: bounds}
	img.Cb = img.Y[img.YStride*size.Y:]
	img.Cr = img.Cb[img.CStride*divideUp(size.Y, chromaSteps[ratio].Y):]
	if !h.whole {
		h.colors = jpegColors // libheif has converted the tiles to join them
	}
	return h.crop(h.colors.toRGBA(img))
}

// untransformed returns a copy of the file that asks for no crop or turn. Those are applied here, as for AVIF.
func untransformed(data []byte) []byte {
	data = bytes.Clone(data)
	for _, property := range primaryProperties(data) {
		if slices.Contains([]string{"clap", "irot", "imir"}, property.kind) {
			copy(property.whole[4:], "irot\x00")
		}
	}
	return data
}

// libheifStride is the bytes of a row, which libheif pads.
func libheifStride(samples, sampleBytes int) int {
	return divideUp(max(samples, 64)*sampleBytes, 16) * 16
}
