package study

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
	"facefold/library"
	"facefold/ratings"
	"facefold/score"
)

// mostStimuli bounds the photos that are dealt. Any others get predicted norms.
const mostStimuli = 20_000

// drawing is the part of a design that is drawn before anyone joins. Its numbers are places among the stimuli.
type drawing struct {
	Seed    uint64     `json:"seed"`
	Stimuli []stimulus `json:"stimuli"`
	// Order lists where each further rating lowers the norms' error most. It is for the design [Different].
	Order []int `json:"order,omitempty"`
	// Sets has, for each block of the other designs, what everyone is asked about.
	Sets [][]subject `json:"sets,omitempty"`
}

// stimulus is a photo, or a face in one, as it was when the study began.
type stimulus struct {
	ID          string `json:"id"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Box has a face's left, top, right and bottom.
	Box         [4]int `json:"box,omitzero"`
	Orientation int    `json:"orientation,omitzero"`
}

func (s stimulus) box() image.Rectangle { return image.Rect(s.Box[0], s.Box[1], s.Box[2], s.Box[3]) }

// subject is what a trial is about: the left and the right photo of a pair, or one photo twice.
type subject [2]int

func (s subject) swapped() subject { return subject{s[1], s[0]} }

// unsided is the same for a pair on either sides.
func (s subject) unsided() subject { return subject{min(s[0], s[1]), max(s[0], s[1])} }

// photos lists the one or two.
func (s subject) photos() []int { return slices.Compact(s[:]) }

// drawer draws a design. It counts the rows of the views.
type drawer struct {
	items    *library.Collection
	prepared *score.Items
	// open lists the rows that may be shown, and shut the others.
	open, shut []int
}

// draw returns the drawing for a protocol. begun lists, by item, what an earlier release has asked already.
func (s *Study) draw(ctx context.Context, begun []subject) (drawing, error) {
	d, err := s.newDrawer(ctx)
	if err != nil {
		return drawing{}, err
	}
	result := drawing{Seed: s.options.Seed}
	if s.plan.Design == Different {
		// Past three ratings each, equal numbers are about as good as any.
		const ratingsEach, mostDrawn = 3, 6000
		rows := seq.Spaced(d.open, mostStimuli)
		order, err := d.prepared.RatingOrder(ctx, rows, min(ratingsEach*len(rows), mostDrawn))
		places := seq.Places(rows)
		result.Stimuli, result.Order = d.stimuli(rows), seq.Map(order, func(row int) int { return places[row] })
		return result, err
	}
	begun = seq.Map(begun, func(about subject) subject { return subject(seq.At(s.items.Rows, about[:])) })
	begun = seq.Filter(begun, func(about subject) bool { return min(about[0], about[1]) >= 0 })
	var shown []int
	for _, b := range s.plan.Blocks {
		set, err := d.sample(ctx, b, begun)
		if err != nil {
			return drawing{}, err
		}
		result.Sets = append(result.Sets, set)
		for _, about := range set {
			shown = append(shown, about[:]...)
		}
	}
	rows := seq.Distinct(slices.Concat(shown, d.spare(shown, s.plan.Blocks)))
	places := seq.Places(rows)
	for _, set := range result.Sets {
		for at, about := range set {
			set[at] = subject{places[about[0]], places[about[1]]}
		}
	}
	result.Stimuli = d.stimuli(rows)
	return result, nil
}

func (s *Study) newDrawer(ctx context.Context) (*drawer, error) {
	const fewest = 2
	d := &drawer{items: s.items}
	for row, item := range s.items.Usable() {
		if s.isLeftOut[item] {
			d.shut = append(d.shut, row)
		} else {
			d.open = append(d.open, row)
		}
	}
	if len(d.open) < fewest {
		return nil, fmt.Errorf("a study needs at least %d photos that can be read, and has %d", fewest, len(d.open))
	}
	axes, err := s.items.Source.Words()
	if err != nil {
		return nil, err
	}
	d.prepared, err = score.Prepare(ctx, s.items.Views, score.Settings{Seed: s.options.Seed, Words: axes})
	return d, err
}

func (d *drawer) stimuli(rows []int) []stimulus {
	return seq.Map(seq.At(d.items.Usable(), rows), func(item int) stimulus {
		s := stimulus{ID: sheet.ValidText(d.items.IDs[item])}
		if d.items.Fingerprints != nil {
			s.Fingerprint = d.items.Fingerprints[item]
		}
		box := boxOf(d.items, item)
		s.Box = [4]int{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y}
		if d.items.Orientations != nil && d.items.AreFaces() {
			s.Orientation = d.items.Orientations[item]
		}
		return s
	})
}

// boxOf is empty for a whole photo.
func boxOf(items *library.Collection, item int) image.Rectangle {
	if items.Boxes == nil || !items.AreFaces() {
		return image.Rectangle{}
	}
	return items.Boxes[item]
}

// spare returns some rows for practice, which nobody is asked about.
func (d *drawer) spare(shown []int, blocks []Block) []int {
	isShown, needed := seq.Set(shown), 0
	for _, b := range blocks {
		needed = max(needed, b.Practice*b.photosInTrial())
	}
	if needed == 0 {
		return nil
	}
	return seq.Spaced(seq.Filter(d.open, func(row int) bool { return !isShown[row] }), needed)
}

// sample returns what everyone gets in a block: what was begun, and then what suggest lists with no ratings.
func (d *drawer) sample(ctx context.Context, b Block, begun []subject) ([]subject, error) {
	count := b.possibleTrials(len(d.open))
	if b.Trials > 0 {
		count = min(count, b.Trials)
	} else if count > mostTrials {
		const format = "%q would take %s from each person, and the limit is %d: choose another design"
		return nil, fmt.Errorf(format, b.Trait, words.Count(count, "trial"), mostTrials)
	}
	suggested, err := d.suggest(ctx, b, count)
	if err != nil {
		return nil, err
	}
	var set []subject
	isTaken := map[subject]bool{}
	take := func(about subject) {
		isOpen := !slices.Contains(d.shut, about[0]) && !slices.Contains(d.shut, about[1])
		if isOpen && !isTaken[about.unsided()] && len(set) < count {
			isTaken[about.unsided()] = true
			set = append(set, about)
		}
	}
	for _, about := range slices.Concat(begun, suggested) {
		take(about)
	}
	// Suggested pairs use each photo once. More take the photos round a ring, each with the next, then the one after.
	for at, n := len(d.open), len(d.open); b.Pairs && len(set) < count; at++ {
		take(subject{d.open[at%n], d.open[(at+at/n)%n]})
	}
	return set, nil
}

func (d *drawer) suggest(ctx context.Context, b Block, count int) ([]subject, error) {
	if b.Pairs {
		pairs, err := d.prepared.SuggestPairs(ctx, count)
		return seq.Map(pairs, func(pair [2]int) subject { return pair }), err
	}
	rows, err := d.prepared.Suggest(ctx, count, nil, d.shut)
	return seq.Map(rows, func(row int) subject { return subject{row, row} }), err
}

// hasFaces tells whether the stimuli are cut from their photos.
func (d drawing) hasFaces() bool { return !d.Stimuli[0].box().Empty() }

// find returns the item that each stimulus is now, or -1. It follows a rename, and never takes another picture.
func (d drawing) find(items *library.Collection) ([]int, error) {
	references := ratings.References{
		Names:        seq.Map(d.Stimuli, func(s stimulus) string { return s.ID }),
		Fingerprints: seq.Map(d.Stimuli, func(s stimulus) string { return s.Fingerprint }),
		OneEach:      true,
	}
	if d.hasFaces() {
		references.Boxes = seq.Map(d.Stimuli, stimulus.box)
		references.Orientations = seq.Map(d.Stimuli, func(s stimulus) int { return s.Orientation })
	}
	return items.Matcher().Follow(references)
}

// isSound tells whether a stored drawing fits its protocol.
func (d drawing) isSound(p Protocol) bool {
	places := slices.Clone(d.Order)
	for _, about := range slices.Concat(d.Sets...) {
		places = append(places, about[:]...)
	}
	hasSets := p.Design == Different || len(d.Sets) == len(p.Blocks)
	return hasSets && len(places) > 0 && slices.Min(places) >= 0 && slices.Max(places) < len(d.Stimuli)
}

// random returns a generator for one purpose, which is the same in each run.
func (d drawing) random(purpose int) *rand.Rand {
	return rand.New(rand.NewPCG(d.Seed, uint64(purpose)))
}
