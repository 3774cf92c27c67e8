// Package words holds the wording that messages share.
package words

import "github.com/dustin/go-humanize"

// Count writes a number and its noun: "1 photo", "5,500 photos".
func Count(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(count)) + " " + noun
}
