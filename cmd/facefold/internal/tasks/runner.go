package tasks

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"sync"

	"facefold"
	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/encoder"
	"facefold/library"
	"facefold/table"
)

// Unit is what a piece of work counts.
type Unit int

// The units.
const (
	Things Unit = iota
	Bytes
)

// Listener hears how a task goes. Any goroutine may call it.
type Listener interface {
	Say(line string)
	// Warn is Say for a line that must be seen.
	Warn(line string)
	// Progress returns a function that hears how far one piece of work has come.
	Progress(title string, unit Unit) func(done, total int64)
}

// Parts is a table that arrives a part at a time.
type Parts = iter.Seq2[table.Result, error]

// Runner carries out tasks. What they return may be used until [Runner.Close].
type Runner struct {
	Listener Listener
	// Print, unless nil, takes the task's table if no file is named for it.
	Print func(table.Writer, Parts) error
	// Keep, unless nil, gets each part of the task's table, wherever that goes.
	Keep func(table.Result)
	// Confirm, unless nil, shows a person which sidecars would be written, and tells whether they agree.
	Confirm func(ctx context.Context, preview string) bool
	// Fitted is set by a task that has learned from ratings.
	Fitted *facefold.Summary

	libraries []*library.Library
	// checked lists the files that the task under way may write.
	checked outputs.Plan
}

// Open returns a library that reports to the listener, and stays open until [Runner.Close].
func (r *Runner) Open(ctx context.Context, inputs []library.Input, options library.Options) (*library.Library, error) {
	options.Notify = r.SayNotice
	options.Report = r.report()
	lib, err := library.New(ctx, inputs, options)
	if err == nil {
		r.libraries = append(r.libraries, lib)
	}
	return lib, err
}

// Close closes the libraries that were opened.
func (r *Runner) Close() {
	for _, lib := range r.libraries {
		lib.Close()
	}
	r.libraries = nil
}

func (r *Runner) say(format string, args ...any) { r.Listener.Say(fmt.Sprintf(format, args...)) }

func (r *Runner) warnIf(grave bool, line string) {
	if grave {
		r.Listener.Warn(line)
	} else {
		r.Listener.Say(line)
	}
}

// SayNotice gives a notice, and the first few of its details under it.
func (r *Runner) SayNotice(notice library.Notice) {
	const shown = 5
	lines := append([]string{flagnames.In(notice.Text)}, notice.Details[:min(shown, len(notice.Details))]...)
	if len(notice.Details) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(notice.Details)-shown))
	}
	r.warnIf(len(notice.Details) > 0 && !notice.Intended, strings.Join(lines, "\n  "))
}

func (r *Runner) report() encoder.Options {
	var downloads sync.Map
	return encoder.Options{
		Progress: r.Listener.Progress("Embedding photos", Things),
		Looking:  r.Listener.Progress("Looking at photos", Things),
		Warn:     func(message string) { r.Listener.Warn(flagnames.In(message)) },
		Download: func(name string, done, total int64) {
			show, _ := downloads.LoadOrStore(name, r.Listener.Progress("Downloading "+name, Bytes))
			show.(func(done, total int64))(done, total)
		},
	}
}
