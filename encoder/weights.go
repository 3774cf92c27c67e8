package encoder

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"facefold/internal/cache"
	"facefold/internal/hub"
	"facefold/internal/siglip"
)

// The published file holds both towers in 1.5 GB, and has the SHA-256
// 612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b. Each stretch
// of it that is needed alone has its own pin.
var (
	visionWeights = siglipPart("model.safetensors", "siglip2-vision.f32", 1_129_264_008, 371_536_896,
		"18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5")
	textWeights = siglipPart("model.safetensors", "siglip2-text.f32", 786_677_640, 342_586_368,
		"c28783ad42ad27cc54dfc4f69b9ee3effdf05ca4fef02238f51bf1d0c19b3102")
	textPositions = siglipPart("model.safetensors", "siglip2-text-positions.f32", 49_032, 196_608,
		"204dad64fb7d897411020b9f2c6cc6944e23736e2374459b7af41e1c252c7d23")
	tokenizerModel = siglipPart("tokenizer.model", "siglip2-tokenizer.model", 0, 4_241_003,
		"61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2")

	detectorWeights = hub.Part{
		Repository: "opencv/face_detection_yunet",
		Revision:   "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
		File:       "face_detection_yunet_2023mar.onnx",
		Name:       "face_detection_yunet_2023mar.onnx",
		Size:       232589,
		SHA256:     "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
	}
)

func siglipPart(file, name string, offset, size int64, sum string) hub.Part {
	return hub.Part{
		Repository: "google/siglip2-base-patch16-224",
		Revision:   "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
		File:       file, Name: name, Offset: offset, Size: size, SHA256: sum,
	}
}

// The table of 256,000 tokens is half of the file, and a description needs a
// few of them, so it is pinned in pages:
//
//	tail -c +245641 model.safetensors | head -c 786432000 | split -b 6144000 --filter='sha256sum | cut -c1-64'
//
//go:embed vocabulary.sha256
var vocabularyPins string

const tokensPerPage = 2000

func vocabularyPage(page int) hub.Part {
	const start, size = 245_640, tokensPerPage * siglip.Width * 4
	name := fmt.Sprintf("siglip2-vocabulary-%03d.f32", page)
	return siglipPart("model.safetensors", name, start+int64(page)*size, size, strings.Fields(vocabularyPins)[page])
}

// get returns the part's bytes, which the caller closes.
func (o Options) get(ctx context.Context, part hub.Part) (cache.Mapped, error) {
	return part.Get(ctx, hub.Options{Progress: func(done, total int64) { o.Download(part.Name, done, total) }, Warn: o.Warn})
}
