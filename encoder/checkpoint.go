package encoder

import (
	"context"
	_ "embed"
	"fmt"
	"image"
	"runtime"

	"facefold/encoder/internal/hub"
	"facefold/encoder/internal/quantized"
	"facefold/encoder/internal/siglip"
	"facefold/internal/cache"
)

// checkpoint is a published SigLIP 2 model. Each stretch of its files that is needed alone has its own pin.
type checkpoint struct {
	name, repository, revision string
	siglip.Config
	// merges has the tokens that go at each precision. An earlier block saves more, but its tokens
	// have had less time to grow alike. docs/results.md says how the counts were chosen.
	merges                             map[string]siglip.Merges
	batch                              int // on a GPU, where larger ones are several times slower
	vision, text, positions, tokenizer stretch
	// The table of tokens is half of the file, and a description needs a few
	// of them, so it is pinned in pages. The first starts at vocabularyOffset.
	vocabularyOffset int64
	vocabularyPins   string
	// logScale and bias turn the cosine of a photo and a text into a logit. They are logit_scale and logit_bias.
	logScale, bias float64
}

type stretch struct {
	offset, size int64
	sha256       string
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

func (c checkpoint) onCPU(s Settings, options Options) runner {
	inIntegers := s.Precision != Exact && quantized.Accelerated() && (s.Revision > FirstRevision || runtime.GOARCH == "amd64")
	shortcuts := c.shortcuts(s)
	shortcuts.Fused = inIntegers && s.Revision > FirstRevision
	getWeights, newVision := c.floatWeights, c.NewVision
	if inIntegers {
		getWeights, newVision = c.quantizedWeights, c.NewQuantizedVision
	}
	return runner{
		variant: fmt.Sprintf(", integers %t, merges %v", inIntegers, shortcuts.Merges),
		batch:   1,
		load: func(ctx context.Context) (network, error) {
			weights, err := getWeights(ctx, options)
			if err != nil {
				return nil, err
			}
			vision := newVision(weights.Bytes)
			runtime.AddCleanup(vision, cache.Mapped.Close, weights)
			return oneByOne(func(img *image.RGBA) (views, error) {
				return rowsOf(vision.Views(img, shortcuts)), nil
			}), nil
		},
	}
}

// shortcuts returns those that the settings ask for, on any device.
func (c checkpoint) shortcuts(s Settings) siglip.Shortcuts {
	if s.Revision < DetailRevision {
		return siglip.Shortcuts{MergesByKeys: s.Precision == Fast}
	}
	merges, isMerged := c.merges[s.Precision]
	return siglip.Shortcuts{Folded: isMerged, Merges: merges}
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
