package bridge

import (
	"context"
	"errors"

	"facefold"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/table"
)

// asking lets Python ask its user, whose terminal this process cannot reach.
type asking struct {
	// Preview ends the task where it would ask. The reply then has the detail "preview", and no rows.
	Preview bool
}

type starsTask struct {
	tasks.Stars
	asking
}

type namesTask struct {
	tasks.Names
	asking
}

func writeStars(ctx context.Context, o *outcome, t starsTask) (*message, error) {
	return t.run(o, new(facefold.Starring).Table(), func() error { return o.runner.Stars(ctx, t.Stars) })
}

func writeNames(ctx context.Context, o *outcome, t namesTask) (*message, error) {
	return t.run(o, new(facefold.Naming).Table(), func() error { return o.runner.Names(ctx, t.Names) })
}

// run replies with the empty table if the task stops to ask.
func (a asking) run(o *outcome, empty table.Result, task func() error) (*message, error) {
	if a.Preview {
		o.runner.Confirm = func(_ context.Context, preview string) bool {
			o.details["preview"] = preview
			return false
		}
	}
	err := task()
	if errors.Is(err, tasks.ErrDeclined) {
		o.keep(empty)
	} else if err != nil {
		return nil, err
	}
	return o.result()
}
