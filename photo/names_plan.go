package photo

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/photo/internal/xmp"
	"facefold/photo/sidecar"
)

// Naming is the names that one photo is to get, with its twins.
type Naming struct {
	Path       string
	Companions Companions
	// Faces is empty to leave the photo as it is.
	Faces []NamedFace
}

// NamingPlan is what it takes to carry out a [Naming].
type NamingPlan struct {
	Edits []sidecar.Edit
	// Others has for each face the different name that somebody has given it in another program, or "".
	// Such a face is left as it is.
	Others []string
	// Removed tells for each face whether a person has removed this name since facefold wrote it.
	// It is not written again.
	Removed []bool
	// Fault says why the photo cannot get its names. It then has no edits.
	Fault error
}

// PlanNames returns for each naming the edits of XMP sidecars that add its regions and keywords. It writes nothing.
//
// A sidecar that two photos share, as a.jpg and a.png do a.xmp, is left, since a region is a place in one picture.
func PlanNames(ctx context.Context, namings []Naming) ([]NamingPlan, error) {
	targets := make([][]target, len(namings))
	err := parallel.Blocks(ctx, len(namings), 1, func(i, _ int) {
		targets[i] = targetsOf(namings[i].Path, namings[i].Companions)
	})
	if err != nil {
		return nil, err
	}
	sharers := map[string]int{}
	for _, t := range slices.Concat(targets...) {
		sharers[t.realPath]++
	}
	isShared := func(t target) bool { return sharers[t.realPath] > 1 }
	plans := make([]NamingPlan, len(namings))
	return plans, parallel.Blocks(ctx, len(namings), 1, func(i, _ int) {
		if len(namings[i].Faces) > 0 {
			plan, fault := namings[i].plan(slices.DeleteFunc(targets[i], isShared))
			plan.Fault = fault
			plans[i] = plan
		}
	})
}

func (n Naming) plan(targets []target) (plan NamingPlan, err error) {
	s := newShot(n.Path, n.Companions)
	own, err := s.frameOf(n.Path)
	if err != nil {
		return NamingPlan{}, err
	}
	markings, _, err := s.markings()
	if err != nil {
		return NamingPlan{}, err
	}
	last := standingOf(markings)
	wanted := plan.place(n.Faces, last, image.Rectangle{Max: own.photo})

	targets = slices.DeleteFunc(targets, func(t target) bool { // a twin that has no preview, or another shape
		_, err := s.frameOf(s.describedBy(t.path))
		return err != nil
	})
	if len(targets) == 0 {
		return NamingPlan{}, fmt.Errorf("%s shares its sidecar with another photo", n.Path)
	}
	plan.Edits, err = planEdits(n.Path, targets, func(t target, packet *xmp.Packet) (*xmp.Packet, error) {
		file := s.describedBy(t.path)
		return withRegions(packet, file, s.frames[file], wanted, last.removed)
	})
	if err == nil && len(plan.Edits) > 0 {
		err = s.keepStars(plan.Edits)
	}
	if err != nil {
		return NamingPlan{}, err
	}
	return plan, nil
}

// standingOf returns the marking that counts, with the names that it lacks and that were removed from any file.
func standingOf(markings []marking) (last marking) {
	if len(markings) == 0 {
		return last
	}
	last = markings[len(markings)-1]
	removed := slices.Concat(seq.Map(markings, func(m marking) traces { return m.removed })...)
	last.removed = seq.Filter(removed, func(t trace) bool { return !slices.ContainsFunc(last.regions, t.isOf) })
	return last
}

// place returns the standing regions with one for each face, and notes in the plan why a face gets none.
func (p *NamingPlan) place(faces []NamedFace, last marking, picture image.Rectangle) []region {
	standing := seq.Filter(last.regions, func(r region) bool { return !r.box.Empty() })
	p.Others = make([]string, len(faces))
	p.Removed = make([]bool, len(faces))
	var added []region
	for i, face := range faces {
		r := region{name: strings.TrimSpace(face.Name), kind: faceKind, box: face.Box.Intersect(picture), isOwn: true}
		if slices.ContainsFunc(standing, r.equals) {
			continue
		}
		if last.removed.have(r) {
			p.Removed[i] = true
			continue
		}
		at := slices.IndexFunc(standing, r.contradicts)
		if at < 0 {
			at = slices.IndexFunc(standing, r.isIgnoredBy)
		}
		if at >= 0 && !standing[at].isOwn {
			p.Others[i] = standing[at].name
			continue
		}
		if at < 0 {
			at = slices.IndexFunc(standing, r.fills)
		}
		if at >= 0 {
			r.box, r.details = standing[at].box, standing[at].details
			standing = slices.Delete(standing, at, at+1)
		}
		added = append(added, r)
	}
	return append(standing, added...)
}

