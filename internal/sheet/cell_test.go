package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestShortcutsAgreeWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, cell := range rapid.SliceOfN(rapid.StringMatching(`-?[0-9]{0,9}[.e:/-]?[0-9]{0,9}[.:/]?`), 30, 30).Draw(t, "cells") {
			want, err := strconv.ParseFloat(cell, 64)
			if got, ok := plainNumber(cell); ok != (err == nil) || ok && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q: %v, %v; want %v, %v", cell, got, ok, want, err)
			}
		}
		line := rapid.StringOfN(rapid.RuneFrom([]rune(",,-+1¬\x00")), 0, 40, -1).Draw(t, "line")
		if got := appendBare(nil, line, ','); !slices.Equal(got, strings.Split(line, ",")) {
			t.Fatalf("%q: %q", line, got)
		}
	})
}
