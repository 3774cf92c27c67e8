package identify

import (
	"path"
	"slices"
	"strconv"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/table"
)

// pairCounts counts pairs of faces: all, those of one person, those in one group, and those that are both.
type pairCounts struct{ all, same, joined, both float64 }

// countPairs counts each pair once for each of its faces that is to be counted. A lone face joins nobody.
func countPairs[T comparable](truth []T, found []Member, counted func(person T) bool) (c pairCounts) {
	for i := range truth {
		for j := range truth {
			if i == j || !counted(truth[i]) {
				continue
			}
			same := truth[i] == truth[j]
			joined := found[i].Person >= 0 && found[i].Person == found[j].Person
			c.all++
			if same {
				c.same++
			}
			if joined {
				c.joined++
			}
			if same && joined {
				c.both++
			}
		}
	}
	return c
}

func (c pairCounts) precision() float64 { return c.both / c.joined }
func (c pairCounts) recall() float64    { return c.both / c.same }

func (c pairCounts) randIndex() float64 {
	byChance := c.same * c.joined / c.all
	return (c.both - byChance) / ((c.same+c.joined)/2 - byChance)
}

// randIndex is the adjusted Rand index.
func randIndex[T comparable](truth []T, found []Member) float64 {
	return countPairs(truth, found, func(T) bool { return true }).randIndex()
}

// checkConfidences fails if a face is sure of a group that has no other face of its person.
func checkConfidences(t *testing.T, people []string, found []Member) {
	const sure = 0.9
	grouped := seq.Where(len(found), func(row int) bool { return found[row].Person >= 0 })
	for _, row := range grouped {
		isOwn := func(other int) bool {
			return other != row && people[other] == people[row] && found[other].Person == found[row].Person
		}
		if !slices.ContainsFunc(grouped, isOwn) && found[row].Confidence >= sure {
			t.Errorf("%d faces: one of %s is among strangers, at %.3f", len(found), people[row], found[row].Confidence)
		}
	}
	unsure := seq.Filter(grouped, func(row int) bool { return found[row].Confidence < sure })
	t.Logf("%d faces: %d are in groups, %d of them at a confidence below %g", len(found), len(grouped), len(unsure), sure)
}

// groupLifetimes groups the faces of FG-NET up to an age. It logs the figures for the people
// on whom the constants were chosen and for the others, and returns those for all.
func groupLifetimes(t *testing.T, oldest int) (all pairCounts) {
	file := testkit.Shared(t, "data/fgnet-sface.npz")
	features := testkit.Must(table.ReadFeatures(t.Context(), file, table.FeatureOptions{}))
	people := seq.Map(features.IDs, path.Dir)
	inOrder := slices.Sorted(slices.Values(seq.Distinct(people)))
	rows := seq.Where(len(people), func(row int) bool {
		return testkit.Must(strconv.Atoi(path.Base(features.IDs[row])[:2])) <= oldest
	})
	found := testkit.Must(Group(t.Context(), Faces{Views: matrix.GatherViews(features.Views, rows)}, 0))
	checkConfidences(t, seq.At(people, rows), found)
	for part, name := range []string{"tuned on", "held out", "all"} {
		all = countPairs(seq.At(people, rows), found, func(person string) bool {
			return name == "all" || slices.Index(inOrder, person)%2 == part
		})
		const format = "%d faces, %s: precision %.2f, recall %.2f, adjusted Rand index %.3f"
		t.Logf(format, len(rows), name, all.precision(), all.recall(), all.randIndex())
	}
	return all
}

func TestGroupingAcrossALifetime(t *testing.T) {
	if groupLifetimes(t, 100).randIndex() < 0.78 {
		t.Error("the groups are too far from the people")
	}
	if babies := groupLifetimes(t, 2); !(babies.precision() >= 0.65 && babies.recall() >= 0.2) {
		t.Error("babies are mixed up, or too few are joined")
	}
}
