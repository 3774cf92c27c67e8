package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"slices"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo"
	"facefold/photo/sidecar"
	"facefold/table"
)

// ErrOutdated is returned for a plan whose photos or sidecars have changed since it was made.
var ErrOutdated = errors.New("photos or their sidecars changed meanwhile, so nothing was written: try again")

// snapshot tells whether some photos and their companions are still as they were when a plan was made.
type snapshot struct {
	paths  []string
	stamps []uint64
}

func takeSnapshot(ctx context.Context, paths []string) (snapshot, error) {
	if err := checkLoose(paths); err != nil {
		return snapshot{}, err
	}
	companions, err := photo.FindCompanions(paths)
	if err != nil {
		return snapshot{}, err
	}
	s := snapshot{paths: paths, stamps: make([]uint64, len(paths))}
	return s, parallel.Blocks(ctx, len(paths), 1, func(i, _ int) {
		stamp := fnv.New64a()
		for _, path := range slices.Concat(paths[i:i+1], companions[i].Twins, companions[i].Sidecars) {
			if info, err := os.Stat(path); err == nil {
				fmt.Fprintln(stamp, path, info.Size(), info.ModTime().UnixNano())
			}
		}
		s.stamps[i] = stamp.Sum64()
	})
}

// checkLoose refuses photos that have no folder to put a sidecar in.
func checkLoose(paths []string) error {
	for _, path := range paths {
		if file, inside := shard.Split(path); inside != "" {
			return fmt.Errorf("no sidecar can lie beside a photo inside %s: unpack it, and give the folder", file)
		}
	}
	return nil
}

// check returns [ErrOutdated] if a file has come, gone or changed.
func (s snapshot) check(ctx context.Context) error {
	now, err := takeSnapshot(ctx, s.paths)
	if err == nil && !slices.Equal(now.stamps, s.stamps) {
		return ErrOutdated
	}
	return err
}

// apply makes the edits of some photos as one run, and returns for each photo why it failed, or nil.
// It writes nothing if the snapshot is outdated.
func (s snapshot) apply(ctx context.Context, job sidecar.Job, edits [][]sidecar.Edit) ([]error, error) {
	if err := s.check(ctx); err != nil {
		return nil, err
	}
	failures, err := sidecar.Apply(ctx, job, slices.Concat(edits...))
	if err != nil {
		return nil, err
	}
	faults := make([]error, len(edits))
	for i, own := range edits {
		faults[i] = cmp.Or(failures[:len(own)]...)
		failures = failures[len(own):]
	}
	return faults, nil
}

// reportProblems lists the photos that could not get something, and returns an error if there are any.
func reportProblems(notify library.Notifier, problems []string, what string) error {
	if len(problems) == 0 {
		return nil
	}
	notify.List(problems, "Left as they were:")
	return fmt.Errorf("%s could not get %s", words.Count(len(problems), "photo"), what)
}

// Undoing is the outcome of [UndoStars] or [UndoNames].
type Undoing struct{ sidecar.Undone }

// undoSidecars reverts a job's latest run. If some sidecars cannot be written, it returns the outcome with an error.
func undoSidecars(ctx context.Context, lib *library.Library, job sidecar.Job) (*Undoing, error) {
	files, err := lib.Files()
	if err != nil {
		return nil, err
	}
	paths := seq.Map(files, func(file photo.File) string { return file.Path })
	if err := checkLoose(paths); err != nil {
		return nil, err
	}
	undone, err := sidecar.Undo(ctx, job, paths)
	if err != nil {
		return nil, err
	}
	notify := lib.Options().Notify
	kept := seq.Map(undone.With(sidecar.Kept), func(r sidecar.Reversal) string { return r.Path })
	const left = "Left %s that changed after the run, or whose original is gone:"
	notify.List(kept, left, words.Count(len(kept), "sidecar"))
	failures := seq.Map(undone.With(sidecar.Failed), func(r sidecar.Reversal) string { return r.Err.Error() })
	notify.List(failures, "Left as they were:")
	if len(failures) > 0 {
		err = fmt.Errorf("%s could not be reverted: mend that, and undo again", words.Count(len(failures), "file"))
	}
	return &Undoing{*undone}, err
}

// Table has a row for each sidecar of the run.
func (u *Undoing) Table() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		{Name: "sidecar", Text: seq.Map(u.Sidecars, func(r sidecar.Reversal) string { return r.Path })},
		{Name: "outcome", Text: seq.Map(u.Sidecars, func(r sidecar.Reversal) string { return string(r.Outcome) })},
	}}
}
