package facefold

import (
	"fmt"
	"math"
	"strings"
	"time"

	"facefold/encoder"
	"facefold/internal/words"
)

// Advice names the encoders that would pay, the cheapest first, or is empty.
// The ratings must be enough to show that the features tell something.
func (s Summary) Advice() string {
	const fewest = 30
	hasRoom := s.Accuracy != nil && s.Accuracy.Useful && !s.Accuracy.Unlike && s.Accuracy.PC <= 0.97
	if s.Encoder == nil || !hasRoom || s.Rated < fewest {
		return ""
	}
	return strings.TrimSpace(s.recogniserAdvice() + " " + s.largeAdvice())
}

func (s Summary) recogniserAdvice() string {
	if !s.Portraits || s.Encoder.Encoder != encoder.SigLIP2 || s.Encoder.Crop != encoder.CropNone {
		return ""
	}
	return fmt.Sprintf("Most of these are portraits. Settings.Encoder %s,%s adds a face recogniser's view, "+
		"which helps more the more ratings there are. Here it would take %s, after a download of 11 MB.",
		encoder.SigLIP2, encoder.SFace, minutes(encoder.RecogniserTime(s.Items)))
}

// largeAdvice is given where the wait is short beside rating as many again.
func (s Summary) largeAdvice() string {
	const secondsPerRating, patience = 4, 20
	rest, isBase := strings.CutPrefix(s.Encoder.Encoder, encoder.SigLIP2)
	if !isBase || rest != "" && rest != ","+encoder.SFace || 2*s.Rated > s.Items {
		return ""
	}
	least, most := encoder.LargeTime(s.Items)
	if least.Seconds() > patience*secondsPerRating*float64(s.Rated) {
		return ""
	}
	return fmt.Sprintf("Settings.Encoder %s often helps as much as doubling the ratings. "+
		"Here it would take %s, after a download of 1.3 GB.", encoder.SigLIP2Large+rest, minutes(least, most))
}

func minutes(least, most time.Duration) string {
	if most < time.Minute {
		return "under a minute"
	}
	return fmt.Sprintf("about %.0f to %s", math.Ceil(least.Minutes()), words.Count(int(most.Minutes())+2, "minute"))
}
