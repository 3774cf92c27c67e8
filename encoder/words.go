package encoder

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/cache"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// After a change to this list or to wordTemplates, `make words` computes the tables again.
const builtInWords = `
	smiling laughing serious frowning sad angry surprised afraid calm tired bored happy
	young old childlike teenage adult middle-aged elderly wrinkled youthful mature
	masculine feminine slim chubby muscular tall frail healthy sickly
	attractive unattractive beautiful ugly handsome pretty cute plain charming glamorous
	stylish elegant casual formal scruffy well-groomed fashionable old-fashioned
	friendly unfriendly confident shy trustworthy threatening gentle tough intelligent playful
	bearded clean-shaven bald blond dark-haired grey-haired long-haired short-haired curly-haired bespectacled
	made-up freckled pale tanned blemished smooth round angular symmetrical
	sharp blurry grainy pixelated overexposed underexposed bright dark high-contrast faded
	colourful black-and-white warm cold sunny cloudy backlit shadowy
	professional amateur posed candid close-up distant frontal sideways tilted
	indoor outdoor urban rural natural artificial crowded empty cluttered tidy
	dramatic dull peaceful lively vintage modern luxurious cheap clean dirty`

// wordTemplates are half for any subject, and half for people.
var wordTemplates = [...]string{"%s", "this looks %s.", "a photo of a %s face.", "a %s person."}

// wordTables hold what [WordTable] returns.
//
//go:embed words-*.f16
var wordTables embed.FS

// BuiltInWords lists the everyday visual attributes that need no text tower.
func BuiltInWords() []string { return strings.Fields(builtInWords) }

// WordDirections returns a row for each word: where it lies in a [Describer]'s pooled view, seen from
// the middle of the built-in words. The text tower is downloaded and run only for other words, once.
func WordDirections(ctx context.Context, encoder string, words []string, options Options) (matrix.F32, error) {
	describer, err := describerNamed(encoder)
	if err != nil {
		return matrix.F32{}, err
	}
	places := seq.Places(BuiltInWords())
	stored, err := wordTables.ReadFile("words-" + encoder + ".f16")
	if err != nil {
		return matrix.F32{}, err
	}
	table, middle := matrix.New[float32](len(places), describer.Width), make([]float32, describer.Width)
	copy(table.Data, unpackHalves(stored))
	for i := range table.Data {
		middle[i%table.Cols] += table.Data[i] / float32(table.Rows)
	}
	directions := matrix.New[float32](len(words), table.Cols)
	for i, word := range seq.Map(words, plainWords) {
		if place, builtIn := places[word]; builtIn {
			copy(directions.Row(i), table.Row(place))
		} else if embedding, err := describer.cachedWord(ctx, word, options.OrSilent()); err != nil {
			return directions, err
		} else {
			copy(directions.Row(i), embedding)
		}
		linalg.Axpy(-1, middle, directions.Row(i))
		linalg.Normalize(directions.Row(i))
	}
	return directions, nil
}

func (c checkpoint) cachedWord(ctx context.Context, word string, options Options) ([]float32, error) {
	if word == "" {
		return nil, errors.New("one of the words is empty")
	}
	entry := cache.Axes.Entry(c.name+" word "+strings.Join(wordTemplates[:], "\n"), []byte(word))
	if embedding := entry.Read(); embedding != nil {
		return embedding, nil
	}
	embeddings, err := c.embedWords(ctx, []string{word}, options)
	if err != nil {
		return nil, err
	} else if err := entry.Write(embeddings.Data); err != nil {
		options.Warn(cache.Unwritable(err))
	}
	return embeddings.Data, nil
}

// embedWords returns each word's mean over the templates.
func (c checkpoint) embedWords(ctx context.Context, words []string, options Options) (matrix.F32, error) {
	embeddings, err := c.embedTexts(ctx, slices.Concat(seq.Map(words, func(word string) []string {
		return seq.Map(wordTemplates[:], func(template string) string { return fmt.Sprintf(template, word) })
	})...), options)
	means := matrix.New[float32](len(words), c.Width)
	for i := 0; i < len(embeddings) && err == nil; i++ {
		linalg.Axpy(1/float32(len(wordTemplates)), embeddings[i], means.Row(i/len(wordTemplates)))
	}
	return means, err
}

// WordTable runs an encoder's text tower on the built-in words, and returns their embeddings as little-endian float16.
func WordTable(ctx context.Context, encoder string, options Options) (table []byte, err error) {
	describer, err := describerNamed(encoder)
	if err != nil {
		return nil, err
	}
	embeddings, err := describer.embedWords(ctx, BuiltInWords(), options.OrSilent())
	return packHalves(embeddings.Data), err
}
