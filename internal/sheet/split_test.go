package sheet

import (
	"encoding/csv"
	"strings"
	"testing"
)

// BenchmarkSplit is why this package has its own tokenizer: it is the one serial step in reading features.
func BenchmarkSplit(b *testing.B) {
	text := strings.Repeat("photo.jpg"+strings.Repeat(",-0.01234567", 128)+"\n", 100_000)
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			for source, err := newLines(strings.NewReader(text)), error(nil); err == nil; {
				_, err = source.record(',')
			}
		}
	})
	b.Run("encoding-csv", func(b *testing.B) {
		for b.Loop() {
			for reader, err := csv.NewReader(strings.NewReader(text)), error(nil); err == nil; {
				_, err = reader.Read()
			}
		}
	})
}
