package tasks

import (
	"cmp"
	"context"
	"slices"

	"facefold"
	"facefold/cmd/facefold/internal/chart"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/evaluate"
	"facefold/identify"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// AllMethods is the method that makes [Runner.Evaluate] measure each one.
const AllMethods score.Method = "all"

// Evaluate asks how well methods, or a saved model, do on ratings that they have not seen.
type Evaluate struct {
	Learning
	Protocol  evaluate.Protocol
	TestLists []table.Source
	// By gives subgroups or, for identification, people.
	By    facefold.Labels
	Model SavedModel
	// Plot is the file for a drawing of the results.
	Plot string
	// Identification is for [Runner.EvaluateIdentification] alone. Its repeats and seed are those above.
	Identification evaluate.IdentificationProtocol
}

func (t Evaluate) files() outputs.Plan {
	plan := t.plan(outputs.Evaluation, append(seq.Map(t.TestLists, pathOf), t.By.From, t.Model.Path)...)
	plan.Files = append(plan.Files, plotFile(t.Plot))
	return plan
}

func plotFile(path string) outputs.File {
	return outputs.File{Flag: "--plot", Path: path, Sort: outputs.Plot}
}

func (t Evaluate) hasMethod() bool { return cmp.Or(t.Learn.Settings.Method, score.Auto) != score.Auto }

// check also refuses what would do nothing.
func (t Evaluate) check() error {
	p, people := t.Protocol, t.Identification
	forPeople := given{
		"--rule":         people.Rules != nil,
		"--enrolled":     people.Enrolled != nil,
		"--strangers":    people.Strangers != 0,
		"--false-accept": people.FalseAccept != 0,
	}
	splits := given{
		"--folds": p.Folds != 0,
		"--rated": p.Rated != nil,
		"--test":  t.TestLists != nil,
		"--model": t.Model.isGiven(),
	}
	if err := cmp.Or(forPeople.refuse("goes with --identify"), splits.atMostOne(), t.NeedRatings()); err != nil {
		return err
	}
	switch {
	case p.Folds < 0 || p.Folds == 1 || p.Repeats < 0 || len(p.Rated) > 0 && slices.Min(p.Rated) < 2:
		return Misusef("--folds and --rated must be at least 2, and --repeats at least 1")
	case p.Repeats != 0 && p.Rated == nil:
		return Misusef("--repeats goes with --rated")
	case t.Learn.Settings.Method == AllMethods && t.Learn.Settings.Parameters.String() != "":
		return Misusef("parameters set by hand go with one --method, not with all")
	case t.Model.isGiven():
		forFits := given{"--method": t.hasMethod(), "--unseen": p.Unseen, "--describe": t.Learn.Describe != nil}
		return forFits.refuse("does not go with --model")
	}
	return nil
}

// Evaluate measures the scores.
func (r *Runner) Evaluate(ctx context.Context, t Evaluate) (report evaluate.Report, err error) {
	if err := t.check(); err != nil {
		return report, err
	}
	if t.Learn.Settings.Method == AllMethods {
		t.Learn.Settings.Method = score.Auto
		t.Protocol.Methods = score.Methods()
	}
	if err := t.Learn.Check(t.Options); err != nil {
		return report, Misuse{err}
	}
	err = r.carryOut(ctx, t.Common, t.files(), func(lib *library.Library) error {
		report, err = r.evaluate(ctx, t, lib)
		return err
	})
	return report, err
}

func (r *Runner) evaluate(ctx context.Context, t Evaluate, lib *library.Library) (_ evaluate.Report, err error) {
	request := facefold.EvaluateRequest{
		LearnRequest: t.Learn,
		Protocol:     t.Protocol,
		TestLists:    t.TestLists,
		Subgroups:    t.By,
	}
	request.Protocol.Progress = r.Listener.Progress("Evaluating", Things)
	if t.Model.isGiven() {
		if request.Model, err = t.Model.open(); err != nil {
			return evaluate.Report{}, err
		}
	}
	evaluation, err := facefold.Evaluate(ctx, lib, request)
	if err != nil {
		return evaluate.Report{}, err
	}
	r.sayKeptApart(evaluation.Report)
	err = r.save(t.Plot, func(staged string) error { return chart.SaveEvaluation(staged, evaluation.Report) })
	if err != nil {
		return evaluate.Report{}, err
	}
	return evaluation.Report, r.writeTable(t.Common, evaluation.Table())
}

func (r *Runner) sayKeptApart(report evaluate.Report) {
	if report.Duplicates > 0 {
		r.say("Copies of other items, kept on their side of every split: %d.", report.Duplicates)
	}
	if report.Withheld > 0 {
		const format = "Ratings kept from training, over all lists, for being copies or of a test item's group: %d."
		r.say(format, report.Withheld)
	}
	if report.Learned > 0 {
		r.say("Rated items that the model learned from, and which were left out: %d.", report.Learned)
	}
}

// EvaluateIdentification measures rules on photos of known people.
func (r *Runner) EvaluateIdentification(
	ctx context.Context, t Evaluate,
) (results facefold.IdentificationResults, err error) {
	protocol, err := t.identificationProtocol()
	if err != nil {
		return nil, err
	}
	protocol.Progress = r.Listener.Progress("Evaluating", Things)
	err = r.carryOut(ctx, t.Common, t.files(), func(lib *library.Library) error {
		request := facefold.IdentificationRequest{By: t.By, Protocol: protocol}
		if results, err = facefold.EvaluateIdentification(ctx, lib, request); err != nil {
			return err
		}
		return r.writeTable(t.Common, results.Table())
	})
	return results, err
}

// identificationProtocol fills in the defaults, and refuses what only an evaluation of scores would heed.
func (t Evaluate) identificationProtocol() (evaluate.IdentificationProtocol, error) {
	const defaultRepeats = 10
	forScores := given{
		"--ratings":   t.Learn.Ratings != nil || t.Learn.Tables != nil,
		"--method":    t.hasMethod(),
		"--folds":     t.Protocol.Folds != 0,
		"--rated":     t.Protocol.Rated != nil,
		"--test":      t.TestLists != nil,
		"--group":     t.Learn.Groups.From != "" || t.Learn.Groups.Table != nil,
		"--normalize": cmp.Or(t.Learn.Settings.Normalize, score.NormalizeAuto) != score.NormalizeAuto,
		"--plot":      t.Plot != "",
		"--model":     t.Model.isGiven(),
	}
	p := t.Identification
	p.Repeats = cmp.Or(t.Protocol.Repeats, defaultRepeats)
	p.Seed = t.Learn.Settings.Seed
	p.FalseAccept = cmp.Or(p.FalseAccept, identify.DefaultFalseAccept)
	if p.Rules == nil {
		p.Rules = []identify.Rule{identify.Auto}
	}
	if p.Enrolled == nil {
		p.Enrolled = []int{1}
	}
	return p, cmp.Or(
		forScores.refuse("does not go with --identify"),
		checkRules(p.Rules...),
		checkFalseAccept(p.FalseAccept),
		AsMisuse(p.Check()),
	)
}
