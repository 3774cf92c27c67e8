package workspace

import (
	"context"
	"sync"
)

// job is a result that takes long, so that the last one shows while the next is made.
type job[Result any] struct {
	mutex   sync.Mutex
	version string // of the inputs of the latest run
	outcome[Result]
}

// outcome is where a job stands. Its result is zero until a run has succeeded.
type outcome[Result any] struct {
	result    Result
	err       error
	isRunning bool
}

// want starts a run unless one is under way, or the last had inputs of this version. The version is not empty.
func (j *job[Result]) want(e *edition, version string, run func(context.Context) (Result, error)) outcome[Result] {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.isRunning || j.version == version {
		return j.outcome
	}
	j.isRunning, j.version = true, version
	e.users.Go(func() {
		result, err := run(e.ctx)
		j.mutex.Lock()
		defer j.mutex.Unlock()
		j.isRunning, j.err = false, err
		if err == nil {
			j.result = result
		} else {
			e.progress.clear()
		}
		e.jobsDone.Add(1)
	})
	return j.outcome
}
