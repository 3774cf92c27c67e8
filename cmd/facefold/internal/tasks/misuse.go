package tasks

import (
	"fmt"
	"maps"
	"slices"

	"facefold/internal/seq"
)

// Misuse is a mistake in what was asked, as opposed to a failure of the work.
type Misuse struct{ error }

func (m Misuse) Unwrap() error { return m.error }

// Misusef returns a [Misuse].
func Misusef(format string, args ...any) error { return Misuse{fmt.Errorf(format, args...)} }

// AsMisuse leaves nil as it is.
func AsMisuse(err error) error {
	if err != nil {
		return Misuse{err}
	}
	return nil
}

// given says of some flags whether the user gave each.
type given map[string]bool

func (g given) flags() []string {
	return seq.Filter(slices.Sorted(maps.Keys(g)), func(flag string) bool { return g[flag] })
}

// atMostOne refuses any two of the flags together.
func (g given) atMostOne() error {
	if flags := g.flags(); len(flags) > 1 {
		return Misusef("%s does not go with %s", flags[0], flags[1])
	}
	return nil
}

// refuse turns down any of the flags, for a reason such as "goes with --identify".
func (g given) refuse(reason string) error {
	if flags := g.flags(); len(flags) > 0 {
		return Misusef("%s %s", flags[0], reason)
	}
	return nil
}
