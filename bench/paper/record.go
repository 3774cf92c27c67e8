package main

import (
	"slices"

	"facefold/encoder"
	"facefold/evaluate"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score"
)

// foldsTable gives the official five folds, also without the test photos whose person may be among the training ones.
func foldsTable(base *dataSet) string {
	const lookalike, other = "lookalike", "other"
	protocol := base.officialFolds()
	hasLookalike := lookalikes(base.with(encoder.SigLIP2+","+encoder.SFace), protocol.Tests)
	protocol.By = slices.Repeat([]string{other}, len(base.ids))
	for _, item := range hasLookalike {
		protocol.By[item] = lookalike
	}
	share := percent(float64(len(hasLookalike)) / float64(len(base.ids)))
	text := header("`--encoder`", "PC", "MAE", "RMSE", "PC without the "+share+" that have a lookalike")
	for _, name := range encoderLists {
		d := base.with(name)
		results := d.evaluate(d.meansOf(seq.UpTo(len(d.ids))), score.Settings{}, protocol)
		cell := func(subgroup string, metric evaluate.Metric) string {
			at := slices.IndexFunc(results, func(r evaluate.Result) bool { return r.Subgroup == subgroup })
			return figure(results[at].Metrics[metric].Mean, 4)
		}
		text += line("`"+name+"`", cell("", evaluate.PC), cell("", evaluate.MAE), cell("", evaluate.RMSE),
			cell(other, evaluate.PC))
	}
	return text
}

// lookalikes lists the test photos whose face is as near to one outside their fold as one person's usually are.
func lookalikes(d *dataSet, folds [][]int) (items []int) {
	const samePerson = 0.6
	faces := d.views[slices.IndexFunc(d.views, func(v matrix.View) bool { return v.Name == encoder.FaceView })].X
	for _, test := range folds {
		isTested := seq.Set(test)
		training := seq.Where(faces.Rows, func(item int) bool { return !isTested[item] })
		cosines := linalg.MulT(faces.Gather(test), faces.Gather(training))
		for row, item := range test {
			if slices.Max(cosines.Row(row)) >= samePerson {
				items = append(items, item)
			}
		}
	}
	return items
}
