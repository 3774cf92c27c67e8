package study

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
	"facefold/ratings"
	"facefold/session"
)

// Kind says what a trial is for.
type Kind string

// The kinds of trial.
const (
	Main     Kind = "main"
	Repeat   Kind = "repeat"
	Practice Kind = "practice"
	Check    Kind = "check"
)

// trial is one question to one person.
type trial struct {
	Block int     `json:"block"`
	Kind  Kind    `json:"kind"`
	About subject `json:"about"`
	// Expected is the answer that a check names. A check shows no photo.
	Expected string `json:"expected,omitempty"`
}

func (t trial) photos() []int {
	if t.Kind == Check {
		return nil
	}
	return t.About.photos()
}

func (t trial) isScored() bool { return t.Kind == Main || t.Kind == Repeat }

// dealt is what one person was given.
type dealt struct {
	// Number counts the participants from 1, and Seat is the row of the Latin square that orders their blocks.
	Number int `json:"number"`
	Seat   int `json:"seat"`
	// Seats has their place among the raters of each block that they got.
	Seats  map[int]int `json:"seats"`
	Trials []trial     `json:"trials"`
}

// holding is what the others have answered in one block, or are still expected to.
type holding struct {
	// counts has each stimulus's number of main trials, and lefts how many more had it on the left than on the right.
	counts, lefts []int
	// shown counts the trials of each pair, by its sides.
	shown map[subject]int
	seats map[int]bool
}

func newHolding(stimuli int) *holding {
	return &holding{make([]int, stimuli), make([]int, stimuli), map[subject]int{}, map[int]bool{}}
}

func (h *holding) add(about subject) {
	h.counts[about[0]]++
	if about[0] != about[1] {
		h.counts[about[1]]++
		h.lefts[about[0]]++
		h.lefts[about[1]]--
		h.shown[about]++
	}
}

func (h *holding) times(about subject) int {
	if about[0] == about[1] {
		return h.counts[about[0]]
	}
	return h.shown[about] + h.shown[about.swapped()]
}

// take adds a subject on the sides that it has had less, or else that its photos have had less.
func (h *holding) take(about subject) subject {
	if cmp.Or(h.shown[about]-h.shown[about.swapped()], h.lefts[about[0]]-h.lefts[about[1]]) > 0 {
		about = about.swapped()
	}
	h.add(about)
	return about
}

func lowestFree(taken map[int]bool) (seat int) {
	for taken[seat] {
		seat++
	}
	return seat
}

// dealer deals trials from a drawing.
type dealer struct {
	drawing
	protocol Protocol
	// turns has, for each stimulus, where its first, second and later ratings stand in the drawn order.
	turns [][]int
	// open lists the stimuli that may be shown, those first that come first in that order.
	open   []int
	isOpen []bool
}

func newDealer(d drawing, p Protocol, isOpen []bool) *dealer {
	turns := make([][]int, len(d.Stimuli))
	for turn, place := range d.Order {
		turns[place] = append(turns[place], turn)
	}
	_, open := seq.Index(slices.Concat(d.Order, d.random(0).Perm(len(d.Stimuli))))
	open = seq.Filter(open, func(place int) bool { return isOpen[place] })
	return &dealer{drawing: d, protocol: p, turns: turns, open: open, isOpen: isOpen}
}

func (d *dealer) canShow(about subject) bool { return d.isOpen[about[0]] && d.isOpen[about[1]] }

// deal gives the next person their trials. held has an entry for each block, and seats lists the rows in use.
func (d *dealer) deal(number int, seats map[int]bool, held []*holding) *dealt {
	result := &dealt{Number: number, Seat: lowestFree(seats), Seats: map[int]int{}}
	random := d.random(number)
	for _, block := range latinRow(len(d.protocol.Blocks), result.Seat)[:d.protocol.blocksEach()] {
		h := held[block]
		result.Seats[block] = lowestFree(h.seats)
		var subjects []subject
		if d.protocol.Design == Different {
			subjects = d.ownSubjects(d.protocol.Blocks[block], h, random)
		} else {
			subjects = d.sharedSubjects(block, result.Seats[block], h)
		}
		result.Trials = append(result.Trials, d.schedule(block, subjects, random)...)
	}
	return result
}

// latinRow returns a row of a Williams square, in which each of n things has each place, and follows each other one,
// equally often. That takes n rows, or for an odd n twice as many.
func latinRow(n, row int) []int {
	order := seq.Tabulate(n, func(place int) int {
		if place%2 == 1 {
			return (row + (place+1)/2) % n
		}
		return (row + n - place/2) % n
	})
	if n%2 == 1 && row/n%2 == 1 {
		slices.Reverse(order)
	}
	return order
}

// sharedSubjects gives every second seat the reverse of the order before, so each subject has the same mean place.
func (d *dealer) sharedSubjects(block, seat int, h *holding) []subject {
	set := seq.Filter(d.Sets[block], d.canShow)
	purpose := -1 - (seat/2*len(d.Sets) + block)
	subjects := seq.At(set, d.random(purpose).Perm(len(set)))
	if seat%2 == 1 {
		slices.Reverse(subjects)
	}
	return seq.Map(subjects, h.take)
}

