package tasks

import (
	"context"
	"strings"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/table"
)

// Explain asks what goes with a high score, or what set the score of one Item.
type Explain struct {
	Learning
	Factors facefold.Factors
	Item    string
}

// Explain lists the factors that go with the scores, or the ratings that moved one.
func (r *Runner) Explain(ctx context.Context, t Explain) error {
	if err := t.check(); err != nil {
		return err
	}
	t.Factors.By.Missing = t.Learn.Layout.Missing
	plan := t.plan(outputs.Explanation, pathOf(t.Factors.By.Table))
	return r.learn(ctx, t.Learning, plan, func(data *facefold.Dataset) error {
		scores, err := data.Score(ctx)
		if err != nil {
			return err
		}
		r.saySummaries(ctx, data)
		result, err := r.explain(ctx, t, scores)
		if err != nil {
			return err
		}
		return r.writeTable(t.Common, result)
	})
}

func (t Explain) check() error {
	factors := given{"--words": t.Factors.Words != nil, "--by": t.Factors.By.Table != nil}
	if err := factors.refuse("does not go with --item"); err != nil && t.Item != "" {
		return err
	}
	return t.needRatingsOrWords()
}

func (r *Runner) explain(ctx context.Context, t Explain, scores *facefold.Scores) (table.Result, error) {
	const eachWay = 5
	if t.Item == "" {
		explanation, err := scores.Explain(ctx, t.Factors)
		return explanation.Table(), err
	}
	item, err := scores.Items.Find(t.Item)
	if err != nil {
		return table.Result{}, err
	}
	for c, column := range scores.Columns {
		reasons, err := scores.Reasons(ctx, c, item)
		if err != nil {
			return table.Result{}, err
		}
		if reasons != nil {
			r.Listener.Say(ofColumn(column.Summary.Name, len(scores.Columns), strings.Join(reasons, " ")))
		}
	}
	influences, err := scores.Influences(ctx, item, eachWay)
	return influences.Table(), err
}
