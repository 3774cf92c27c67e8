package photo

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/parallel"
	"facefold/internal/realpath"
	"facefold/photo/internal/xmp"
	"facefold/photo/sidecar"
)

// Award is the stars that one photo is to get, with its twins.
type Award struct {
	Path       string
	Companions Companions
	// Stars is 1 to 5, or 0 to leave the photo as it is.
	Stars int
}

// PlanStars returns for each award the edits of XMP sidecars that carry it out, or else why none can.
// It writes nothing.
//
// Photos may share a sidecar, as a.jpg and a.png do a.xmp.
// That gets the most stars of any of them, and is left as it is if one of them is.
func PlanStars(ctx context.Context, awards []Award) (edits [][]sidecar.Edit, faults []error, err error) {
	targets := make([][]target, len(awards))
	err = parallel.Blocks(ctx, len(awards), 1, func(i, _ int) { targets[i] = awards[i].targets() })
	if err != nil {
		return nil, nil, err
	}
	owners := ownersOf(targets, awards)
	edits = make([][]sidecar.Edit, len(awards))
	faults = make([]error, len(awards))
	err = parallel.Blocks(ctx, len(awards), 1, func(i, _ int) {
		if awards[i].Stars == 0 {
			return
		}
		isAnothers := func(t target) bool { return owners[t.realPath] != i }
		edits[i], faults[i] = awards[i].edits(slices.DeleteFunc(targets[i], isAnothers))
	})
	return edits, faults, err
}

// target is a sidecar that should hold a photo's stars. It need not exist.
type target struct {
	path, realPath string
	// template is the sidecar that a new one starts as a copy of, or "".
	template string
}

// targets are NAME.EXT.xmp for darktable, digiKam and immich, and NAME.xmp for Lightroom.
func (a Award) targets() (targets []target) {
	add := func(path, template string) {
		realPath, err := realpath.Planned(path)
		if err != nil {
			realPath = path
		}
		if !slices.ContainsFunc(targets, func(t target) bool { return t.realPath == realPath }) {
			targets = append(targets, target{path: path, realPath: realPath, template: template})
		}
	}
	for _, file := range withTwins(a.Path, a.Companions) {
		long, _ := a.sidecarNamed(file + ".xmp")
		short, shortExists := a.sidecarNamed(filenames.Stem(file) + ".xmp")
		template := ""
		if shortExists {
			template = short // darktable and immich stop reading it once the long name exists
		}
		add(long, template)
		if shortExists || lightroomReadsSidecarOf(file) {
			add(short, "")
		}
	}
	return targets
}

// sidecarNamed returns the path as an existing sidecar spells it, if there is one.
func (a Award) sidecarNamed(path string) (spelled string, exists bool) {
	if slices.Contains(a.Companions.Sidecars, path) {
		return path, true
	}
	for _, other := range a.Companions.Sidecars {
		if nameKey(other) == nameKey(path) {
			return other, true
		}
	}
	return path, false
}

// lightroomReadsSidecarOf is false for the formats that Lightroom writes its metadata into.
func lightroomReadsSidecarOf(file string) bool {
	return filenames.IsRaw(file) && !strings.EqualFold(filepath.Ext(file), ".dng")
}

// ownersOf returns the award that decides each sidecar's stars.
func ownersOf(targets [][]target, awards []Award) map[string]int {
	owners := map[string]int{}
	for i, award := range awards {
		for _, t := range targets[i] {
			owner, isShared := owners[t.realPath]
			isLeft := isShared && awards[owner].Stars == 0
			if !isShared || award.Stars == 0 || !isLeft && award.Stars > awards[owner].Stars {
				owners[t.realPath] = i
			}
		}
	}
	return owners
}

// edits leaves out the sidecars that have the stars already.
func (a Award) edits(targets []target) (edits []sidecar.Edit, err error) {
	for _, t := range targets {
		old, err := sidecar.Read(t.path)
		if err != nil {
			return nil, err
		}
		start := old
		if isBlank(old) && t.template != "" {
			if start, err = sidecar.Read(t.template); err != nil {
				return nil, err
			}
		}
		if isBlank(start) {
			start.Content = []byte(xmp.Empty)
		}
		content, err := withStars(start.Content, a.Stars)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", start.Path, err)
		}
		if bytes.Equal(content, old.Content) {
			continue
		}
		edit, err := sidecar.Change(a.Path, old, content)
		if err != nil {
			return nil, err
		}
		if start.Path != old.Path && start.Exists {
			edit.CopyOf = start.Path
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// withStars also renews the copies that a manager has made of earlier stars, which would else pass for a person's.
func withStars(content []byte, stars int) ([]byte, error) {
	if stars < 1 || stars > len(percents) {
		return nil, fmt.Errorf("a photo can get 1 to 5 stars, not %d", stars)
	}
	packet, err := xmp.Parse(content)
	if err != nil {
		return nil, err
	}
	for _, property := range starProperties {
		if property.Property != xmpRating && packet.Get(property.Property) == "" {
			continue
		}
		number := stars
		if property.isPercent {
			number = percents[stars-1]
		}
		if packet, err = packet.With(property.Property, number); err != nil {
			return nil, err
		}
	}
	if packet, err = packet.With(mark, stars); err != nil {
		return nil, err
	}
	return packet.Bytes, nil
}
