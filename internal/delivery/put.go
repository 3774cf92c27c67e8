package delivery

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
)

// plan enters the parcels in the record, and returns the steps that bring the folder in line with that.
func (d *run) plan(ctx context.Context, parcels []*parcel) ([]func() error, error) {
	d.forgetSuperseded(parcels)
	namer := d.newNamer()
	planner := planner{run: d, planned: map[string]bool{}}
	for _, p := range parcels {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var names []string
		switch {
		case p.entry == nil:
			var err error
			if names, err = namer.place(p); err != nil {
				return nil, err
			}
			p.entry = &entry{Link: d.Link, Found: exists(d.path(names[0]))}
			d.entries = append(d.entries, p.entry)
		case d.isThere(p.entry):
			names = p.namesBeside(p.entry)
		default:
			d.report.Deleted = append(d.report.Deleted, p.entry.photo().Name)
			continue
		}
		planner.planEntry(p, names)
		namer.reserve(p.entry)
	}
	return planner.steps, nil
}

// forgetSuperseded frees the name of a deleted copy for a new version of its original.
func (d *run) forgetSuperseded(parcels []*parcel) {
	arriving := map[[2]string]bool{}
	for _, p := range parcels {
		if p.entry == nil {
			arriving[[2]string{p.subfolder, d.source(p.files[0])}] = true
		}
	}
	matched := map[*entry]bool{}
	for _, p := range parcels {
		matched[p.entry] = true
	}
	d.entries = slices.DeleteFunc(d.entries, func(e *entry) bool {
		return !matched[e] && arriving[[2]string{e.subfolder(), d.source(e.photo())}] && !d.isThere(e)
	})
}

type planner struct {
	*run
	steps []func() error
	// planned has the names that a step will write. Two photos may share a companion.
	planned map[string]bool
}

func (pl *planner) planEntry(p *parcel, names []string) {
	e := p.entry
	e.Stays = false
	for _, f := range e.Files {
		if !slices.Contains(names, f.Name) && isFile(pl.path(f.Name)) {
			pl.report.Differing = append(pl.report.Differing, f.Name+": its original is gone")
		}
	}
	for i, f := range p.files {
		if slices.Contains(names[:i], names[i]) {
			pl.report.Differing = append(pl.report.Differing, names[i]+": two originals would have that name")
			continue
		}
		f.Name = names[i]
		pl.planFile(e, f)
	}
}

// planFile decides what becomes of one file of a pick.
func (pl *planner) planFile(e *entry, f file) {
	before := e.find(f.Name)
	isThere := exists(pl.path(f.Name))
	switch {
	case pl.isDelivered(f.Name, f):
		pl.report.Present++
		if before == nil {
			e.Files = append(e.Files, f)
		} else {
			*before = f
		}
	case !isThere && before == nil:
		pl.write(e, f, pl.put)
	case !isThere:
		pl.report.Deleted = append(pl.report.Deleted, f.Name)
	case before == nil || !pl.isUnchanged(e, *before):
		pl.report.Present++
		pl.report.Differing = append(pl.report.Differing, f.Name+": it was edited there")
	case filenames.IsMetadata(f.Name): // but the copy of a picture may be the last of its version
		before.Pending = true
		old := *before
		pl.write(e, f, func(f file) error { return pl.renew(e, old, f) })
	default:
		pl.report.Present++
		pl.report.Differing = append(pl.report.Differing, f.Name+": its original has changed")
	}
}

func (pl *planner) write(e *entry, f file, step func(file) error) {
	f.Pending = true
	e.Files = append(e.Files, f)
	if !pl.planned[f.Name] {
		pl.planned[f.Name] = true
		pl.steps = append(pl.steps, func() error { return step(f) })
	}
}

// isDelivered tells whether a name holds what delivering f would give it. A link is no copy.
func (d *run) isDelivered(name string, f file) bool {
	path := d.path(name)
	if d.Link {
		return exists(path) && atomicfile.SameFile(path, d.source(f))
	}
	return !isSymlink(path) && d.digests.holds(path, f)
}

func (d *run) put(f file) error {
	path := d.path(f.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	put := copyFile
	if d.Link {
		put = link
	}
	if err := put(d.source(f), path); err != nil {
		return err
	}
	d.report.New++
	return nil
}

// renew replaces the copy of a sidecar, or a hard link that its original has left behind.
func (d *run) renew(e *entry, old, f file) (err error) {
	if !d.isUnchanged(e, old) {
		return nil // a person edited it during this run
	}
	path := d.path(f.Name)
	delete(d.digests, path)
	if !d.Link {
		err = overwrite(d.source(f), path)
	} else if err = os.Remove(path); err == nil {
		err = link(d.source(f), path)
	}
	if err == nil {
		d.report.Renewed++
	}
	return err
}
