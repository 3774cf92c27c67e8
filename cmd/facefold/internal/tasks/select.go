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

// Select asks for the best or the worst items.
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
		return Misusef("--scores FILE is missing")
	}
	return nil
}

func (t Select) folder() string { return cmp.Or(t.CopyTo, t.LinkTo) }

func (t Select) check() error {
	folders := given{"--copy-to": t.CopyTo != "", "--link-to": t.LinkTo != ""}
	if err := cmp.Or(folders.atMostOne(), t.needScores(t.Request.Scored), AsMisuse(t.Request.Check())); err != nil {
		return err
	}
	if t.BalanceTable != "" && t.Request.By.Table == nil {
		return Misusef("--balance-table goes with --by")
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
	plan := t.plan(outputs.Selection, pathOf(t.Request.Scores), pathOf(t.Request.By.Table))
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
