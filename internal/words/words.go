// Package words holds the wording that messages share.
package words

import (
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"facefold/internal/seq"
)

// Count writes a number and its noun: "1 photo", "5,500 photos".
func Count(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(count)) + " " + noun
}

// Quoted lists some names, each in quotes, so that an empty one or one with a comma shows.
func Quoted(names []string) string {
	return strings.Join(seq.Map(names, strconv.Quote), ", ")
}
