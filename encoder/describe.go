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

	"facefold/internal/cache"
	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/siglip"
	"facefold/matrix"
)

// templates put a description in several settings, whose mean says more than
// any one. Half fit any subject. The others speak of people, the usual subject;
// for another, their noun is the same at both ends and mostly cancels.
var templates = [...]string{
	"%s", "very %s.", "the most %s", "this looks %s.",
	"a photo of a %s face.", "a very %s face.", "a %s person.", "%s people",
}

// DescribeAxis returns the direction in SigLIP 2's pooled view, of unit length,
// that leads from photos which the words low describe to those which high does.
// The text tower is downloaded and run only for a pair that is not in the cache.
func DescribeAxis(ctx context.Context, high, low string, options Options) ([]float32, error) {
	options = options.orSilent()
	high, low = plainWords(high), plainWords(low)
	if high == "" || low == "" || high == low {
		return nil, errors.New(`a description needs two different ends, as in "smiling" "frowning"`)
	}
	var texts []string
	for _, template := range templates {
		texts = append(texts, fmt.Sprintf(template, high), fmt.Sprintf(template, low))
	}
	entry := cache.Axes.Entry("siglip2 axis 2", []byte(strings.Join(texts, "\n")))
	if axis := entry.Read(); axis != nil {
		return axis, nil
	}
	embeddings, err := embedTexts(ctx, texts, options)
	if err != nil {
		return nil, err
	}
	axis := make([]float32, siglip.Width)
	for i := 0; i < len(texts); i += 2 {
		linalg.Axpy(1, embeddings[i], axis)
		linalg.Axpy(-1, embeddings[i+1], axis)
	}
	if err := entry.Write(siglip.ToUnit(axis)); err != nil {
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
func embedTexts(ctx context.Context, texts []string, options Options) ([][]float32, error) {
	tokens, err := tokenize(ctx, texts, options)
	if err != nil {
		return nil, err
	}
	inputs, err := lookUp(ctx, tokens, options)
	if err != nil {
		return nil, err
	}
	weights, err := options.get(ctx, textWeights)
	if err != nil {
		return nil, err
	}
	defer weights.Close()
	tower, embeddings := siglip.NewText(weights.Bytes), make([][]float32, len(texts))
	return embeddings, parallel.Blocks(ctx, len(texts), 1, func(i, _ int) {
		embeddings[i] = siglip.ToUnit(tower.Embed(inputs.Slice(i*siglip.TextLength, (i+1)*siglip.TextLength)))
	})
}

// tokenize returns the tokens of the texts end to end, each text closed and padded.
func tokenize(ctx context.Context, texts []string, options Options) ([]int, error) {
	const endToken = 1 // padding is 0
	file, err := options.get(ctx, tokenizerModel)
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
func lookUp(ctx context.Context, tokens []int, options Options) (matrix.F32, error) {
	positions, err := options.get(ctx, textPositions)
	if err != nil {
		return matrix.F32{}, err
	}
	defer positions.Close()
	rowOf := func(table cache.Mapped, i int) []float32 {
		return cache.Floats(table.Bytes)[i*siglip.Width:][:siglip.Width]
	}
	inputs, onPage := matrix.New[float32](len(tokens), siglip.Width), map[int][]int{}
	for i, token := range tokens {
		copy(inputs.Row(i), rowOf(positions, i%siglip.TextLength))
		onPage[token/tokensPerPage] = append(onPage[token/tokensPerPage], i)
	}
	for _, number := range slices.Sorted(maps.Keys(onPage)) {
		page, err := options.get(ctx, vocabularyPage(number))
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
