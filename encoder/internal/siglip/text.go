package siglip

import (
	"facefold/encoder/internal/quantized"
	"facefold/matrix"
)

// TextLength is the number of tokens that every text is padded to.
const TextLength = 64

// Text is the text tower after its table of tokens, in float32. It is safe for concurrent use.
type Text struct {
	Config
	blocks []block
	norm   layerNorm
	head   dense
}

// NewText returns the tower for the tensors named text_model.* in the published file, less the embeddings.
func (s Config) NewText(weights []byte) *Text { return s.readText(cut(weights, s.readText)) }

func (s Config) readText(from source) *Text {
	return &Text{
		Config: s,
		blocks: s.readBlocks(from),
		norm:   newLayerNorm(from, "final_layer_norm.", s.Width),
		head:   from.dense(s.Width, s.Width, "head."),
	}
}

// Embed returns a text's place in the space of the pooled view. Each row of
// tokens [TextLength, Width] is a token's embedding plus its position's.
func (t *Text) Embed(tokens matrix.F32) []float32 {
	p := t.startPass(1, Shortcuts{})
	defer p.end()
	x := tokens.Clone()
	for _, block := range t.blocks {
		block.addAttention(p, x)
		block.mlp.add(p, x)
	}
	last, embedding := x.Slice(x.Rows-1, x.Rows), matrix.New[float32](1, t.Width)
	t.norm.apply(last, last)
	t.head.Apply(embedding, last, quantized.Store, 1)
	return embedding.Data
}
