package session

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"facefold/table"
)

// Scale is the ratings that can be given, lowest first, and the key of each.
type Scale []Level

// Level is one rating and its key.
type Level struct {
	Value float64
	Key   string
}

// Label writes the rating without needless digits.
func (l Level) Label() string { return table.SpellScore(l.Value) }

// letters are the keys of a scale that digits cannot spell: pressing 3 must never mean -1.
const letters = "qwertyuiopa"

// NewScale returns the scale from low to high. A step of 0 picks 1 if that
// gives a key for each level, and otherwise round numbers between the ends.
func NewScale(low, high, step float64) (Scale, error) {
	const mostSteps = float64(len(letters) - 1)
	whole := func(x float64) bool { return math.Abs(x-math.Round(x)) < 1e-9 }
	if step == 0 {
		if step = 1; !whole(high-low) || high-low > mostSteps {
			return roundScale(low, high), nil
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

// roundScale has the ends, and between them the multiples of the least round step that leaves a key for each.
func roundScale(low, high float64) (scale Scale) {
	unit := math.Pow(10, math.Floor(math.Log10(high-low))-1)
	for _, step := range []float64{unit, 2 * unit, 5 * unit, 10 * unit, 20 * unit} {
		scale = Scale{{Value: low}}
		for multiple := math.Ceil(low/step + 0.4); multiple < high/step-0.4 && len(scale) <= len(letters); multiple++ {
			value, _ := strconv.ParseFloat(strconv.FormatFloat(multiple*step, 'g', 12, 64), 64) // without the product's rounding error
			scale = append(scale, Level{Value: cmp.Or(value, 0)})
		}
		if scale = append(scale, Level{Value: high}); len(scale) <= len(letters) {
			break
		}
	}
	for i := range scale {
		scale[i].Key = letters[i : i+1]
	}
	return scale
}
