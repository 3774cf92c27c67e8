package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"facefold"
	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/internal/simulation"
	"facefold/ratings"
)

// simulationSeed is not one that any constant was chosen on.
const simulationSeed = 2028

// fewestDraws are made in every cell.
const fewestDraws = 16

func simulate(cells []simulation.Cell, mostDraws int) []simulation.Result {
	return seq.Map(cells, func(c simulation.Cell) simulation.Result {
		r := must.Get(c.Settle(context.Background(), fewestDraws, mostDraws, simulationSeed))
		log.Printf(
			"%s: off by %+.3f ± %.3f, coverage %.3f ± %.3f, stated in %d of %d",
			c,
			r.Gap(),
			r.StandardError(simulation.Outcome.Gap),
			r.Coverage(),
			r.StandardError(simulation.Outcome.Covered),
			len(r.Promised().Outcomes),
			len(r.Outcomes),
		)
		return r
	})
}

// generatedCells lists those that give groups, or those that do not.
func generatedCells(answers int, givesGroups bool) []simulation.Cell {
	return seq.Filter(simulation.Cross(simulation.Generated(), answers), func(c simulation.Cell) bool {
		return (c.Design == simulation.NamedPeople) == givesGroups
	})
}

func generatedTable(*dataSet) string {
	few, many := generatedCells(100, false), generatedCells(300, false)
	return simulationTable(slices.Concat(simulate(few, 1024), simulate(many, 128)))
}

func groupsTable(*dataSet) string { return simulationTable(simulate(generatedCells(100, true), 128)) }

// photosTable finds the other data sets beside SCUT-FBP5500's folder.
func photosTable(d *dataSet) string {
	const most, few = 720, 250
	faces := simulation.World{Views: d.views, Words: d.words, Values: d.means}
	sources := []simulation.Source{simulation.Real("a few of SCUT-FBP5500", faces, few)}
	faces.InGroup = seq.Map(d.ids, func(id string) bool { return strings.HasPrefix(id, "AF") })
	sources = append(sources, simulation.Real("SCUT-FBP5500", faces, most))
	for _, set := range [][2]string{{"oasis", "beauty"}, {"biq2021", "rating"}} {
		folder := filepath.Join(d.folder, "..", set[0])
		data := must.Get(facefold.Open(context.Background(), facefold.Request{
			Inputs:  []string{filepath.Join(folder, "photos")},
			Ratings: []string{filepath.Join(folder, "ratings.csv")},
			Layout:  ratings.Layout{Values: set[1:]},
		}))
		sources = append(sources, simulation.Real(strings.ToUpper(set[0]), must.Get(simulation.WorldOf(data)), most))
	}
	return simulationTable(simulate(simulation.Cross(sources, 100), 128))
}

func simulationTable(results []simulation.Result) string {
	designs := seq.Filter(simulation.Designs(), func(d simulation.Design) bool {
		return slices.ContainsFunc(results, func(r simulation.Result) bool { return r.Design == d })
	})
	text := header(append([]string{""}, seq.Map(designs, func(d simulation.Design) string { return string(d) })...)...)
	for _, kind := range simulation.Kinds() {
		cells := seq.Map(designs, func(d simulation.Design) string {
			return ranges(
				seq.Filter(results, func(r simulation.Result) bool { return r.Kind.Name == kind.Name && r.Design == d }),
			)
		})
		text += line(append([]string{kind.Name}, cells...)...)
	}
	return text + "\n" + verdicts(results) + "\n"
}

// ranges gives the extremes of the gap and the coverage over some cells.
func ranges(all []simulation.Result) string {
	stated := seq.Filter(all, simulation.Result.StatesFigures)
	switch {
	case len(all) == 0:
		return ""
	case len(stated) == 0:
		return "a reason"
	}
	signed := func(value float64) string {
		return strings.NewReplacer("-0.00", "0", "+0.00", "0", "-0.", "−.", "+0.", "+.").Replace(fmt.Sprintf("%+.2f", value))
	}
	gaps, coverages := seq.Map(stated, simulation.Result.Gap), seq.Map(stated, simulation.Result.Coverage)
	span := func(low, high, between string) string {
		return strings.Join(slices.Compact([]string{low, high}), between)
	}
	whole := func(share float64) string { return fmt.Sprintf("%.0f", 100*share) }
	text := span(signed(slices.Min(gaps)), signed(slices.Max(gaps)), " to ")
	if !math.IsNaN(coverages[0]) {
		text += "; " + span(whole(slices.Min(coverages)), whole(slices.Max(coverages)), "–") + "%"
	}
	if len(stated) < len(all) {
		text += ", or a reason"
	}
	return text
}

// verdicts counts the cells that keep to the bounds, and gives the figures that are pooled over all.
func verdicts(results []simulation.Result) string {
	type outcome = simulation.Outcome
	stated := seq.Filter(results, simulation.Result.StatesFigures)
	near := seq.Filter(stated, func(r simulation.Result) bool { return math.Abs(r.Gap()) <= r.MostGap() })
	scored := seq.Filter(stated, func(r simulation.Result) bool { return !r.Kind.Classes })
	covering := seq.Filter(scored, func(r simulation.Result) bool {
		return r.Coverage() >= simulation.LeastCoverage && r.Coverage() <= simulation.MostCoverage
	})
	text := fmt.Sprintf(
		"Of the %d cells that state a figure, %d keep to its bound. The intervals keep to theirs in %d of %d. ",
		len(stated),
		len(near),
		len(covering),
		len(scored),
	)

	// The cells that got more draws must not count for more.
	results = seq.Map(results, func(r simulation.Result) simulation.Result {
		return simulation.Result{Cell: r.Cell, Outcomes: r.Outcomes[:fewestDraws]}
	})
	fair := simulation.Merged(seq.Filter(results, func(r simulation.Result) bool { return !r.Design.MayDecline() }))
	text += fmt.Sprintf(
		"A fair design is called unlike the rest in %s of the draws. ",
		percent(fair.Share(func(o outcome) bool { return o.Declined })),
	)
	if noise := simulation.Merged(seq.Filter(results, simulation.Result.IsNoise)); noise.Outcomes != nil {
		text += fmt.Sprintf("Noise is called useful in %s. ", percent(noise.Share(func(o outcome) bool { return o.Useful })))
	}
	good := simulation.Merged(seq.Filter(results, func(r simulation.Result) bool { return !r.Kind.Classes }))
	good = good.Where(func(o outcome) bool { return o.Real > simulation.Good })
	return text + fmt.Sprintf(
		"Scores whose real correlation is above .6 are called useless in %s, and too early to tell in %s. "+
			"The interval of `explain` holds in %s.",
		percent(good.Share(func(o outcome) bool { return o.Useless })),
		percent(good.Share(func(o outcome) bool { return !o.Useful && !o.Useless })),
		percent(simulation.Merged(results).Share(func(o outcome) bool { return o.FactorHeld })),
	)
}
