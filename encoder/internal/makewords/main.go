// Command makewords computes the tables of the built-in words. `make words` runs it.
package main

import (
	"context"
	"io"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/must"
)

func main() {
	for _, name := range encoder.Describers() {
		table := must.Get(encoder.WordTable(context.Background(), name, encoder.Options{}))
		must.Succeed(atomicfile.Write("encoder/words-"+name+".f16", func(w io.Writer) error { _, err := w.Write(table); return err }))
	}
}
