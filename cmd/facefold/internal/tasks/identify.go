package tasks

import (
	"cmp"
	"context"
	"slices"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/identify"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
)

// Identify asks whom some photos show.
type Identify struct {
	Common
	// Gallery is the path of the known people's file.
	Gallery  string
	Settings identify.Settings
}

// Identify names the items, a batch at a time.
func (r *Runner) Identify(ctx context.Context, t Identify) error {
	t.Settings.Rule = cmp.Or(t.Settings.Rule, identify.Auto)
	t.Settings.FalseAccept = cmp.Or(t.Settings.FalseAccept, identify.DefaultFalseAccept)
	if err := cmp.Or(checkRules(t.Settings.Rule), checkFalseAccept(t.Settings.FalseAccept)); err != nil {
		return err
	}
	plan := t.plan(outputs.Matches, t.Gallery)
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error { return r.identify(ctx, t, lib) })
}

func (r *Runner) identify(ctx context.Context, t Identify, lib *library.Library) error {
	gallery, err := facefold.OpenGallery(t.Gallery)
	if err != nil {
		return err
	}
	var named, compared int
	batches := facefold.Identify(ctx, lib, facefold.IdentifyRequest{Gallery: gallery, Settings: t.Settings})
	err = r.writeParts(t.Common, seq.Convert(batches, func(matches facefold.Matches) (table.Result, error) {
		named += len(seq.Filter(matches.Found, func(match identify.Match) bool { return match.Person != "" }))
		compared += len(matches.Items.Usable())
		return matches.Table(), nil
	}))
	if err != nil {
		return err
	}
	percent := 100 * t.Settings.FalseAccept
	r.say("Named %d of %s, at a false-accept rate of %g%%.", named, words.Count(compared, "item"), percent)
	return nil
}

func checkRules(rules ...identify.Rule) error {
	for _, rule := range rules {
		if !slices.Contains(identify.Rules(), rule) {
			return Misusef("unknown --rule %q: choose among %v", rule, identify.Rules())
		}
	}
	return nil
}

func checkFalseAccept(rate float64) error {
	if !(0 < rate && rate <= 1) {
		return Misusef("--false-accept is a share above 0 and at most 1: write 0.05 for 5%%")
	}
	return nil
}
