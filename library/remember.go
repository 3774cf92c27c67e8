package library

import (
	"bytes"
	"encoding/gob"

	"facefold/internal/cache"
)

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
