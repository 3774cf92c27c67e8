package condition

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

// timeSyntax has a year, and then any number of finer parts. Fractions of a second and the zone are passed over,
// since a camera's clock shows local time.
var timeSyntax = regexp.MustCompile(`^(\d{4})(?:[-/:](\d\d?)(?:[-/:](\d\d?)` +
	`(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(?:Z|[+-]\d\d:?\d\d)?)?)?)?)?$`)

var errNoTime = errors.New("is not a time: write one as in 2026, 2026-06, 2026-06-01 or 2026-06-01T14:30")

// Time spells a time as a start of 2006-01-02T15:04:05, so that it sorts as text.
func Time(text string) (string, error) {
	const layout, separators = "2006-01-02T15:04:05", "--T::"
	parts := timeSyntax.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return "", errNoTime
	}
	spelled := []byte(parts[1])
	for i, part := range parts[2:] {
		if part == "" {
			break
		}
		spelled = append(spelled, separators[i])
		if len(part) == 1 {
			spelled = append(spelled, '0')
		}
		spelled = append(spelled, part...)
	}
	if _, err := time.Parse(layout[:len(spelled)], string(spelled)); err != nil {
		return "", errNoTime
	}
	return string(spelled), nil
}

// Times spells each cell as [Time] does, if all that are filled hold a date. Otherwise it returns nil.
func Times(cells []string) (times []string) {
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		spelled, err := Time(cell)
		if err != nil || len(spelled) < len("2006-01") {
			return nil
		}
		if times == nil {
			times = make([]string, len(cells))
		}
		times[i] = spelled
	}
	return times
}
