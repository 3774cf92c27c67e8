package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
)

// Select asks for some items by their scores and columns.
type Select struct {
	Common
	Request facefold.SelectRequest
	// CopyTo or LinkTo is the folder for their photos.
	CopyTo, LinkTo string
	// BalanceTable is the file for a comparison of the two sets.
	BalanceTable string
}

// needScores refuses a task that has neither scores nor a project to learn them from.
func (t Common) needScores(scored facefold.Scored) error {
	if scored.Scores == nil && len(t.projects()) == 0 {
		return t.missing("--scores FILE")
	}
	return nil
}

func (t Select) folder() string { return cmp.Or(t.CopyTo, t.LinkTo) }

func (t Select) check() error {
	folders := given{"--copy-to": t.CopyTo != "", "--link-to": t.LinkTo != ""}
	if err := cmp.Or(folders.atMostOne(), AsMisuse(t.Request.Check())); err != nil {
		return err
	}
	need := t.Request.NeedOfScores()
	if err := t.needScores(t.Request.Scored); err != nil && need != "" {
		return Misusef("%v: %s", err, need)
	}
	if t.BalanceTable != "" && (len(t.Request.Balance)+len(t.Request.Match) == 0 || t.Request.Each != "") {
		return Misusef("--balance-table goes with --balance or --match, and not with --each")
	}
	if t.folder() == "" {
		return given{"--add": t.Request.Add, "--replace": t.Request.Replace}.refuse("goes with --copy-to or --link-to")
	}
	return AsMisuse(facefold.CheckDestination(t.names(), t.folder()))
}

// Select lists the chosen items, and puts their photos in a folder if one is named.
func (r *Runner) Select(ctx context.Context, t Select) error {
	if err := t.check(); err != nil {
		return err
	}
	plan := t.plan(outputs.Selection, append(seq.Map(t.Request.By, pathOf), pathOf(t.Request.Scores))...)
	plan.Files = append(plan.Files, outputs.File{Flag: "--balance-table", Path: t.BalanceTable, Sort: outputs.Balance})
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error {
		selection, err := facefold.Select(ctx, lib, t.Request)
		if err != nil {
			return err
		}
		if err := r.deliver(ctx, t, selection); err != nil {
			return err
		}
		if t.BalanceTable != "" {
			if err := r.saveTable(t.Common, t.BalanceTable, seq.Once(selection.BalanceTable(), nil)); err != nil {
				return err
			}
		}
		r.sayBalance(selection.Balance)
		r.saySureness(selection.Sureness)
		return r.writeTable(t.Common, selection.Table())
	})
}

func (r *Runner) deliver(ctx context.Context, t Select, selection *facefold.Selection) error {
	if t.folder() == "" {
		return nil
	}
	deliver := selection.CopyTo
	if t.LinkTo != "" {
		deliver = selection.LinkTo
	}
	count, err := deliver(ctx, t.folder())
	if err != nil {
		return err
	}
	if count.TakenBack > 0 {
		r.say("Took back %s of earlier picks.", words.Count(count.TakenBack, "file"))
	}
	r.say("Put %s in %s; it had %d already.", words.Count(count.New, "file"), t.folder(), count.Present)
	if count.Renewed > 0 {
		r.say("Brought %s up to date.", words.Count(count.Renewed, "sidecar"))
	}
	return nil
}

func (r *Runner) sayBalance(balance []facefold.Comparison) {
	if balance == nil {
		return
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	gaps := strings.NewReplacer("NaN ±NaN", "-", " ±NaN", "", "NaN", "-")
	fmt.Fprint(aligned, "\ttop\tbottom\tdifference in SDs")
	for _, c := range balance {
		figures := fmt.Sprintf("%.4g ±%.2g\t%.4g ±%.2g\t%.2f", c.Top, c.TopSD, c.Bottom, c.BottomSD, c.SMD)
		fmt.Fprintf(aligned, "\n%s\t%s", c.Name, gaps.Replace(figures))
	}
	_ = aligned.Flush() // into memory
	r.Listener.Say(text.String())
}

func (r *Runner) saySureness(classes []facefold.Sureness) {
	for _, c := range classes {
		if c.Taken == 0 {
			r.Listener.Warn(fmt.Sprintf("No item is sure enough to be %q: label more, or ask for a lower share.", c.Class))
			continue
		}
		const format = "Took %s as %q. Expect %.1f%% of them to be right, and a recall of %.0f%%."
		r.say(format, words.Count(c.Taken, "item"), c.Class, 100*c.Precision, 100*c.Recall)
	}
}
