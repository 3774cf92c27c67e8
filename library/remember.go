package library

import (
	"bytes"
	"encoding/gob"

	"facefold/internal/cache"
)

// remember returns what a recipe made of an input, from the cache if it is there.
func remember(recipe string, input []byte, compute func() ([]float32, error)) ([]float32, error) {
	entry := cache.Derived.Entry(recipe, input)
	if values := entry.Read(); values != nil {
		return values, nil
	}
	values, err := compute()
	if err == nil {
		_ = entry.Write(values) // the catalogue has said if the cache cannot be written
	}
	return values, err
}

// derive returns what a recipe makes of the features. It is kept in the cache if the catalogue has them.
func (c *Collection) derive(recipe string, compute func() ([]float32, error)) ([]float32, error) {
	if c.digest == nil {
		return compute()
	}
	return remember(recipe, c.digest, compute)
}

// recall returns the value that [memorize] has left in an entry of the cache, if it is there and whole.
func recall[Value any](entry cache.Entry) (value Value, isThere bool) {
	var known Value
	if gob.NewDecoder(bytes.NewReader(entry.ReadBytes())).Decode(&known) != nil {
		return value, false
	}
	return known, true
}

// memorize stores a value's exported fields.
func memorize(entry cache.Entry, value any) {
	var packed bytes.Buffer
	if gob.NewEncoder(&packed).Encode(value) == nil {
		_ = entry.WriteBytes(packed.Bytes()) // the catalogue will say if the cache cannot be written
	}
}
