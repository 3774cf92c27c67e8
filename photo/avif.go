package photo

import (
	"errors"
	"image"
)

var avifCodec = newCodec(&libavif)

func decodeAVIF(data []byte) (image.Image, error) {
	m := avifCodec()
	defer m.close()
	in, info := m.store(data), m.store(make([]byte, 16))
	// A damaged picture is reported as a success. Only a decoded one overwrites its duration.
	const unset = "not done"
	duration := m.store([]byte(unset))
	decode := func(headerOnly, out uint64) {
		m.call("decode", in, uint64(len(data)), headerOnly, 0, info, info+4, info+8, info+12, duration, out)
	}
	decode(1, 0)
	bounds, sampleBytes := image.Rect(0, 0, m.number(info), m.number(info+4)), divideUp(m.number(info+8), 8)
	out := m.call("malloc", uint64(4*area(bounds)*sampleBytes))
	decode(0, out)
	if string(m.bytes(duration, len(unset))) == unset {
		return nil, errors.New("it has no picture")
	}
	img, samples := image.NewRGBA(bounds), m.bytes(out, 4*area(bounds)*sampleBytes)
	for i := range img.Pix {
		img.Pix[i] = samples[(i+1)*sampleBytes-1] // the high byte
	}
	return readHEIF(data).crop(img)
}
