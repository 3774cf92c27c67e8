package sidecar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"facefold/internal/filenames"
	"facefold/internal/parallel"
	"facefold/internal/seq"
)

// Outcome is what became of a sidecar in an undo.
type Outcome string

// The outcomes.
const (
	// Restored is for a sidecar that has its earlier bytes and time again.
	Restored Outcome = "restored"
	// Removed is for one that the run had made.
	Removed Outcome = "removed"
	// Kept is for one that has been changed since the run, or is the copy of a sidecar that has gone since.
	Kept Outcome = "kept"
	// Unchanged is for one that was as before the run already, as when that was killed before it got there.
	Unchanged Outcome = "unchanged"
	// Failed is for one that could not be written. It stays on record, for another try.
	Failed Outcome = "failed"
)

// Reversal tells what became of one sidecar.
type Reversal struct {
	Path    string
	Outcome Outcome
	// Err says why it failed.
	Err error
}

// Undone is the result of [Undo].
type Undone struct {
	// Run is when the run began. It is zero if none was on record.
	Run      time.Time
	Sidecars []Reversal
	// Earlier tells whether another undo would find a run before this one.
	Earlier bool
}

// With returns the sidecars that had some outcome.
func (u *Undone) With(outcome Outcome) []Reversal {
	return seq.Filter(u.Sidecars, func(r Reversal) bool { return r.Outcome == outcome })
}

// Undo reverts a job's latest run on the sidecars of some photos, but for those that have changed since.
// If it is interrupted, the next call goes on with the same run.
// It is an error, and nothing is reverted, if a later run of another job has to be undone first.
func Undo(ctx context.Context, job Job, photos []string) (*Undone, error) {
	within := scopeOf(photos)
	defer func() {
		for folder := range within {
			tidy(folder)
		}
	}()
	runs, err := within.runs(job)
	if err != nil {
		return nil, err
	}
	undone := &Undone{}
	for _, run := range runs {
		parts, err := within.read(run)
		if !undone.Run.IsZero() && (err != nil || len(parts) > 0) {
			undone.Earlier = true // if its record is damaged, that is for the next undo to say
			break
		}
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			if err := part.checkOrder(); err != nil {
				return nil, err
			}
		}
		for _, part := range parts {
			reversals, err := part.revert(ctx)
			if err != nil {
				return nil, err
			}
			undone.Run = part.run
			undone.Sidecars = append(undone.Sidecars, reversals...)
		}
	}
	return undone, nil
}

// LatestRun returns the time of a job's latest run in the folders of some photos, or zero if none is on record.
func LatestRun(job Job, photos []string) (time.Time, error) {
	runs, err := scopeOf(photos).runs(job)
	if len(runs) == 0 {
		return time.Time{}, err
	}
	return runs[0][0].run, nil
}

// scope holds the shots that an undo is about, by their folder.
type scope map[string]map[string]bool

func shotOf(name string) string { return filenames.Key(filenames.Shot(name)) }

func scopeOf(photos []string) scope {
	s := scope{}
	for _, photo := range photos {
		folder := filepath.Dir(photo)
		if s[folder] == nil {
			s[folder] = map[string]bool{}
		}
		s[folder][shotOf(filepath.Base(photo))] = true
	}
	return s
}

