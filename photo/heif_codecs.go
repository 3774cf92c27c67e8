package photo

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"
	"sync"
	_ "unsafe" // for go:linkname

	_ "github.com/gen2brain/avif" // for its build of libavif
	_ "github.com/gen2brain/heic" // for its build of libheif
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"facefold/internal/must"
)

// These modules' Go wrappers free the pixels before they return them, so their WebAssembly is called directly.

//go:linkname libheif github.com/gen2brain/heic.heifWasm
var libheif []byte

//go:linkname libavif github.com/gen2brain/avif.decodeWasm
var libavif []byte

// A codec starts an instance that has a memory of its own. Failures are panics, which [Decode] turns into errors.
type codec func() instance

func newCodec(compressed *[]byte) codec {
	ctx := context.Background()
	compile := sync.OnceValues(func() (wazero.Runtime, wazero.CompiledModule) {
		runtime := wazero.NewRuntime(ctx)
		wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
		return runtime, must.Get(runtime.CompileModule(ctx, must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(*compressed)))))))
	})
	return func() instance {
		runtime, code := compile()
		return instance{must.Get(runtime.InstantiateModule(ctx, code, wazero.NewModuleConfig().WithName("")))}
	}
}

type instance struct{ api.Module }

// call runs a function for which 0 means failure.
func (m instance) call(name string, args ...uint64) uint64 {
	result := must.Get(m.ExportedFunction(name).Call(context.Background(), args...))[0]
	if result == 0 {
		panic(errors.New("the decoder refused it"))
	}
	return result
}

// store returns the address of a copy of data.
func (m instance) store(data []byte) uint64 {
	address := m.call("malloc", uint64(len(data)))
	copy(m.bytes(address, len(data)), data)
	return address
}

// bytes is a view of the instance's memory. It outlives the instance, but not another call.
func (m instance) bytes(address uint64, size int) []byte {
	view, _ := m.Memory().Read(uint32(address), uint32(size))
	return view[:size]
}

func (m instance) number(address uint64) int {
	value, _ := m.Memory().ReadUint32Le(uint32(address))
	return int(value)
}

func (m instance) close() { must.Succeed(m.Close(context.Background())) }

var heicCodec = newCodec(&libheif)

func decodeHEIC(data []byte) (image.Image, error) { return openHEIF(data).decodeAtOnce() }

// decodeAtOnce leaves the whole file to libheif.
func (f heifFile) decodeAtOnce() (image.Image, error) {
	m := heicCodec()
	defer m.close()
	return m.decodeHEIC(untransformed(f.data), f.image(f.primary))
}

// decodeHEIC decodes the main image of a file, which h describes. It may change data.
func (m instance) decodeHEIC(data []byte, h heifImage) (image.Image, error) {
	const rgb, grey = 1, 2 // libheif's colour spaces, beside YCbCr
	if h.fullChroma {
		askForFullChroma(data)
	}
	in, info := m.store(data), m.store(make([]byte, 20))
	decode := func(headerOnly, out uint64) {
		m.call("decode", in, uint64(len(data)), headerOnly, info, info+4, info+8, info+12, info+16, out)
	}
	decode(1, 0)
	size, space, chroma := image.Pt(m.number(info), m.number(info+4)), m.number(info+8), m.number(info+12)
	bounds, room := image.Rectangle{Max: size}, libheifStride(size.X, 4)*size.Y
	if h.fullChroma && h.depth > 8 {
		room = 3 * libheifStride(size.X, 2) * size.Y
	}
	out := m.call("malloc", uint64(room))
	decode(0, out)
	pix := m.bytes(out, room)
	switch space {
	case grey:
		return h.crop(h.grey(pix, size))
	case rgb:
		img := &image.NRGBA{Pix: pix, Stride: libheifStride(size.X, 4), Rect: bounds}
		if premultiplied := m.number(info+16) == 1; premultiplied {
			return h.crop((*image.RGBA)(img))
		}
		return h.crop(img)
	}
	if h.fullChroma {
		return h.crop(h.fromFullPlanes(pix, size))
	}
	ratio := [...]image.YCbCrSubsampleRatio{1: image.YCbCrSubsampleRatio420, 2: image.YCbCrSubsampleRatio422, 3: image.YCbCrSubsampleRatio444}[chroma]
	img := &image.YCbCr{Y: pix, YStride: libheifStride(size.X, 1), CStride: libheifStride(divideUp(size.X, chromaSteps[ratio].X), 1), SubsampleRatio: ratio, Rect: bounds}
	img.Cb = img.Y[img.YStride*size.Y:]
	img.Cr = img.Cb[img.CStride*divideUp(size.Y, chromaSteps[ratio].Y):]
	if !h.whole {
		h.colors = jpegColors // libheif has converted the tiles to join them
	}
	if h.thumbnail {
		img = guideChroma(img)
	}
	return h.crop(h.colors.toRGBA(img))
}

// grey reads samples that libheif leaves at their own depth and range.
func (h heifImage) grey(pix []byte, size image.Point) *image.Gray {
	img, sampleBytes := image.NewGray(image.Rectangle{Max: size}), divideUp(max(h.depth, 8), 8)
	for i := range img.Pix {
		sample := pix[i/size.X*libheifStride(size.X, sampleBytes)+i%size.X*sampleBytes:]
		level := int32(sample[0])
		if sampleBytes == 2 {
			level = int32(binary.LittleEndian.Uint16(sample) >> (h.depth - 8))
		}
		img.Pix[i] = toByte(((level-h.colors.black)*h.colors.luma + 1<<15) >> 16)
	}
	return img
}

// untransformed returns a copy of the file that asks for no crop or turn, which are applied
// here as for AVIF, and that has the one major brand which the decoder accepts.
func untransformed(data []byte) []byte {
	data = bytes.Clone(data)
	copy(data[min(8, len(data)):], "heic")
	file := openHEIF(data)
	for _, property := range file.properties(file.primary) {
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
	samples := m.bytes(out, 4*area(bounds)*sampleBytes)
	if sampleBytes == 1 {
		return readHEIF(data).crop(&image.RGBA{Pix: samples, Stride: 4 * bounds.Dx(), Rect: bounds})
	}
	for i := 0; i < len(samples); i += 2 {
		samples[i], samples[i+1] = samples[i+1], samples[i] // Go's images have the high byte first
	}
	img := &image.RGBA64{Pix: samples, Stride: 8 * bounds.Dx(), Rect: bounds}
	return readHEIF(data).crop(img)
}
