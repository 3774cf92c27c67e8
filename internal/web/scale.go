package web

import (
	"fmt"
	"math"
	"strconv"
)

// Scale is the ratings that can be given, lowest first, and the key of each.
type Scale []Level

// Level is one rating and its key.
type Level struct {
	Value float64
	Key   string
}

// Label writes the rating.
func (l Level) Label() string { return formatRating(l.Value) }

// letters are the keys of a scale that digits cannot spell: pressing 3 must never mean -1.
const letters = "qwertyuiopa"

// NewScale returns the scale from low to high. A step of 0 picks 1 if that
// gives a key for each level, and otherwise a tenth of the range.
func NewScale(low, high, step float64) (Scale, error) {
	const mostSteps = float64(len(letters) - 1)
	whole := func(x float64) bool { return math.Abs(x-math.Round(x)) < 1e-9 }
	if step == 0 {
		if step = 1; !whole(high-low) || high-low > mostSteps {
			step = (high - low) / mostSteps
		}
	}
	steps := (high - low) / step
	if !whole(steps) || !(steps > 0.5 && steps < mostSteps+0.5) {
		return nil, fmt.Errorf("a step of %g must divide the scale %g to %g into at most %g equal parts", step, low, high, mostSteps)
	}
	digits := whole(low) && whole(step) && low >= 0 && high <= 10
	scale := make(Scale, int(math.Round(steps))+1)
	for i := range scale {
		value := math.Round((low+float64(i)*step)*1e9) / 1e9
		scale[i] = Level{value, letters[i : i+1]}
		if digits && value == 10 && low == 0 {
			scale[i].Key = "x"
		} else if digits {
			scale[i].Key = strconv.Itoa(int(value) % 10)
		}
	}
	return scale, nil
}

// formatRating writes a rating without needless digits, and NaN as nothing.
func formatRating(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

// scoreFormat returns a function that writes scores to about a hundredth of their range.
func scoreFormat(span float64) func(float64) string {
	decimals := 2
	if span > 0 {
		decimals = max(0, 2-int(math.Floor(math.Log10(span))))
	}
	return func(value float64) string { return strconv.FormatFloat(value, 'f', decimals, 64) }
}
