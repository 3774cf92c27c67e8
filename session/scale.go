package session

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

// Label writes the rating without needless digits.
func (l Level) Label() string { return strconv.FormatFloat(l.Value, 'g', 6, 64) }

// letters are the keys of a scale that digits cannot spell: pressing 3 must never mean -1.
const letters = "qwertyuiopa"

// NewScale returns the scale from low to high. A step of 0 picks 1 if that
// gives a key for each level, and otherwise a tenth of the range.
func NewScale(low, high, step float64) (Scale, error) {
	const mostSteps = float64(len(letters) - 1)
	whole := func(x float64) bool { return math.Abs(x-math.Round(x)) < 1e-9 }
	if step == 0 {
		step = 1
		if !whole(high-low) || high-low > mostSteps {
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
