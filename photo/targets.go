package photo

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/realpath"
	"facefold/photo/internal/xmp"
	"facefold/photo/sidecar"
)

// target is a sidecar that should hold what is written about a photo. It need not exist.
type target struct {
	path, realPath string
	// template is the sidecar that a new one starts as a copy of, or "".
	template string
}

// targetsOf returns NAME.EXT.xmp for darktable, digiKam and immich, and NAME.xmp for Lightroom.
func targetsOf(photo string, companions Companions) (targets []target) {
	add := func(path, template string) {
		realPath, err := realpath.Planned(path)
		if err != nil {
			realPath = path
		}
		if !slices.ContainsFunc(targets, func(t target) bool { return t.realPath == realPath }) {
			targets = append(targets, target{path: path, realPath: realPath, template: template})
		}
	}
	for _, file := range withTwins(photo, companions) {
		long, _ := companions.sidecarNamed(file + ".xmp")
		short, shortExists := companions.sidecarNamed(filenames.Stem(file) + ".xmp")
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
func (c Companions) sidecarNamed(path string) (spelled string, exists bool) {
	if slices.Contains(c.Sidecars, path) {
		return path, true
	}
	for _, other := range c.Sidecars {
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

// planEdits returns the edits that make some change in a photo's sidecars, but for those that it leaves as they are.
// The change returns nil if it has nothing to write.
func planEdits(
	photo string, targets []target, change func(target, *xmp.Packet) (*xmp.Packet, error),
) (edits []sidecar.Edit, err error) {
	for _, t := range targets {
		old, start, err := t.read()
		if err != nil {
			return nil, err
		}
		packet, err := xmp.Parse(start.Content)
		if err == nil {
			packet, err = change(t, packet)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", start.Path, err)
		}
		if packet == nil || bytes.Equal(packet.Bytes, old.Content) {
			continue
		}
		edit, err := sidecar.Change(photo, old, packet.Bytes)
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

// read returns the sidecar as it is, and the file that its new content starts from.
func (t target) read() (old, start sidecar.File, err error) {
	old, err = sidecar.Read(t.path)
	start = old
	if err == nil && isBlank(old) && t.template != "" {
		start, err = sidecar.Read(t.template)
	}
	if isBlank(start) {
		start.Content = []byte(xmp.Empty)
	}
	return old, start, err
}
