// Package words holds the wording that messages share.
package words

import (
	"fmt"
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

// Some is [Quoted] for the first few names, each cut to a line's length.
func Some(names []string) string {
	const shown = 8
	parts := seq.Map(names[:min(len(names), shown)], func(name string) string { return fmt.Sprintf("%.80q", name) })
	if len(names) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(parts, ", ")
}

// Messages returns those of the errors that are not nil.
func Messages(faults []error) (messages []string) {
	for _, fault := range faults {
		if fault != nil {
			messages = append(messages, fault.Error())
		}
	}
	return messages
}