func (r region) equals(other region) bool {
	return r.name == other.name && r.isNamedFace() == other.isNamedFace() && fitOf(r.box, other.box) > 0
}

// contradicts tells whether the two give one face different names.
func (r region) contradicts(other region) bool {
	return r.name != other.name && r.isNamedFace() && other.isNamedFace() && fitOf(r.box, other.box) > 0
}

// withRegions returns the sidecar of a file with all the wanted regions, or nil if it lacks none of facefold's
// and contradicts none.
// Programs read a sidecar in place of what is inside the photo, so it must have the others' regions too.
func withRegions(packet *xmp.Packet, file string, f frame, wanted []region, removed traces) (*xmp.Packet, error) {
	present, err := f.regionsIn(packet)
	if err != nil {
		return nil, err
	}
	missing := seq.Filter(wanted, func(r region) bool { return !slices.ContainsFunc(present, r.equals) })
	needsWriting := func(r region) bool { return r.isOwn || slices.ContainsFunc(present, r.contradicts) }
	if !slices.ContainsFunc(missing, needsWriting) {
		return nil, nil
	}
	if packet, err = withEmbeddedKeywords(packet, file); err != nil {
		return nil, err
	}
	for _, r := range present { // this file becomes the newest, and must not bring such a name back
		if r.isOwn && removed.have(r) {
			if packet, err = withoutRegion(packet, f, r.equals, wanted); err != nil {
				return nil, err
			}
		}
	}
	for _, r := range missing {
		if packet, err = withoutEarlierName(packet, f, r, wanted); err == nil {
			packet, err = withoutRegion(packet, f, r.fills, wanted)
		}
		if err != nil {
			return nil, err
		}
	}
	return withAdded(packet, f, missing, present)
}

// withAdded returns the packet with more regions, and a keyword and a trace for each of facefold's.
func withAdded(packet *xmp.Packet, f frame, regions, present []region) (_ *xmp.Packet, err error) {
	given := slices.Clone(regions)
	for i, r := range given { // before any is added, since two faces may have one name
		isAdded := func(other region) bool { return other.name == r.name && other.addedKeyword }
		given[i].addedKeyword = !subjects.has(packet, r.name) || slices.ContainsFunc(present, isAdded)
	}
	for _, r := range given {
		if packet, err = f.withRegion(packet, r); err == nil && r.isOwn {
			packet, err = withKeyword(packet, r.name)
		}
		if err == nil && r.isOwn {
			packet, err = f.withTrace(packet, r)
		}
		if err != nil {
			return nil, err
		}
	}
	return packet, nil
}

// withoutEarlierName removes the region in which facefold gave a face another name.
func withoutEarlierName(packet *xmp.Packet, f frame, r region, wanted []region) (*xmp.Packet, error) {
	present, err := f.regionsIn(packet)
	at := slices.IndexFunc(present, r.contradicts)
	if at < 0 {
		return packet, err
	}
	earlier := present[at]
	if !earlier.isOwn {
		const format = "it has %q for the face that a newer file has as %q: have your photo manager write it again"
		return nil, fmt.Errorf(format, earlier.name, r.name)
	}
	return withoutRegion(packet, f, r.contradicts, wanted)
}

// withoutRegion removes the first region that is meant, if there is one, and the keyword that facefold added for it.
func withoutRegion(packet *xmp.Packet, f frame, isMeant func(region) bool, wanted []region) (*xmp.Packet, error) {
	present, err := f.regionsIn(packet)
	at := slices.IndexFunc(present, isMeant)
	if at < 0 {
		return packet, err
	}
	earlier := present[at]
	packet, err = packet.WithoutItem(earlier.item)
	isStillThere := slices.ContainsFunc(wanted, func(other region) bool { return other.name == earlier.name })
	if err != nil || isStillThere || !earlier.addedKeyword {
		return packet, err
	}
	return withoutKeyword(packet, earlier.name)
}
