package bridge

import (
	"bytes"
	"context"
	"os"

	"facefold/cmd/facefold/internal/tasks"
)

// taskOperations has an operation for each of Python's functions.
func (s *server) taskOperations() map[string]operation {
	return map[string]operation{
		"task score":          tableTask(s, (*tasks.Runner).Score),
		"task predict":        tableTask(s, (*tasks.Runner).Predict),
		"task suggest":        tableTask(s, (*tasks.Runner).Suggest),
		"task audit":          tableTask(s, (*tasks.Runner).Audit),
		"task raters":         tableTask(s, (*tasks.Runner).Raters),
		"task explain":        tableTask(s, (*tasks.Runner).Explain),
		"task select":         tableTask(s, (*tasks.Runner).Select),
		"task duplicates":     tableTask(s, (*tasks.Runner).Duplicates),
		"task stars":          task(s, writeStars),
		"task names":          task(s, writeNames),
		"task people":         tableTask(s, (*tasks.Runner).People),
		"task enroll":         tableTask(s, (*tasks.Runner).Enroll),
		"task identify":       tableTask(s, (*tasks.Runner).Identify),
		"task evaluate":       tableTask(s, withoutValue((*tasks.Runner).Evaluate)),
		"task identification": tableTask(s, withoutValue((*tasks.Runner).EvaluateIdentification)),
		"task report":         task(s, report),
		"task entropy":        task(s, measureEntropy),
		"task divergence":     tableTask(s, (*tasks.Runner).CompareGroups),
		"task embed":          task(s, embedInputs),
	}
}

// task makes an operation that works in Python's folder, so that paths and messages are as the user gave them.
func task[Task any](s *server, run func(context.Context, *outcome, Task) (*message, error)) operation {
	return withBody(func(ctx context.Context, t Task, request *message) (*message, error) {
		if err := os.Chdir(string(request.array("folder").data)); err != nil {
			return nil, err
		}
		defer func() { _ = os.Chdir(os.TempDir()) }() // Windows cannot remove a folder that a process is in
		o := newOutcome(s)
		defer o.runner.Close()
		return run(ctx, o, t)
	})
}

// tableTask is [task] for one whose result is its table.
func tableTask[Task any](s *server, run func(*tasks.Runner, context.Context, Task) error) operation {
	return task(s, func(ctx context.Context, o *outcome, t Task) (*message, error) {
		if err := run(o.runner, ctx, t); err != nil {
			return nil, err
		}
		return o.result()
	})
}

// withoutValue drops what a task returns beside its table, which holds the same.
func withoutValue[Task, Value any](
	run func(*tasks.Runner, context.Context, Task) (Value, error),
) func(*tasks.Runner, context.Context, Task) error {
	return func(r *tasks.Runner, ctx context.Context, t Task) error {
		_, err := run(r, ctx, t)
		return err
	}
}

func report(ctx context.Context, o *outcome, t tasks.Score) (*message, error) {
	var page bytes.Buffer
	t.Page = &page
	if err := o.runner.Score(ctx, t); err != nil {
		return nil, err
	}
	return o.result(bytesArray("page", page.Bytes()))
}

func measureEntropy(ctx context.Context, o *outcome, t tasks.Entropy) (*message, error) {
	estimate, err := o.runner.Entropy(ctx, t)
	if err != nil {
		return nil, err
	}
	o.details["entropy"] = estimate
	return o.result()
}

// embedInputs copies the features, which the library only lends.
func embedInputs(ctx context.Context, o *outcome, t tasks.Embed) (*message, error) {
	items, err := o.runner.Embed(ctx, t)
	if err != nil {
		return nil, err
	}
	return collectionResult(items)
}
