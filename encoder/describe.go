package encoder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sentencepiece "github.com/eliben/go-sentencepiece"

	"facefold/encoder/internal/siglip"
	"facefold/internal/cache"
	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// templates put a description in several settings, whose mean says more than
// any one. Half fit any subject. The others speak of people, the usual subject;
// for another, their noun is the same at both ends and mostly cancels.
var templates = [...]string{
	"%s", "very %s.", "the most %s", "this looks %s.",
	"a photo of a %s face.", "a very %s face.", "a %s person.", "%s people",
}

// Describer returns the encoder whose words are directions in a view, or "". made is nil for features made elsewhere.
func Describer(view string, columns int, made *Settings) string {
	for _, e := range registry {
		if e.words == nil || made != nil && !slices.Contains(made.encoders(), e.name) {
			continue
		}
		if (view == e.views[0] || view == e.name+"_"+e.views[0]) && columns == e.words.Width {
			return e.name
		}
	}
	return ""
}

// CanDescribe tells whether one of the encoders knows words.
func (s Settings) CanDescribe() bool { return slices.ContainsFunc(s.encoders(), isDescriber) }

// describerNamed returns the text tower of an encoder.
func describerNamed(encoder string) (*checkpoint, error) {
	if !isDescriber(encoder) {
		return nil, fmt.Errorf("the encoder %q knows no words", encoder)
	}
	return registered(encoder).words, nil
}

// DescribeAxis returns the direction in a [Describer]'s pooled view, of unit length,
// that leads from photos which the words low describe to those which high does.
// The text tower is downloaded and run only for a pair that is not in the cache.
func DescribeAxis(ctx context.Context, encoder, high, low string, options Options) ([]float32, error) {
	describer, err := describerNamed(encoder)
	if err != nil {
		return nil, err
	}
	options = options.OrSilent()
	high, low = plainWords(high), plainWords(low)
	if high == "" || low == "" || high == low {
		return nil, errors.New(`a description needs two different ends, as in "smiling" "frowning"`)
	}
	var texts []string
	for _, template := range templates {
		texts = append(texts, fmt.Sprintf(template, high), fmt.Sprintf(template, low))
	}
	entry := cache.Axes.Entry(encoder+" axis 2", []byte(strings.Join(texts, "\n")))
	if axis := entry.Read(); axis != nil {
		return axis, nil
	}
	embeddings, err := describer.embedTexts(ctx, texts, options)
	if err != nil {
		return nil, err
	}
	axis := make([]float32, describer.Width)
	for i := 0; i < len(texts); i += 2 {
		linalg.Axpy(1, embeddings[i], axis)
		linalg.Axpy(-1, embeddings[i+1], axis)
	}
	if err := entry.Write(linalg.Normalize(axis)); err != nil {
		options.Warn(cache.Unwritable(err))
	}
	return axis, nil
}

// plainWords gives the lower case that the tower was trained on, with single spaces.
func plainWords(text string) string {
	text = strings.ReplaceAll(strings.ToLower(text), "▁", " ") // the tokenizer's own sign for a space
	return strings.Join(strings.Fields(text), " ")
}

// embedTexts returns a unit vector for each text.
func (c checkpoint) embedTexts(ctx context.Context, texts []string, options Options) ([][]float32, error) {
	tokens, err := c.tokenize(ctx, texts, options)
	if err != nil {
		return nil, err
	}
	inputs, err := c.lookUp(ctx, tokens, options)
	if err != nil {
		return nil, err
	}
	weights, err := options.get(ctx, c.part(weightsFile, "text.f32", c.text))
	if err != nil {
		return nil, err
	}
	defer weights.Close()
	tower, embeddings := c.NewText(weights.Bytes), make([][]float32, len(texts))
	return embeddings, parallel.Blocks(ctx, len(texts), 1, func(i, _ int) {
		embeddings[i] = linalg.Normalize(tower.Embed(inputs.Slice(i*siglip.TextLength, (i+1)*siglip.TextLength)))
	})
}

// tokenize returns the tokens of the texts end to end, each text closed and padded.
func (c checkpoint) tokenize(ctx context.Context, texts []string, options Options) ([]int, error) {
	const endToken = 1 // padding is 0
	file, err := options.get(ctx, c.part("tokenizer.model", "tokenizer.model", c.tokenizer))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tokenizer, err := sentencepiece.NewProcessor(bytes.NewReader(file.Bytes))
	if err != nil {
		return nil, err
	}
	tokens := make([]int, len(texts)*siglip.TextLength)
	for i, text := range texts {
		pieces, padded := tokenizer.Encode(text), tokens[i*siglip.TextLength:]
		if len(pieces) >= siglip.TextLength {
			return nil, fmt.Errorf("the description %.40q… is too long: keep to about 40 words", text)
		}
		for j, piece := range pieces {
			padded[j] = piece.ID
		}
		padded[len(pieces)] = endToken
	}
	return tokens, nil
}

// lookUp returns a row for each token: its embedding plus that of its position.
func (c checkpoint) lookUp(ctx context.Context, tokens []int, options Options) (matrix.F32, error) {
	const tokensPerPage = 2000
	positions, err := options.get(ctx, c.part(weightsFile, "text-positions.f32", c.positions))
	if err != nil {
		return matrix.F32{}, err
	}
	defer positions.Close()
	rowOf := func(table cache.Mapped, i int) []float32 {
		return cache.Floats(table.Bytes)[i*c.Width:][:c.Width]
	}
	inputs, onPage := matrix.New[float32](len(tokens), c.Width), map[int][]int{}
	for i, token := range tokens {
		copy(inputs.Row(i), rowOf(positions, i%siglip.TextLength))
		onPage[token/tokensPerPage] = append(onPage[token/tokensPerPage], i)
	}
	for _, number := range slices.Sorted(maps.Keys(onPage)) {
		size := int64(4 * tokensPerPage * c.Width)
		pinned := stretch{c.vocabularyOffset + int64(number)*size, size, strings.Fields(c.vocabularyPins)[number]}
		page, err := options.get(ctx, c.part(weightsFile, fmt.Sprintf("vocabulary-%03d.f32", number), pinned))
		if err != nil {
			return matrix.F32{}, err
		}
		for _, i := range onPage[number] {
			linalg.Axpy(1, rowOf(page, tokens[i]%tokensPerPage), inputs.Row(i))
		}
		page.Close()
	}
	return inputs, nil
}
