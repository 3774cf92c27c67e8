package duplicates

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
)

// Standing is what is known of a row apart from its pixels.
type Standing struct {
	// Picked and Rejected are a person's decisions.
	Picked, Rejected bool
	// Rating is how far a person's rating lies above their usual one, or NaN.
	Rating float64
	// Score may be NaN.
	Score float64
	// IsRaw is set for a camera's raw file, which holds more than the preview that is compared.
	IsRaw bool
	// Worth has any numbers that decide among equal copies, in turn, before their scores do. Name decides last.
	Worth []int64
	Name  string
}

// appendTo adds bytes that differ whenever two standings do.
func (s Standing) appendTo(data []byte) []byte {
	for _, flag := range []bool{s.Picked, s.Rejected, s.IsRaw} {
		data = strconv.AppendBool(data, flag)
	}
	data = binary.AppendUvarint(data, math.Float64bits(s.Rating))
	data = binary.AppendUvarint(data, math.Float64bits(s.Score))
	data = binary.AppendUvarint(data, uint64(len(s.Worth)))
	for _, worth := range s.Worth {
		data = binary.AppendVarint(data, worth)
	}
	data = binary.AppendUvarint(data, uint64(len(s.Name)))
	return append(data, s.Name...)
}

func (s Standing) isRated() bool { return !math.IsNaN(s.Rating) }

// decision is highest for a pick.
func (s Standing) decision() int {
	switch {
	case s.Picked:
		return 1
	case s.Rejected:
		return -1
	}
	return 0
}

// opinion puts an unrated row just below one with the usual rating.
func (s Standing) opinion() float64 {
	if s.isRated() {
		return s.Rating
	}
	return -1e-9
}

// byPerson is positive if a person has put a above b.
func byPerson(a, b Standing) int {
	return cmp.Or(a.decision()-b.decision(), cmp.Compare(a.opinion(), b.opinion()))
}

// amongEquals is positive if a is the one to keep of two files with equal pictures.
// Any rating counts here, since it would be lost with its file. A copy's name is usually the longer one.
func amongEquals(a, b Standing) int {
	return cmp.Or(
		a.decision()-b.decision(),
		cmp.Compare(a.Rating, b.Rating),
		slices.Compare(a.Worth, b.Worth),
		cmp.Compare(a.Score, b.Score),
		len(b.Name)-len(a.Name),
		cmp.Compare(b.Name, a.Name),
	)
}

// personsReason says why a person's choice among some rows fell on one. It is empty if they made none.
func personsReason(chosen Standing, others []Standing) string {
	if chosen.Picked {
		return "picked by a person"
	}
	for _, other := range others {
		switch {
		case other.Rejected || byPerson(chosen, other) == 0:
		case chosen.isRated() && other.isRated():
			return "rated higher by a person"
		case chosen.isRated():
			return "rated by a person"
		}
	}
	return ""
}
