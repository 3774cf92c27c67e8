package identify

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// Member places one face.
type Member struct {
	// Person counts from 0, the person with the most faces first. It is −1 for a face that joins nobody.
	Person int
	// Confidence is the chance that the face shows the same person as the others of its group, or NaN.
	Confidence float64
}

// Group sorts faces by person, with no names. photos numbers the photo of each row: two faces of one photo are two people.
//
// It joins what is surely one person, learns from that how faces vary, and groups them again in that metric, twice.
func Group(ctx context.Context, views []matrix.View, photos []int, seed uint64) ([]Member, error) {
	const firstCut, rounds = 0.5, 2
	const falseJoins, fewestPeople = 0.07, 30 // a stranger's chance to pass the cut with anybody, among at least so many
	l := layoutOf(views)
	x, err := l.join(views)
	if err != nil || x.Rows == 0 {
		return nil, err
	}
	law := newStrangerLaw(0, strangerScale)
	if !l.Recogniser {
		x = centred(x, columnMeans(x))
		law.Sigma = max(law.Sigma, cosineSpread(unitRows(x), seed))
	}
	cutAmong := func(people int) float64 { return math.Tanh(law.Quantile(1 - falseJoins/float64(people+fewestPeople))) }
	z := unitRows(x)
	owners, err := link(ctx, z, photos, max(firstCut, cutAmong(x.Rows/4)), seed)
	for round := 0; round < rounds && err == nil; round++ {
		s, _ := newSample(x, l, owners)
		var m metric
		if m, err = learnRecogniserMetric(s); err == nil {
			z = m.project(x)
			owners, err = link(ctx, z, photos, cutAmong(len(s.members)), seed)
		}
	}
	if err != nil {
		return nil, err
	}
	return members(ctx, z, photos, owners, law)
}

// cosineSpread estimates the scale of strangers' cosines from random pairs, by the lower half, which holds few of one person.
func cosineSpread(z matrix.F32, seed uint64) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	cosines := seq.Tabulate(2000, func(int) float64 { return float64(linalg.Dot(z.Row(random.IntN(z.Rows)), z.Row(random.IntN(z.Rows)))) })
	slices.Sort(cosines)
	return stat.Quantile(0.5, stat.Empirical, cosines, nil) - stat.Quantile(0.16, stat.Empirical, cosines, nil)
}

// members keeps a face in its group, or puts a lone one in the nearest, if it more likely belongs there than not.
func members(ctx context.Context, z matrix.F32, photos, owners []int, law strangerLaw) ([]Member, error) {
	_, everyone := seq.Group(owners)
	groups := seq.Filter(everyone, func(rows []int) bool { return len(rows) > 1 })
	alone := slices.Concat(seq.Filter(everyone, func(rows []int) bool { return len(rows) == 1 })...)
	all, means := slices.Repeat([]Member{{-1, math.NaN()}}, z.Rows), personMeans(z, groups)
	if len(groups) == 0 {
		return all, nil
	}
	priorOdds := min(max(float64(z.Rows-len(alone))/float64(len(alone)+1), 1), 20)
	odds := func(row int, mean []float32) float64 {
		score := fisher(float64(linalg.Dot(z.Row(row), mean) * linkWeight(mean)))
		return priorOdds * math.Exp(law.logOdds(score, len(everyone)))
	}
	kept, taken := make([][]int, len(groups)), map[[2]int]bool{}
	offer := func(g, row int, odds, rivals float64) {
		if place := [2]int{g, photos[row]}; odds >= 1+rivals && !taken[place] {
			kept[g], taken[place], all[row].Confidence = append(kept[g], row), true, odds/(1+rivals+odds)
		}
	}
	for g, rows := range groups {
		for _, row := range rows {
			n, others := float32(len(rows)), slices.Clone(means.Row(g))
			linalg.Axpy(-1/n, z.Row(row), others)
			linalg.Scale(n/(n-1), others)
			offer(g, row, odds(row, others), 0)
		}
	}
	if len(alone) > 0 {
		lists, err := neighbors.Query(ctx, unitRows(means), z.Gather(alone), min(3, len(groups)))
		if err != nil {
			return nil, err
		}
		for i, row := range alone {
			nearest, _ := lists.Row(i)
			each := seq.Map(nearest, func(g int32) float64 { return odds(row, means.Row(int(g))) })
			best := floats.MaxIdx(each)
			offer(int(nearest[best]), row, each[best], floats.Sum(each)-each[best])
		}
	}
	slices.SortStableFunc(kept, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	for person, rows := range seq.Filter(kept, func(rows []int) bool { return len(rows) > 1 }) {
		for _, row := range rows {
			all[row].Person = person
		}
	}
	for row := range all {
		if all[row].Person < 0 {
			all[row].Confidence = math.NaN()
		}
	}
	return all, nil
}
