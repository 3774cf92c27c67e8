package ratings

import (
	"cmp"
	"fmt"
	"image"
	"path"
	"path/filepath"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/shard"
)

// Photos says where some items' photos lie. Each list has an entry for each item.
type Photos struct {
	// Paths is nil if only the photos' features are at hand.
	Paths []string
	// Fingerprints may be nil, and have gaps. Identify gives those that are needed.
	Fingerprints []string
	Identify     func(path string) string
	// Boxes is nil unless the items are faces.
	Boxes []image.Rectangle
	// Orientations has the Exif orientation that each box is for. It may be nil, and have gaps.
	Orientations []int
	// Reorient says where a box lies now, for each orientation that its photo may have had. It may be nil.
	Reorient func(path string, box image.Rectangle) map[int]image.Rectangle
}

// disk is where the items' photos lie. Its methods accept nil, for items that are not photos.
type disk struct {
	Photos
	root    string // the folder that the ids start from
	spelled string // the same, as a spelling's folder
}

// NewPhotoMatcher is [NewMatcher] for items that are photos, unless nothing is known of them.
// It takes no name that is another photo's for an item, and follows fingerprints and faces' boxes.
func NewPhotoMatcher(ids []string, photos Photos) *Matcher {
	m := NewMatcher(ids)
	if len(photos.Paths)+len(photos.Fingerprints) == 0 {
		return m
	}
	m.disk = &disk{Photos: photos}
	if photos.Paths != nil {
		root, _ := filepath.Abs(photos.Paths[0]) // without it, no name is taken for a path from the root
		for range strings.SplitSeq(ids[0], "/") {
			root = filepath.Dir(root)
		}
		m.disk.root, m.disk.spelled = root, spell(root+"/name").folder
	}
	m.disk.Fingerprints = make([]string, len(ids))
	copy(m.disk.Fingerprints, photos.Fingerprints)
	return m
}

// Know gives the fingerprint that a photo had when a person saw it, unless the matcher has one already.
// It tells whether the two agree. The matcher must be one of photos.
func (m *Matcher) Know(item int, fingerprint string) bool {
	known := &m.disk.Fingerprints[item]
	*known = cmp.Or(*known, fingerprint)
	return mayBeSame(*known, fingerprint)
}

func (d *disk) hasPaths() bool { return d != nil && d.Paths != nil }

func (d *disk) isRoot(folders string) bool {
	if !d.hasPaths() {
		return false
	}
	_, ok := leading(d.spelled, folders)
	return ok
}

func (d *disk) isNamedLikeRoot(folders string) bool {
	return d.hasPaths() && folders != "" && path.Base(folders) == path.Base(d.spelled)
}

// fingerprint is empty if the photo cannot be read.
func (d *disk) fingerprint(item int) string {
	if d == nil {
		return ""
	} else if d.Fingerprints[item] == "" && d.hasPaths() {
		d.Fingerprints[item] = d.Identify(d.Paths[item])
	}
	return d.Fingerprints[item]
}

// dropOtherPhotos undoes each loose match of a name that leads to another
// photo: from here, from the ratings file, or from a folder above the items.
func (d *disk) dropOtherPhotos(file string, ids, names []string, found *matching) {
	if !d.hasPaths() || found.way == allWays[0] {
		return
	}
	folders := []string{"", filepath.Dir(file), d.root, filepath.Dir(d.root), filepath.Dir(filepath.Dir(d.root))}
	for i, item := range found.items {
		if item < 0 || names[i] == ids[item] {
			continue
		}
		name := filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(filenames.PhotoOf(names[i])), `\`, "/"))
		if filepath.Ext(name) == "" {
			name += filepath.Ext(d.Paths[item])
		}
		for _, folder := range folders {
			other := filepath.Join(folder, name)
			info, err := shard.Stat(other)
			isPhoto := err == nil && atomicfile.IsFile(info) && filenames.PhotoExtension(other) != ""
			if isPhoto && d.Identify(other) != d.fingerprint(item) {
				const format = "is another photo, %s: give its folder, or take the folders out of the names"
				found.items[i], found.remarks[i] = -1, fmt.Sprintf(format, other)
			}
		}
	}
}

const remarkReplaced = "is another picture than the row was about: if it is a new copy, empty the row's fingerprint"

// shortFingerprint is the part of a fingerprint that every release has written.
func shortFingerprint(fingerprint string) string {
	const length = len("p0123456789abcdef")
	return fingerprint[:min(len(fingerprint), length)]
}

// mayBeSame tells whether two fingerprints agree as far as both go. An unknown one agrees with any.
func mayBeSame(a, b string) bool {
	return a == "" || b == "" || a == b || a == shortFingerprint(b) || b == shortFingerprint(a)
}

// followFingerprints finds the photos that were renamed or moved, and undoes the matches of those that were replaced.
func (d *disk) followFingerprints(ids []string, rows References, found *matching) {
	names, fingerprints := rows.Names, rows.Fingerprints
	if d == nil {
		dropSuperseded(names, fingerprints, found)
		return
	}
	var lost []int
	for i, item := range found.items {
		if fingerprints[i] == "" || item >= 0 && mayBeSame(d.fingerprint(item), fingerprints[i]) {
			continue
		}
		if lost, found.items[i] = append(lost, i), -1; item >= 0 {
			found.remarks[i] = remarkReplaced
		}
	}
	if lost == nil {
		return
	}
	d.findLost(ids, rows, lost, found)
	if len(seq.Filter(lost, func(i int) bool { return found.items[i] >= 0 })) > 0 {
		found.words += ", and by their fingerprints"
	}
	if len(lost) == len(names) {
		found.err = nil // the names' spelling decided nothing
	}
}

// findLost gives each of the lost rows a photo that has its fingerprint, if there is one.
func (d *disk) findLost(ids []string, rows References, lost []int, found *matching) {
	parallel.Range(len(ids), 16, func(from, to int) {
		for item := from; item < to; item++ {
			d.fingerprint(item)
		}
	})
	byFingerprint := byKey(len(ids), func(item int) string {
		return shortFingerprint(d.Fingerprints[item]) + faceNumber(ids[item])
	})
	hasRow := seq.Set(found.items)
	for _, i := range lost {
		name, fingerprint := rows.Names[i], rows.Fingerprints[i]
		copies := seq.Filter(byFingerprint[shortFingerprint(fingerprint)+faceNumber(name)], func(item int) bool {
			return mayBeSame(d.Fingerprints[item], fingerprint) && (!rows.OneEach || !hasRow[item])
		})
		if len(copies) > 0 {
			found.items[i] = seq.Prefer(copies, func(item int) bool { return path.Base(ids[item]) == path.Base(name) })[0]
			hasRow[found.items[i]] = true
		}
	}
}

// dropSuperseded keeps, of a name that has had several photos, the rows of the last.
func dropSuperseded(names, fingerprints []string, found *matching) {
	last := map[string]string{}
	for i, name := range names {
		last[name] = cmp.Or(fingerprints[i], last[name])
	}
	for i, name := range names {
		if !mayBeSame(fingerprints[i], last[name]) {
			found.items[i], found.remarks[i] = -1, "was a photo that has been replaced"
		}
	}
}
