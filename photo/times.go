package photo

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"facefold/internal/seq"
	"facefold/photo/sidecar"
)

// Where a photo's files disagree, the newest counts. Writing names must not change which stars count,
// nor writing stars which names do. This file has the sidecars keep their times where it would.

// keepTimes has each sidecar keep its time, or take that of the one that it is a copy of.
func keepTimes(edits []sidecar.Edit) {
	for i, edit := range edits {
		if info, err := os.Stat(cmp.Or(edit.CopyOf, edit.Path)); err == nil {
			edits[i].Dated = info.ModTime()
		}
	}
}

// keepStars is for the edits that write names.
func (s *shot) keepStars(edits []sidecar.Edit) error {
	verdicts, err := s.verdicts()
	differs := func(v verdict) bool { return v.kind != verdicts[0].kind || v.stars != verdicts[0].stars }
	if slices.ContainsFunc(verdicts, differs) {
		keepTimes(edits)
	}
	return err
}

// keepNames is for the edits that write stars.
func (s *shot) keepNames(edits []sidecar.Edit) error {
	if !slices.ContainsFunc(edits, func(e sidecar.Edit) bool { return !e.Creates() || e.CopyOf != "" }) {
		return nil // a sidecar that starts empty has no regions
	}
	markings, _, err := s.markings()
	if err != nil {
		return err
	}
	isEdited := func(path string) bool {
		return slices.ContainsFunc(edits, func(e sidecar.Edit) bool { return e.Path == path || e.CopyOf == path })
	}
	isOverruled := func(m marking) bool { return isEdited(m.path) && !m.agrees(markings[len(markings)-1]) }
	stale := slices.IndexFunc(markings, isOverruled)
	if stale < 0 {
		return nil
	}
	keepTimes(edits)

	// A newer sidecar with 0 stars would then read as if a person had removed the new ones.
	verdicts, err := s.verdicts()
	for _, v := range verdicts {
		isOther := !isEdited(v.path) && !isVersion(v.path, s.path, s.companions)
		if v.kind == zero && isOther && v.modified.After(markings[stale].modified) {
			const format = "%s has other names than a newer file: have your photo manager write it again"
			return fmt.Errorf(format, markings[stale].path)
		}
	}
	return err
}

// agrees tells whether two files have the same names on the same faces.
func (m marking) agrees(other marking) bool {
	covers := func(a, b marking) bool {
		isLacking := func(r region) bool { return r.isNamedFace() && !slices.ContainsFunc(a.regions, r.equals) }
		return !slices.ContainsFunc(b.regions, isLacking)
	}
	return covers(m, other) && covers(other, m)
}

// verdicts returns those of the shot's files that say anything of stars.
func (s *shot) verdicts() ([]verdict, error) {
	verdicts, err := sidecarVerdicts(s.companions.Sidecars)
	if err != nil {
		return nil, err
	}
	for _, file := range withTwins(s.path, s.companions) {
		inside, err := embeddedVerdict(file)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, inside)
	}
	return seq.Filter(verdicts, func(v verdict) bool { return v.kind != silent }), nil
}
