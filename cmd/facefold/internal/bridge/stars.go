package bridge

import (
	"context"
	"errors"

	"facefold"
	"facefold/cmd/facefold/internal/tasks"
)

// starsTask lets Python ask its user, whose terminal this process cannot reach.
type starsTask struct {
	tasks.Stars
	// Preview ends the task where it would ask. The reply then has the detail "preview", and no rows.
	Preview bool
}

func writeStars(ctx context.Context, o *outcome, t starsTask) (*message, error) {
	if t.Preview {
		o.runner.Confirm = func(_ context.Context, preview string) bool {
			o.details["preview"] = preview
			return false
		}
	}
	err := o.runner.Stars(ctx, t.Stars)
	if errors.Is(err, tasks.ErrDeclined) {
		o.keep(new(facefold.Starring).Table())
	} else if err != nil {
		return nil, err
	}
	return o.result()
}