// ownSubjects takes a few subjects that others get too, and then those whose next rating is worth most.
func (d *dealer) ownSubjects(b Block, h *holding, random *rand.Rand) (subjects []subject) {
	count := min(b.Trials, b.possibleTrials(len(d.open)))
	isTaken := map[subject]bool{}
	take := func(about subject) {
		if !isTaken[about.unsided()] {
			isTaken[about.unsided()] = true
			subjects = append(subjects, h.take(about))
		}
	}
	for _, about := range d.anchors(b, h, commonTrials(count)) {
		take(about)
	}
	size := b.photosInTrial()
	for extra := 0; len(subjects) < count; extra++ {
		// Only if a pair comes up twice is there another round. Each has more photos to choose from.
		queue := d.queue(h)
		if !b.Pairs {
			queue = seq.Filter(queue, func(place int) bool { return !isTaken[subject{place, place}] })
		}
		queue = queue[:min(len(queue), size*(count-len(subjects))+extra)]
		queue = seq.At(queue, random.Perm(len(queue)))
		for at := 0; at+size <= len(queue) && len(subjects) < count; at += size {
			take(subject{queue[at], queue[at+size-1]})
		}
	}
	return seq.At(subjects, random.Perm(len(subjects)))
}

// ratersOfAnchor is how many people get one common subject. Several ratings of one photo show the raters' errors,
// and about so many tell most about those for their price.
const ratersOfAnchor = 8

// commonTrials is how many of a person's trials serve to compare raters.
func commonTrials(count int) int { return (count + 7) / 8 }

// anchors returns the first subjects that still lack raters. The very first ones take fewer, so that each ends at
// another time. Every rater is thus linked to those before and after.
func (d *dealer) anchors(b Block, h *holding, count int) (subjects []subject) {
	size := b.photosInTrial()
	for at := 0; (at+1)*size <= len(d.open) && len(subjects) < count; at++ {
		about := subject{d.open[at*size], d.open[(at+1)*size-1]}
		quota := min(ratersOfAnchor, max(2, ratersOfAnchor*(at+1)/count))
		if h.times(about) < quota {
			subjects = append(subjects, about)
		}
	}
	return subjects
}

// queue lists the stimuli by when their next rating comes in the drawn order. That order trusts the features, which
// may know nothing of a trait. So any photo's turn comes once it is one and a half ratings behind the average.
func (d *dealer) queue(h *holding) []int {
	turn := func(place int) int {
		count := h.counts[place]
		latest := (2*count + 3) * len(d.open) / 2
		if count < len(d.turns[place]) {
			return min(d.turns[place][count], latest)
		}
		return latest
	}
	queue := slices.Clone(d.open)
	slices.SortStableFunc(queue, func(a, b int) int { return turn(a) - turn(b) })
	return queue
}

// schedule puts the practice before a block's subjects, the repeats after them, and the checks among them.
func (d *dealer) schedule(block int, subjects []subject, random *rand.Rand) []trial {
	b := d.protocol.Blocks[block]
	var trials []trial
	add := func(kind Kind, subjects ...subject) {
		for _, about := range subjects {
			trials = append(trials, trial{Block: block, Kind: kind, About: about})
		}
	}
	add(Main, subjects...)
	// The repeats come from the first half, in its order, so that none follows close on its first showing.
	repeats := min(b.Repeats, len(subjects))
	early := random.Perm(max(repeats, len(subjects)/2))[:repeats]
	add(Repeat, seq.Map(seq.At(subjects, seq.Distinct(early)), subject.swapped)...)

	named := seq.Filter(b.options(), func(o session.Option) bool { return !b.Pairs || o.Value != ratings.Tie })
	for k, length := b.Checks, len(trials); k > 0; k-- {
		at := (length*(k-1) + random.IntN(max(length, 1))) / b.Checks
		check := trial{Block: block, Kind: Check, Expected: named[random.IntN(len(named))].Value}
		trials = slices.Insert(trials, min(at+1, length), check)
	}
	scored := trials
	trials = nil
	add(Practice, d.practice(b, subjects)...)
	return append(trials, scored...)
}

// practice prefers photos that the person will not be asked about. The first in the drawn order show the range.
func (d *dealer) practice(b Block, asked []subject) (subjects []subject) {
	isAsked := map[int]bool{}
	for _, about := range asked {
		isAsked[about[0]], isAsked[about[1]] = true, true
	}
	photos := seq.Filter(d.open, func(place int) bool { return !isAsked[place] })
	photos = append(photos, seq.Filter(d.open, func(place int) bool { return isAsked[place] })...)
	size := b.photosInTrial()
	for at := 0; at+size <= len(photos) && len(subjects) < b.Practice; at += size {
		subjects = append(subjects, subject{photos[at], photos[at+size-1]})
	}
	return subjects
}

// reach returns the stimuli that a block can ask about, and one person's number of main trials in it.
func (d *dealer) reach(block int) (shown []int, trials int) {
	if b := d.protocol.Blocks[block]; d.protocol.Design == Different {
		return d.open, min(b.Trials, b.possibleTrials(len(d.open)))
	}
	set := seq.Filter(d.Sets[block], d.canShow)
	for _, about := range set {
		shown = append(shown, about[:]...)
	}
	return seq.Distinct(shown), len(set)
}
