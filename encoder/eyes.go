package encoder

import (
	"context"
	_ "embed" // for the direction
	"encoding/binary"

	"github.com/x448/float16"

	"facefold/internal/linalg"
	"facefold/internal/seq"
)

// eyeTexts add up to a direction in SigLIP 2's pooled view that leads from open eyes to closed ones. Plain "closed"
// against "open" would put a calm face further from a surprised one than from a blink, and miss many winks.
// The weights were fitted to four of the Yale faces. After a change to this list, `make words` computes it again.
var eyeTexts = []weightedText{
	{"a photo of a person with eyes closed.", 3},
	{"a person looking at the camera.", -3},
	{"a person winking.", 2},
	{"a person with one eye closed.", 2.5},
	{"a photo of a face.", -4.5},
	{"a smiling face.", -1},
	{"a calm face.", 1},
}

type weightedText struct {
	text   string
	weight float32
}

// eyeTable holds what [EyeTable] returns, so that nobody needs the text tower for it.
//
//go:embed eyes.f16
var eyeTable []byte

// EyeTable runs the text tower, and returns the direction of closing eyes as little-endian float16.
func EyeTable(ctx context.Context, options Options) ([]byte, error) {
	describer := registered(SigLIP2).words
	texts := seq.Map(eyeTexts, func(t weightedText) string { return t.text })
	embeddings, err := describer.embedTexts(ctx, texts, options.OrSilent())
	if err != nil {
		return nil, err
	}
	direction := make([]float32, describer.Width)
	for i, embedding := range embeddings {
		linalg.Axpy(eyeTexts[i].weight, embedding, direction)
	}
	return packHalves(linalg.Normalize(direction)), nil
}

// packHalves writes values as little-endian float16.
func packHalves(values []float32) (packed []byte) {
	for _, value := range values {
		packed = binary.LittleEndian.AppendUint16(packed, float16.Fromfloat32(value).Bits())
	}
	return packed
}

func unpackHalves(packed []byte) []float32 {
	return seq.Tabulate(len(packed)/2, func(i int) float32 {
		return float16.Frombits(binary.LittleEndian.Uint16(packed[2*i:])).Float32()
	})
}
