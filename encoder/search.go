package encoder

import (
	"context"
	"errors"
	"math"

	"facefold/internal/cache"
)

// Search is a text that photos are compared with.
type Search struct {
	// Direction is where the text lies in a [Describer]'s pooled view. It has unit length.
	Direction []float32

	scale, bias float64
}

// ClearFit is the relevance from which a photo clearly fits a text.
const ClearFit = 0.5

// NewSearch embeds a text as it is. The text tower is downloaded and run only for one that is not in the cache.
func NewSearch(ctx context.Context, encoder, text string, options Options) (Search, error) {
	describer, err := describerNamed(encoder)
	if err != nil {
		return Search{}, err
	}
	text = plainWords(text)
	if text == "" {
		return Search{}, errors.New("the text to search for is empty")
	}
	search := Search{scale: math.Exp(describer.logScale), bias: describer.bias}
	entry := cache.Axes.Entry(encoder+" search 1", []byte(text))
	if search.Direction = entry.Read(); search.Direction != nil {
		return search, nil
	}
	options = options.OrSilent()
	embeddings, err := describer.embedTexts(ctx, []string{text}, options)
	if err != nil {
		return Search{}, err
	}
	search.Direction = embeddings[0]
	if err := entry.Write(search.Direction); err != nil {
		options.Warn(cache.Unwritable(err))
	}
	return search, nil
}

// Relevance turns the cosine between a photo and the text into a number from 0 to 1.
//
// It is the model's own probability, with the odds raised. The model was trained to tell a photo's one caption
// from thousands of others, so it gives a few words that fit the photo a probability of only about 1 in 100.
func (s Search) Relevance(cosine float64) float64 {
	// At this logit, nine of ten OASIS photos are found by the name of their theme.
	const clearLogit = -7
	logit := s.scale*cosine + s.bias
	return 1 / (1 + math.Exp(clearLogit-logit))
}
