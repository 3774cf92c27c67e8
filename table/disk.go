package table

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/parallel"
	"facefold/internal/seq"
)

// disk is where the items' photos lie. Its methods accept nil, for items that are not photos.
type disk struct {
	paths    []string
	root     string // the folder that the ids start from
	spelled  string // the same, as a spelling's folder
	identify func(path string) string
	known    []string // the fingerprints that were needed so far
}

// NewPhotoMatcher is [NewMatcher] for items that are the photos at these paths, which may be nil.
// It takes no name that is another photo's for an item, and follows the fingerprints that rate records.
func NewPhotoMatcher(ids, paths []string, fingerprint func(path string) string) *Matcher {
	m := NewMatcher(ids)
	if len(paths) > 0 {
		root, _ := filepath.Abs(paths[0]) // without it, no name is taken for a path from the root
		for range strings.SplitSeq(ids[0], "/") {
			root = filepath.Dir(root)
		}
		m.disk = &disk{paths: paths, identify: fingerprint, root: root, spelled: spell(root + "/name").folder, known: make([]string, len(paths))}
	}
	return m
}

func (d *disk) isRoot(folders string) bool {
	if d == nil {
		return false
	}
	_, ok := leading(d.spelled, folders)
	return ok
}

func (d *disk) isNamedLikeRoot(folders string) bool {
	return d != nil && folders != "" && path.Base(folders) == path.Base(d.spelled)
}

// fingerprint is empty if the photo cannot be read.
func (d *disk) fingerprint(item int) string {
	if d == nil {
		return ""
	} else if d.known[item] == "" {
		d.known[item] = d.identify(d.paths[item])
	}
	return d.known[item]
}

// dropOtherPhotos undoes each loose match of a name that leads to another
// photo: from here, from the ratings file, or from a folder above the items.
func (d *disk) dropOtherPhotos(file string, ids, names []string, found *matching) {
	if d == nil || found.way == allWays[0] {
		return
	}
	folders := []string{"", filepath.Dir(file), d.root, filepath.Dir(d.root), filepath.Dir(filepath.Dir(d.root))}
	for i, item := range found.items {
		if item < 0 || names[i] == ids[item] {
			continue
		}
		name := filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(filenames.PhotoOf(names[i])), `\`, "/"))
		if filepath.Ext(name) == "" {
			name += filepath.Ext(d.paths[item])
		}
		for _, folder := range folders {
			other := filepath.Join(folder, name)
			if info, err := os.Stat(other); err == nil && atomicfile.IsFile(info) && filenames.PhotoExtension(other) != "" && d.identify(other) != d.fingerprint(item) {
				found.items[i], found.remarks[i] = -1, fmt.Sprintf("is another photo, %s: give its folder, or take the folders out of the names", other)
			}
		}
	}
}

// followFingerprints finds the photos that were renamed or moved, and undoes the matches of those that were replaced.
func (d *disk) followFingerprints(ids, names, fingerprints []string, found *matching) {
	if d == nil {
		dropSuperseded(names, fingerprints, found)
		return
	}
	var lost []int
	for i, item := range found.items {
		if fingerprints[i] == "" || item >= 0 && cmp.Or(d.fingerprint(item), fingerprints[i]) == fingerprints[i] {
			continue
		}
		if lost, found.items[i] = append(lost, i), -1; item >= 0 {
			found.remarks[i] = "is not the photo that was rated: if it is a new copy of it, empty the row's fingerprint"
		}
	}
	if lost == nil {
		return
	}
	parallel.Range(len(ids), 16, func(from, to int) {
		for item := from; item < to; item++ {
			d.fingerprint(item)
		}
	})
	face := func(id string) string { return strings.TrimPrefix(id, filenames.PhotoOf(id)) }
	byFingerprint := byKey(len(ids), func(item int) string { return d.known[item] + face(ids[item]) })
	for _, i := range lost {
		if copies := byFingerprint[fingerprints[i]+face(names[i])]; copies != nil {
			found.items[i] = prefer(copies, func(item int) bool { return path.Base(ids[item]) == path.Base(names[i]) })[0]
		}
	}
	if len(seq.Filter(lost, func(i int) bool { return found.items[i] >= 0 })) > 0 {
		found.words += ", and by their fingerprints"
	}
	if len(lost) == len(names) {
		found.err = nil // the names' spelling decided nothing
	}
}

// dropSuperseded keeps, of a name that has had several photos, the rows of the last.
func dropSuperseded(names, fingerprints []string, found *matching) {
	last := map[string]string{}
	for i, name := range names {
		last[name] = cmp.Or(fingerprints[i], last[name])
	}
	for i, name := range names {
		if fingerprints[i] != "" && fingerprints[i] != last[name] {
			found.items[i], found.remarks[i] = -1, "was a photo that has been replaced"
		}
	}
}
