package main

import (
	"facefold/encoder"
	"facefold/evaluate"
	"facefold/score"
)

// refinementsTable measures each variation on the same draws as auto.
func refinementsTable(d *dataSet) string {
	pixels := *d
	pixels.views = embed(d.folder, encoder.Pixels).Views
	type variation struct {
		name     string
		settings score.Settings
		unseen   bool
	}
	variations := []variation{{name: "`auto`"}}
	for _, refinement := range []score.Refinement{score.ViewWeights, score.Leading, score.PlainGraph, score.LearnedGraph, score.Transform, score.Robust} {
		variations = append(variations, variation{name: "`--without " + string(refinement) + "`", settings: score.Settings{Without: []score.Refinement{refinement}}})
	}
	variations = append(variations,
		variation{name: "`--unseen`: no unrated photos", unseen: true},
		variation{name: "`--method graph`", settings: score.Settings{Method: score.GraphOnly}},
		variation{name: "`--extremes`", settings: score.Settings{Extremes: true}})
	text := header("", "PC, 50", "PC, 200", "MAE, 200", "top tenth", "bottom tenth", "pixels: PC, 50", "PC, 200")
	for _, v := range variations {
		protocol := evaluate.Protocol{Rated: []int{50, 200}, Repeats: 15, Unseen: v.unseen}
		strong, weak := d.draws(v.settings, protocol), pixels.draws(v.settings, protocol)
		of := func(result evaluate.Result, metric evaluate.Metric) string {
			return figure(result.Metrics[metric].Mean, 3)
		}
		text += line(v.name, of(strong[0], evaluate.PC), of(strong[1], evaluate.PC), of(strong[1], evaluate.MAE),
			of(strong[1], evaluate.TopMAE), of(strong[1], evaluate.BottomMAE), of(weak[0], evaluate.PC), of(weak[1], evaluate.PC))
	}
	return text
}
