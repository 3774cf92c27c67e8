package photo

import (
	"context"
	"fmt"
	"slices"

	"facefold/internal/parallel"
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
	err = parallel.Blocks(ctx, len(awards), 1, func(i, _ int) {
		targets[i] = targetsOf(awards[i].Path, awards[i].Companions)
	})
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
		edits[i], faults[i] = awards[i].plan(slices.DeleteFunc(targets[i], isAnothers))
	})
	return edits, faults, err
}

func (a Award) plan(targets []target) ([]sidecar.Edit, error) {
	star := func(_ target, packet *xmp.Packet) (*xmp.Packet, error) { return withStars(packet, a.Stars) }
	edits, err := planEdits(a.Path, targets, star)
	if err == nil {
		err = newShot(a.Path, a.Companions).keepNames(edits)
	}
	if err != nil {
		return nil, err
	}
	return edits, nil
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

// withStars also renews the copies that a manager has made of earlier stars, which would else pass for a person's.
func withStars(packet *xmp.Packet, stars int) (_ *xmp.Packet, err error) {
	if stars < 1 || stars > len(percents) {
		return nil, fmt.Errorf("a photo can get 1 to 5 stars, not %d", stars)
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
	return packet.With(mark, stars)
}
