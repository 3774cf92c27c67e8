package bridge

import (
	"context"

	"facefold/internal/condition"
)

// comparedColumns lists the columns that some conditions are about, so that Python can add those of a frame.
// It leaves a faulty condition for the task to report.
func comparedColumns(_ context.Context, conditions []string, _ *message) (*message, error) {
	columns := []string{}
	for _, text := range conditions {
		if c, err := condition.Parse(text); err == nil {
			columns = append(columns, c.Column)
		}
	}
	return result(columns)
}
