package sidecar

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"facefold/internal/parallel"
	"facefold/internal/seq"
)

// Job names the kind of work that makes some edits, in lower-case letters. Each job's runs are undone apart.
type Job string

// Apply carries out the edits of one run. It returns for each why it could not be made, or nil.
// An edit fails if its sidecar has changed since it was planned.
//
// Each folder's record is on disk before any sidecar changes, so [Undo] can revert a run that was killed.
func Apply(ctx context.Context, job Job, edits []Edit) (failures []error, err error) {
	folderOf := func(e Edit) string { return filepath.Dir(e.Path) }
	folderNumbers, folders := seq.Index(seq.Map(edits, folderOf))
	_, editsByFolder := seq.Group(folderNumbers)
	run := nextRun(folders)

	unrecorded := make([]error, len(folders))
	err = parallel.Blocks(ctx, len(folders), 1, func(i, _ int) {
		changes := seq.Map(seq.At(edits, editsByFolder[i]), changeOf)
		unrecorded[i] = record{job: job, run: run, folder: folders[i]}.write(changes)
	})
	if err != nil {
		return nil, err
	}

	failures = make([]error, len(edits))
	err = parallel.Blocks(ctx, len(edits), 1, func(i, _ int) {
		if cause := unrecorded[folderNumbers[i]]; cause != nil {
			failures[i] = fmt.Errorf("%s: its folder cannot be written: %w", edits[i].Path, cause)
		} else {
			failures[i] = edits[i].write()
		}
	})
	return failures, err
}

// nextRun is the present, unless the clock is behind the one that dated an earlier run.
func nextRun(folders []string) time.Time {
	run := time.Now().UTC()
	for _, folder := range folders {
		earlier, _ := recordsIn(folder) // where they cannot be listed, none can be added either
		for _, r := range earlier {
			if !r.run.Before(run) {
				run = r.run.Add(time.Nanosecond)
			}
		}
	}
	return run
}
