package encoder

import (
	"context"
	_ "embed"
	"fmt"
	"image"
	"runtime"
	"time"

	"facefold/encoder/internal/hub"
	"facefold/encoder/internal/quantized"
	"facefold/encoder/internal/siglip"
	"facefold/internal/cache"
	"facefold/matrix"
	"facefold/photo"
)

// checkpoint is a published SigLIP 2 model. Each stretch of its files that is needed alone has its own pin.
type checkpoint struct {
	name, repository, revision string
	siglip.Config
	batch                              int // on a GPU, where larger ones are several times slower
	vision, text, positions, tokenizer stretch
	// The table of tokens is half of the file, and a description needs a few
	// of them, so it is pinned in pages. The first starts at vocabularyOffset.
	vocabularyOffset int64
	vocabularyPins   string
}

type stretch struct {
	offset, size int64
	sha256       string
}

// checkpoints lists the encoders that run on package siglip, by name.
var checkpoints = map[string]checkpoint{
	// The whole file has the SHA-256 612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b.
	SigLIP2: {
		name: SigLIP2, repository: "google/siglip2-base-patch16-224", revision: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
		Config:           siglip.Config{Side: 224, Width: 768, Hidden: 3072, Blocks: 12, ViewBlocks: []int{10, 11, 12}},
		batch:            32,
		vision:           stretch{1_129_264_008, 371_536_896, "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5"},
		text:             stretch{786_677_640, 342_586_368, "c28783ad42ad27cc54dfc4f69b9ee3effdf05ca4fef02238f51bf1d0c19b3102"},
		positions:        stretch{49_032, 196_608, "204dad64fb7d897411020b9f2c6cc6944e23736e2374459b7af41e1c252c7d23"},
		tokenizer:        tokenizerFile,
		vocabularyOffset: 245_640, vocabularyPins: baseVocabulary,
	},
	// The whole file has the SHA-256 fa34f822f016dbb167d8d0e3a8af99b5e199aa28573360d4295252b9ec418e2a.
	SigLIP2Large: {
		name: SigLIP2Large, repository: "google/siglip2-large-patch16-256", revision: "787800c8990e6f058423089178e718139608408c",
		Config:           siglip.Config{Side: 256, Width: 1024, Hidden: 4096, Blocks: 24, ViewBlocks: []int{16, 18, 20, 22, 24}},
		batch:            16,
		vision:           stretch{2_262_379_464, 1_263_824_896, "cc5864747010ad88a793d3228d9ac093ca163f77e7ad66b5c94830bfe15a63da"},
		text:             stretch{1_048_935_368, 1_213_444_096, "358ae6824a6659c8b955a730cef4f57898d3bf5d4d782101be6b11896959856e"},
		positions:        stretch{97_224, 262_144, "c9d14962b8b4034972b7c4462b968020c3bcb163b977a54f38cf498c76357f74"},
		tokenizer:        tokenizerFile,
		vocabularyOffset: 359_368, vocabularyPins: largeVocabulary,
	},
}

var tokenizerFile = stretch{0, 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"}

// These list the SHA-256 of each page of 2,000 tokens.
var (
	//go:embed vocabulary-base.sha256
	baseVocabulary string
	//go:embed vocabulary-large.sha256
	largeVocabulary string
)

const weightsFile = "model.safetensors"

// part names a stretch of a file, and what the cache calls it.
func (c checkpoint) part(file, name string, s stretch) hub.Part {
	return hub.Part{Repository: c.repository, Revision: c.revision, File: file, Name: c.name + "-" + name, Offset: s.offset, Size: s.size, SHA256: s.sha256}
}

// get returns the part's bytes, which the caller closes.
func (o Options) get(ctx context.Context, part hub.Part) (cache.Mapped, error) {
	return part.Get(ctx, hub.Options{Progress: func(done, total int64) { o.Download(part.Name, done, total) }, Warn: o.Warn})
}

func (c checkpoint) model(s Settings, options Options) model {
	inIntegers := s.Precision != Exact && quantized.Accelerated() && (s.Revision > FirstRevision || runtime.GOARCH == "amd64")
	shortcuts := siglip.Shortcuts{Fused: inIntegers && s.Revision > FirstRevision, Merging: s.Precision == Fast}
	getWeights, newVision := c.floatWeights, c.NewVision
	if inIntegers {
		getWeights, newVision = c.quantizedWeights, c.NewQuantizedVision
	}
	return model{
		recipe:    fmt.Sprintf("%s 2, integers %t, merging %t", c.name, inIntegers, shortcuts.Merging),
		viewNames: c.ViewNames(), width: c.Side, height: c.Side, framing: photo.Head, batch: 1,
		load: func(ctx context.Context) (network, error) {
			weights, err := getWeights(ctx, options)
			if err != nil {
				return nil, err
			}
			vision := newVision(weights.Bytes)
			runtime.AddCleanup(vision, cache.Mapped.Close, weights)
			return oneByOne(func(img *image.RGBA) (matrix.F32, error) {
				return vision.Views(img, shortcuts), nil
			}), nil
		},
	}
}

func (c checkpoint) floatWeights(ctx context.Context, options Options) (cache.Mapped, error) {
	return options.get(ctx, c.part(weightsFile, "vision.f32", c.vision))
}

// quantizedWeights makes the 8-bit weights once, and maps them from then on.
func (c checkpoint) quantizedWeights(ctx context.Context, options Options) (cache.Mapped, error) {
	name := c.name + "-vision-1.int8" // the number must change with the layout
	if mapped, ok := cache.Weights.MapLarge(name); ok {
		return mapped, nil
	}
	floats, err := c.floatWeights(ctx, options)
	if err != nil {
		return cache.Mapped{}, err
	}
	defer floats.Close()
	made := c.Quantize(floats.Bytes)
	if err := cache.Weights.WriteLarge(name, made); err != nil {
		options.Warn(cache.Unwritable(err))
	}
	return cache.Mapped{Bytes: made}, nil
}

// LargeTime bounds, roughly, how long this machine's cores take to embed so many photos with [SigLIP2Large].
func LargeTime(photos int) (least, most time.Duration) {
	const withVNNI, withAVX2 = 260 * time.Millisecond, time.Second // for a photo on one core
	each := time.Duration(photos/runtime.GOMAXPROCS(0) + 1)
	return each * withVNNI, each * withAVX2
}
