package delivery

import (
	"context"
	"path/filepath"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/realpath"
	"facefold/internal/shard"
	"facefold/photo"
)

// parcel is a pick with its companions.
type parcel struct {
	subfolder string
	// files has the photo first. Until the parcel is placed, they have the names of their originals.
	files []file
	// entry is nil unless an earlier run delivered the same.
	entry *entry
}

// withCompanions lists, for each photo, its own path and then those of its companions.
func withCompanions(photos []string) ([][]string, error) {
	companions, err := photo.FindCompanions(photos)
	if err != nil {
		return nil, err
	}
	all := make([][]string, len(photos))
	for i, c := range companions {
		others := slices.Concat(c.Twins, c.Sidecars, c.Videos)
		others = slices.DeleteFunc(others, func(path string) bool { return !isFile(path) })
		all[i] = append([]string{photos[i]}, others...)
	}
	return all, nil
}

func (d *run) gather(ctx context.Context) ([]*parcel, error) {
	var photos []string
	for _, pick := range d.Picks {
		photos = append(photos, pick.Path)
	}
	groups, err := withCompanions(photos)
	if err != nil {
		return nil, err
	}
	var parcels []*parcel
	for i, paths := range groups {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p := &parcel{subfolder: d.Picks[i].Subfolder}
		for _, path := range paths {
			f, err := d.describe(path, d.Link)
			if err != nil {
				return nil, err
			}
			p.files = append(p.files, f)
		}
		parcels = append(parcels, p)
	}
	return parcels, nil
}

// describe returns what the record is to say of an original.
func (d *run) describe(path string, isLink bool) (file, error) {
	onDisk, inside := shard.Split(path)
	folder, err := realpath.Of(filepath.Dir(onDisk))
	if err != nil {
		return file{}, err
	}
	source := filepath.Join(folder, filepath.Base(onDisk), inside)
	name, err := photo.FileName(path)
	if err != nil {
		return file{}, err
	}
	f := file{Name: name, Source: filepath.ToSlash(source)}
	if isLink && !filenames.IsMetadata(name) {
		return f, nil // making links need not read the photos
	}
	if relative, err := filepath.Rel(d.root, source); err == nil && !isLink {
		f.Source = filepath.ToSlash(relative)
	}
	found, err := d.digests.of(source)
	if err != nil {
		return file{}, err
	}
	f.Size, f.Digest = found.info.Size(), found.sum
	return f, nil
}

// match gives each parcel the entry that delivered it before. It returns the other entries whose photos are there.
// A copy is known by its content, so the originals may have been moved or renamed.
func (d *run) match(parcels []*parcel) (earlier []*entry) {
	type identity struct{ subfolder, digest, target string }
	identify := func(subfolder string, photo file, isLink bool) identity {
		if isLink {
			return identity{subfolder: subfolder, target: photo.Source}
		}
		return identity{subfolder: subfolder, digest: photo.Digest}
	}
	entriesOf := map[identity][]*entry{}
	for _, e := range d.entries {
		id := identify(e.subfolder(), e.photo(), e.Link)
		entriesOf[id] = append(entriesOf[id], e)
	}
	matched := map[*entry]bool{}
	pair := func(fits func(*parcel, *entry) bool) {
		for _, p := range parcels {
			for _, e := range entriesOf[identify(p.subfolder, p.files[0], d.Link)] {
				if p.entry == nil && !matched[e] && fits(p, e) && p.namesBeside(e) != nil {
					p.entry, matched[e] = e, true
				}
			}
		}
	}
	// Equal photos may have different sidecars, so those that are still at their paths choose first.
	pair(func(p *parcel, e *entry) bool { return p.files[0].Source == e.photo().Source })
	pair(func(*parcel, *entry) bool { return true })
	for _, e := range d.entries {
		if !matched[e] && d.isThere(e) {
			earlier = append(earlier, e)
		}
	}
	return earlier
}
