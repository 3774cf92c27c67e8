// Command makewords computes the tables of the built-in words, and of eyes. `make words` runs it.
package main

import (
	"context"
	"io"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/must"
)

func main() {
	ctx := context.Background()
	for _, name := range encoder.Describers() {
		write("encoder/words-"+name+".f16", must.Get(encoder.WordTable(ctx, name, encoder.Options{})))
	}
	write("encoder/eyes.f16", must.Get(encoder.EyeTable(ctx, encoder.Options{})))
}

func write(path string, table []byte) {
	must.Succeed(atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(table)
		return err
	}))
}