// covers also takes a photo that is gone, since nobody can name that any more.
func (s scope) covers(folder, photo string) bool {
	if s[folder][shotOf(photo)] {
		return true
	}
	return isGone(filepath.Join(folder, photo))
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// runs returns the records of each run, the latest run first.
func (s scope) runs(job Job) ([][]record, error) {
	var all []record
	for _, folder := range slices.Sorted(maps.Keys(s)) {
		records, err := recordsIn(folder)
		if err != nil {
			return nil, err
		}
		all = append(all, seq.Filter(records, func(r record) bool { return r.job == job })...)
	}
	slices.SortStableFunc(all, func(a, b record) int { return b.run.Compare(a.run) })
	_, runs := seq.Group(seq.Map(all, func(r record) int64 { return r.run.UnixNano() }))
	return seq.Map(runs, func(members []int) []record { return seq.At(all, members) }), nil
}

// part is what one record has in a scope, and what else it has.
type part struct {
	record
	inside, outside []change
}

// read leaves out the records that have nothing in the scope.
func (s scope) read(records []record) (parts []part, err error) {
	for _, r := range records {
		changes, err := r.read()
		if err != nil {
			return nil, err
		}
		p := part{record: r}
		for _, c := range changes {
			if s.covers(r.folder, c.Photo) {
				p.inside = append(p.inside, c)
			} else {
				p.outside = append(p.outside, c)
			}
		}
		if p.inside != nil {
			parts = append(parts, p)
		}
	}
	return parts, nil
}

// checkOrder refuses a part whose sidecars another job has built on. They could not be reverted before that is.
func (p part) checkOrder() error {
	written := map[string][]byte{}
	for _, c := range p.inside {
		written[c.Sidecar] = c.After
	}
	records, err := recordsIn(p.folder)
	if err != nil {
		return err
	}
	for _, r := range records {
		if r.job == p.job || !r.run.After(p.run) {
			continue
		}
		changes, err := r.read()
		if err != nil {
			return err
		}
		for _, c := range changes {
			if after, isShared := written[c.Sidecar]; isShared && bytes.Equal(after, c.Before) {
				const format = "nothing was undone, since a later run wrote %s in %s: undo the %[1]s first"
				return fmt.Errorf(format, r.job, filepath.Join(p.folder, c.Sidecar))
			}
		}
	}
	return nil
}

// revert takes the changes off the record only once they are reverted.
func (p part) revert(ctx context.Context) ([]Reversal, error) {
	reversals := make([]Reversal, len(p.inside))
	err := parallel.Blocks(ctx, len(p.inside), 1, func(i, _ int) {
		path := filepath.Join(p.folder, p.inside[i].Sidecar)
		outcome, err := p.inside[i].revert(path)
		if err != nil {
			outcome = Failed
		}
		reversals[i] = Reversal{Path: path, Outcome: outcome, Err: err}
	})
	if err != nil {
		return nil, err
	}
	failed := seq.Where(len(reversals), func(i int) bool { return reversals[i].Outcome == Failed })
	if err := p.write(slices.Concat(p.outside, seq.At(p.inside, failed))); err != nil {
		reversals = append(reversals, Reversal{Path: p.path(), Outcome: Failed, Err: err})
	}
	return reversals, nil
}

func (c change) revert(path string) (Outcome, error) {
	now, err := Read(path)
	if err != nil {
		return Failed, err
	}
	switch digest := now.digest(); {
	case bytes.Equal(digest, c.Before):
		return Unchanged, nil
	case !bytes.Equal(digest, c.After):
		return Kept, nil
	case c.CopyOf != "" && isGone(filepath.Join(filepath.Dir(path), c.CopyOf)):
		return Kept, nil // it may be the last to hold a person's labels
	case len(c.Before) == 0 && now.ReadOnly:
		return Failed, errReadOnly(path)
	case len(c.Before) == 0:
		return Removed, os.Remove(path)
	}
	return Restored, c.restore(now)
}

func (c change) restore(now File) error {
	var content []byte
	if c.At >= 0 && c.Inserted >= 0 && c.Inserted <= len(now.Content)-c.At {
		content = splice(now.Content, c.At, c.Inserted, c.Removed)
	}
	if !bytes.Equal(digestOf(content), c.Before) {
		return fmt.Errorf("%s: its record in %s is damaged", now.Path, RecordFolder)
	}
	if err := now.replace(content); err != nil {
		return err
	}
	// The time decides between files that disagree. Some file systems refuse to set it.
	_ = os.Chtimes(now.Path, time.Time{}, time.Unix(0, c.Modified))
	return nil
}
