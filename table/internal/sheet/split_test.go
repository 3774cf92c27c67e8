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
			source := newLines(strings.NewReader(text))
			for _, _, err := source.record(','); err == nil; _, _, err = source.record(',') {
			}
		}
	})
	b.Run("encoding-csv", func(b *testing.B) {
		for b.Loop() {
			reader := csv.NewReader(strings.NewReader(text))
			reader.LazyQuotes = true
			for _, err := reader.Read(); err == nil; _, err = reader.Read() {
			}
		}
	})
}
