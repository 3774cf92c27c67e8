// Package delivery puts picked photos in a folder, and keeps that folder in step with later picks.
//
// A record in the folder says which files were put there. Whatever a person has done to them since stands:
// a file that was edited is never replaced or taken back, and one that was deleted does not return.
package delivery

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"facefold/internal/atomicfile"
	"facefold/internal/realpath"
	"facefold/internal/seq"
	"facefold/internal/shard"
)

// Pick is a photo, and the subfolder that it goes to. That is "" for the folder itself.
type Pick struct{ Path, Subfolder string }

// Earlier says what becomes of earlier picks that no longer belong.
type Earlier int

// The choices.
const (
	// Stop changes nothing, and returns an [*EarlierError].
	Stop Earlier = iota
	Keep
	TakeBack
)

// Request says what goes where.
type Request struct {
	Folder string
	Picks  []Pick
	// Link makes links instead of copies.
	Link    bool
	Earlier Earlier
	// Inputs are the folders that nothing may be written in, and Photos the paths of all their photos.
	Inputs, Photos []string
}

// Report tells what was done. Its lists have names under the folder.
type Report struct {
	// These count files. Renewed are sidecars whose originals had changed.
	New, Present, Renewed, TakenBack int
	// Deleted are files of the picks that a person removed from the folder.
	Deleted []string
	// Differing are files of the picks that are unlike their originals, and Stayed are earlier picks
	// that could not be taken back. Each name comes with the reason.
	Differing, Stayed []string
}

// EarlierError lists the photos in a folder that are not among the picks.
type EarlierError struct {
	Names []string
	// Unrecorded is set if none of them is known to have been put there by [Deliver].
	Unrecorded bool
}

func (e *EarlierError) Error() string {
	return fmt.Sprintf("%d earlier picks no longer belong", len(e.Names))
}

// Deliver puts the picks in the folder, with their companions.
// If it is killed at any moment, a rerun finishes its work.
func Deliver(ctx context.Context, r Request) (Report, error) {
	d := &run{Request: r, digests: digests{}}
	d.originals = originals{paths: r.Photos, digests: d.digests}
	for _, pick := range r.Picks {
		if onDisk, inside := shard.Split(pick.Path); r.Link && inside != "" {
			return Report{}, fmt.Errorf("no link can lead to a photo inside %s: copy the picks instead", onDisk)
		}
	}
	var err error
	if d.guard, err = newGuard(r.Inputs); err != nil {
		return Report{}, err
	}
	for _, subfolder := range append([]string{""}, d.subfolders()...) {
		if err := d.guard.check(filepath.Join(r.Folder, subfolder)); err != nil {
			return Report{}, err
		}
	}
	if d.root, err = realpath.Planned(r.Folder); err != nil {
		return Report{}, err
	}
	if err := os.MkdirAll(d.root, 0o777); err != nil {
		return Report{}, err
	}
	// Some network disks have no locks. Two runs at once then lose entries of the record, but no file.
	if unlock, err := atomicfile.Lock(ctx, d.path(recordName)); err == nil {
		defer unlock()
	}
	err = d.deliver(ctx)
	return d.report, err
}

// run is the state of one call of [Deliver].
type run struct {
	Request
	root      string // the real path of the folder
	guard     guard
	digests   digests
	entries   []*entry
	saved     []byte // the record as it is on disk
	originals originals
	report    Report
}

func (d *run) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

// subfolders lists those that the picks go to.
func (d *run) subfolders() []string {
	return seq.Distinct(seq.Map(d.Picks, func(p Pick) string { return p.Subfolder }))
}

func (d *run) deliver(ctx context.Context) error {
	parcels, err := d.gather(ctx)
	if err != nil {
		return err
	}
	if err := d.load(ctx); err != nil {
		return err
	}
	earlier := d.match(parcels)
	switch d.Earlier {
	case Stop:
		err = d.refuse(earlier)
	case TakeBack:
		err = d.takeBack(ctx, earlier)
	case Keep:
	}
	if err != nil {
		return err
	}
	steps, err := d.plan(ctx, parcels)
	if err != nil {
		return err
	}
	return d.carryOut(ctx, steps)
}

// refuse returns an error unless the person has been told that each of the earlier picks stays.
func (d *run) refuse(earlier []*entry) error {
	refusal := &EarlierError{Unrecorded: true}
	for _, e := range earlier {
		if !e.Stays {
			refusal.Names = append(refusal.Names, e.photo().Name)
			refusal.Unrecorded = refusal.Unrecorded && e.Found
		}
	}
	if refusal.Names == nil {
		return nil
	}
	return refusal
}

// carryOut saves the record, in which the steps' files are pending, takes the steps, and saves what came of them.
func (d *run) carryOut(ctx context.Context, steps []func() error) error {
	if err := d.save(); err != nil {
		return err
	}
	var err error
	for _, step := range steps {
		if err = ctx.Err(); err == nil {
			err = step()
		}
		if err != nil {
			break
		}
	}
	d.settle()
	return errors.Join(err, d.save())
}
