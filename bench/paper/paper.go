package main

import (
	"fmt"
	"strings"

	"facefold/encoder"
	"facefold/evaluate"
	"facefold/internal/seq"
	"facefold/score"
)

var subsets = []string{"all", "AF", "AM", "CF", "CM"}

// published holds the MAE, RMSE, PC and ε-error of Dornaika et al. (2020), for each subset.
var published = map[score.Method][]string{
	score.Nearest: {".0864 .1153 .6452 .2330", ".0923 .1206 .6309 .2610", ".0863 .1182 .5929 .2248", ".0825 .1080 .7071 .2133", ".0752 .0978 .6871 .2003"},
	score.Ridge:   {".0570 .0736 .8450 .1293", ".0580 .0742 .8541 .1362", ".0569 .0739 .8288 .1249", ".0624 .0778 .8398 .1395", ".0567 .0733 .8132 .1316"},
	score.SVR:     {".0539 .0693 .8641 .1167", ".0550 .0714 .8657 .1264", ".0538 .0701 .8468 .1136", ".0550 .0701 .8727 .1161", ".0505 .0650 .8553 .1064"},
	score.LGC:     {".1137 .1376 .5645 .3239", ".1202 .1427 .5852 .3554", ".1032 .1316 .5308 .2768", ".1226 .1424 .6264 .3553", ".0983 .1232 .5950 .2721"},
	score.FME:     {".0570 .0734 .8460 .1283", ".0564 .0707 .8609 .1309", ".0557 .0722 .8372 .1202", ".0554 .0701 .8707 .1172", ".0506 .0650 .8546 .1071"},
	score.NFME:    {".0535 .0691 .8660 .1151", ".0550 .0713 .8672 .1256", ".0540 .0704 .8480 .1150", ".0553 .0702 .8752 .1181", ".0525 .0663 .8567 .1173"},
}

// asPublished divides the errors by the top of the scale.
func asPublished(result evaluate.Result) string {
	m, top := result.Metrics, levels[len(levels)-1]
	values := []float64{m[evaluate.MAE].Mean / top, m[evaluate.RMSE].Mean / top, m[evaluate.PC].Mean, m[evaluate.EpsilonError].Mean}
	return strings.Join(seq.Map(values, func(value float64) string { return figure(value, 4) }), " ")
}

func methodsTable(d *dataSet) string {
	methods := []score.Method{score.Nearest, score.Ridge, score.SVR, score.LGC, score.FME, score.NFME, score.Auto}
	cells := map[score.Method][]string{}
	for _, name := range subsets {
		subset := d.subset(name)
		protocol := subset.officialFolds()
		protocol.Methods = methods
		for _, result := range subset.evaluate(subset.singleRatings(), score.Settings{}, protocol) {
			cells[result.Method] = append(cells[result.Method], asPublished(result))
		}
	}
	text := header(append([]string{"MAE, RMSE, PC, ε-error"}, subsets...)...)
	for _, method := range methods {
		if text += line(append([]string{"`" + string(method) + "`"}, cells[method]...)...); published[method] != nil {
			text += line(append([]string{"published"}, published[method]...)...)
		}
	}
	return text
}

func distributionsTable(d *dataSet) string {
	subset := d.subset("AF")
	protocol := subset.officialFolds()
	protocol.Methods = []score.Method{score.NFME, score.Auto}
	text := header("AF, from distributions", "MAE, RMSE, PC, ε-error") + line("NFME, published", ".0750 .0926 .8535 .1714")
	for _, result := range subset.evaluate(subset.distributions(), score.Settings{}, protocol) {
		text += line("`"+string(result.Method)+"`", asPublished(result))
	}
	return text
}

func curveTable(d *dataSet) string {
	text := header("ratings", "PC", "MAE", "interval coverage", "interval width")
	for _, result := range d.draws(score.Settings{}, evaluate.Protocol{Rated: []int{25, 50, 100, 200, 400}, Repeats: 100}) {
		m := result.Metrics
		text += line(fmt.Sprint(result.Rated), figure(m[evaluate.PC].Mean, 3)+" ± "+figure(m[evaluate.PC].SD, 3),
			figure(m[evaluate.MAE].Mean, 3), percent(m[evaluate.Coverage].Mean), figure(m[evaluate.Width].Mean, 2))
	}
	return text
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// refinementsTable measures each variation on the same draws as auto.
func refinementsTable(d *dataSet) string {
	pixels := d.with(encoder.Pixels)
	type variation struct {
		name     string
		settings score.Settings
		unseen   bool
	}
	variations := []variation{{name: "`auto`"}}
	for _, refinement := range []score.Refinement{score.WordPrior, score.Leading, score.PlainGraph, score.LearnedGraph} {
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
