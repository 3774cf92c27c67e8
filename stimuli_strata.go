package facefold

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/library"
)

// stratum is the picks that have the same values in the balanced columns, and how many of them each end gets.
type stratum struct {
	name   string
	picks  []Pick
	counts [2]int
}

// balancing is some picks, the best first, and the classes that they count for.
type balancing struct {
	picks     []Pick
	names     []string // of the classes, in the order of their best picks
	members   [][]int  // of each class
	classesOf [][]int  // of each pick
}

func newBalancing(picks []Pick, columns []library.Column) balancing {
	b := balancing{picks: picks, classesOf: make([][]int, len(picks))}
	classNamed := map[string]int{}
	for at, pick := range picks {
		for _, name := range classesOf(pick, columns) {
			class, isKnown := classNamed[name]
			if !isKnown {
				class = len(b.names)
				classNamed[name] = class
				b.names, b.members = append(b.names, name), append(b.members, nil)
			}
			b.members[class] = append(b.members[class], at)
			b.classesOf[at] = append(b.classesOf[at], class)
		}
		slices.Sort(b.classesOf[at])
	}
	return b
}

// classesOf names each combination of a pick's values, as in "person=Ann, sex=F".
func classesOf(pick Pick, columns []library.Column) []string {
	classes := []string{""}
	for _, column := range columns {
		var longer []string
		for _, start := range classes {
			for _, value := range column.Texts(pick.row) {
				longer = append(longer, strings.TrimPrefix(start+", "+column.Name+"="+value, ", "))
			}
		}
		classes = longer
	}
	return classes
}

// strata divides the picks so that trading any for another of its stratum leaves the balance as it is.
func (s *selector) strata(ctx context.Context, picks []Pick, columns []library.Column) ([]stratum, error) {
	b := newBalancing(picks, columns)
	hasSeveral := slices.ContainsFunc(b.classesOf, func(classes []int) bool { return len(classes) > 1 })
	if hasSeveral {
		return s.overlappingStrata(ctx, b)
	}
	if most := max(s.Top, s.Bottom); len(b.names) > most {
		const format = "SelectRequest.Balance gives %d classes, too many for sets of %d: " +
			"for a measure such as age, use SelectRequest.Match"
		return nil, fmt.Errorf(format, len(b.names), most)
	}
	var strata []stratum
	for class, name := range b.names {
		// A remainder goes to the first classes.
		share := func(count int) int { return (count + len(b.names) - 1 - class) / len(b.names) }
		counts := [2]int{share(s.Top), share(s.Bottom)}
		strata = append(strata, stratum{name: name, picks: seq.At(picks, b.members[class]), counts: counts})
	}
	return strata, nil
}

// overlappingStrata is for picks that count for several classes, as a group photo does for everyone in it.
// It has a stratum for each combination of classes that taking turns arrives at.
func (s *selector) overlappingStrata(ctx context.Context, b balancing) ([]stratum, error) {
	combinations, members := seq.Group(seq.Map(b.classesOf, func(classes []int) string { return fmt.Sprint(classes) }))
	strata := seq.Map(members, func(places []int) stratum {
		name := strings.Join(seq.At(b.names, b.classesOf[places[0]]), " and ")
		return stratum{name: name, picks: seq.At(b.picks, places)}
	})
	isTaken := make([]bool, len(b.picks))
	for end, count := range []int{s.Top, s.Bottom} {
		queues, err := s.queues(ctx, b, end)
		if err != nil {
			return nil, err
		}
		taken, err := b.takeTurns(queues, count, isTaken)
		if err != nil {
			return nil, err
		}
		for _, at := range taken {
			strata[combinations[at]].counts[end]++
		}
	}
	return seq.Filter(strata, func(one stratum) bool { return one.counts != [2]int{} }), nil
}

// queues lists, for each class, the places of the picks that can be taken from one end, the most extreme first.
func (s *selector) queues(ctx context.Context, b balancing, end int) (queues [][]int, err error) {
	placeOf := seq.Places(rowsOf(b.picks))
	for _, members := range b.members {
		own := seq.At(b.picks, members)
		if end == 0 {
			own, err = s.best(ctx, own, s.Top)
		} else if s.Bottom > 0 {
			own, err = s.first(ctx, reversed(own), s.Top+s.Bottom) // the top may have taken some
		}
		if err != nil {
			return nil, err
		}
		queues = append(queues, seq.Map(own, func(p Pick) int { return placeOf[p.row] }))
	}
	return queues, nil
}

// takeTurns lets the class that has the fewest so far take its next pick, until there are enough.
func (b balancing) takeTurns(queues [][]int, count int, isTaken []bool) (taken []int, err error) {
	shown := make([]int, len(queues))
	for len(taken) < count {
		class := slices.Index(shown, slices.Min(shown))
		next := slices.IndexFunc(queues[class], func(at int) bool { return !isTaken[at] })
		if next < 0 {
			const format = "a set needs more items with %s than the %d that there are for it: ask for fewer"
			return nil, fmt.Errorf(format, b.names[class], shown[class])
		}
		at := queues[class][next]
		queues[class] = queues[class][next+1:]
		isTaken[at] = true
		taken = append(taken, at)
		for _, counted := range b.classesOf[at] {
			shown[counted]++
		}
	}
	return taken, nil
}
