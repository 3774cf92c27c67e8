package delivery

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"facefold/internal/filenames"
)

// takeBack removes the earlier picks that nobody would miss. A photo goes with all its files, or not at all.
func (d *run) takeBack(ctx context.Context, earlier []*entry) error {
	var copies []string
	checked := map[string]bool{}
	for _, e := range earlier {
		copies = append(copies, d.path(e.photo().Name))
		if subfolder := e.subfolder(); !checked[subfolder] {
			checked[subfolder] = true
			if err := d.guard.check(filepath.Join(d.Folder, subfolder)); err != nil {
				return err
			}
		}
	}
	present, err := withCompanions(copies)
	if err != nil {
		return err
	}
	originals, err := d.originalsOf(ctx, earlier)
	if err != nil {
		return err
	}
	holders := map[string]int{} // the number of entries that need each path
	for _, e := range d.entries {
		for _, f := range e.Files {
			holders[d.path(f.Name)]++
		}
	}
	var steps []func() error
	for i, e := range earlier {
		if err := ctx.Err(); err != nil {
			return err
		}
		added := slices.DeleteFunc(present[i], func(path string) bool { return holders[path] > 0 })
		if reason := d.reasonToStay(e, added, originals[i]); reason != "" {
			e.Stays = true
			d.report.Stayed = append(d.report.Stayed, e.photo().Name+": "+reason)
			continue
		}
		for k := range e.Files {
			e.Files[k].Pending = true
		}
		steps = append(steps, func() error { return d.remove(e, holders) })
	}
	return d.carryOut(ctx, steps)
}

// originalsOf lists, for each entry, the photos that have the content of its own, and their companions.
// The originals may have been moved or renamed since, or the folder itself.
func (d *run) originalsOf(ctx context.Context, entries []*entry) ([][]string, error) {
	var photos []string
	var owners []int
	for i, e := range entries {
		if e.Link || e.Found {
			continue
		}
		found := []string{d.source(e.photo())}
		if !d.digests.holds(found[0], e.photo()) {
			found = d.originals.of(ctx, e.photo())
		}
		for _, path := range found {
			photos, owners = append(photos, path), append(owners, i)
		}
	}
	groups, err := withCompanions(photos)
	originals := make([][]string, len(entries))
	for k, group := range groups {
		originals[owners[k]] = append(originals[owners[k]], group...)
	}
	return originals, err
}

// reasonToStay returns "" if a photo can be taken back. added has its companions that are not on record.
func (d *run) reasonToStay(e *entry, added, originals []string) string {
	if e.Found {
		return "there is no record of who put it there"
	}
	if len(added) > 0 {
		return filepath.Base(added[0]) + " was added beside it"
	}
	for _, f := range e.Files {
		path := d.path(f.Name)
		switch name := filepath.Base(path); {
		case !exists(path):
		case !d.isUnchanged(e, f) && f.Digest == "":
			return name + " is no longer a link to its original"
		case !d.isUnchanged(e, f):
			return name + " was edited there"
		case !isSymlink(path) && !d.hasOriginal(e, f, originals):
			return "the original of " + name + " is gone, or has changed"
		}
	}
	return ""
}

// hasOriginal tells whether the content of a copy or a hard link outlives it. For a sidecar, a later version will do.
func (d *run) hasOriginal(e *entry, f file, originals []string) bool {
	copied, source := d.path(f.Name), d.source(f)
	if e.Link {
		return isFile(source) && !leadsTo(source, copied)
	}
	return slices.ContainsFunc(originals, func(path string) bool {
		isVersion := filenames.IsMetadata(path) && filepath.Base(path) == filepath.Base(source)
		return (isVersion || d.digests.holds(path, f)) && !leadsTo(path, copied)
	})
}

// remove takes back an entry's files, the photo last. It spares a companion that another photo needs.
func (d *run) remove(e *entry, holders map[string]int) error {
	for _, f := range e.Files {
		if exists(d.path(f.Name)) && !d.isUnchanged(e, f) {
			return nil // a person edited it during this run
		}
	}
	for _, f := range slices.Backward(e.Files) {
		path := d.path(f.Name)
		if holders[path]--; holders[path] > 0 || !exists(path) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		delete(d.digests, path)
		d.report.TakenBack++
	}
	if folder := d.path(e.subfolder()); folder != d.root && !isSymlink(folder) {
		_ = os.Remove(folder) // which fails unless it is empty
	}
	return nil
}
