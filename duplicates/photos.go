package duplicates

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"facefold/duplicates/compare"
	"facefold/internal/parallel"
	"facefold/internal/seq"
)

// Digest is equal for files with the same content.
type Digest [16]byte

// Seen is what a quick look at a photo gives. One that cannot be read has no thumbnails.
type Seen struct {
	Digest     Digest
	Thumbnails []compare.Thumbnail
}

// Photos gives a [Finder] the photo of each row.
type Photos interface {
	// Look has an entry for each of the rows.
	Look(ctx context.Context, rows []int) ([]Seen, error)
	// Read returns what [facefold/photo.Read] does. Goroutines may call it.
	Read(row int) ([]byte, error)
	// Remember returns the numbers that compute gave for this key, in an earlier run or now. Goroutines may call it.
	Remember(key string, compute func() ([]float32, error)) ([]float32, error)
}

// Evidence is what a [Finder] knows of the rows beside their features. No field may be nil.
type Evidence struct {
	Photos Photos
	// Version changes whenever a photo, the order of the rows or the candidates do.
	// Unless it is empty, the finder remembers the groups under it.
	Version string
	// Times has the capture time of each row, or zero.
	Times []time.Time
	// Faces is asked only about the frames of likely bursts.
	Faces FaceReader
	// Progress counts those frames, and Warn hears if a model for them is missing. Goroutines may call them.
	Progress func(done, total int64)
	Warn     func(message string)
}

// revision must change whenever a verdict would.
const revision = "compare 3"

// photoJudge compares thumbnails, and then the files of those that may be copies.
type photoJudge struct {
	Evidence
	seen      map[int]Seen
	portraits map[int]*portrait
	// Each of these maps two digests to a function that computes their match, layout or verdict once.
	glances, layouts, inspections sync.Map
	// decoding limits how many pairs or frames are held at their full size.
	decoding chan struct{}
	// facesFailure and eyesFailure hold the first error of those models.
	facesFailure, eyesFailure atomic.Pointer[error]
	// isIncomplete is set once a photo could not be read, or a model not be had. The next run may find more.
	isIncomplete atomic.Bool
}

func newPhotoJudge(evidence Evidence) *photoJudge {
	const atOnce = 6
	return &photoJudge{
		Evidence:  evidence,
		seen:      map[int]Seen{},
		portraits: map[int]*portrait{},
		decoding:  make(chan struct{}, atOnce),
	}
}

func (j *photoJudge) look(ctx context.Context, rows []int) error {
	rows = seq.Distinct(seq.Filter(rows, func(row int) bool { _, has := j.seen[row]; return !has }))
	if len(rows) == 0 {
		return nil
	}
	all, err := j.Photos.Look(ctx, rows)
	for i := range all {
		j.seen[rows[i]] = all[i]
		if !j.isReadable(rows[i]) {
			j.isIncomplete.Store(true)
		}
	}
	return err
}

// scope widens a large part of a large collection to the whole. That takes longer once, and then serves any such part.
func (j *photoJudge) scope(rows []int) []int {
	const fewest, mostGrowth = 1000, 10
	if j.Version != "" && len(rows) > fewest && mostGrowth*len(rows) >= len(j.Times) {
		return seq.UpTo(len(j.Times))
	}
	return rows
}

var errIncomplete = errors.New("the evidence is incomplete")

func (j *photoJudge) remember(key string, compute func() ([]int, error)) (numbers []int, err error) {
	if j.Version == "" {
		return compute()
	}
	packed, err := j.Photos.Remember(fmt.Sprintf("%s, %s, in %s", revision, key, j.Version), func() ([]float32, error) {
		if numbers, err = compute(); err == nil && j.isIncomplete.Load() {
			return nil, errIncomplete
		}
		return packNumbers(numbers), err
	})
	if errors.Is(err, errIncomplete) {
		return numbers, nil
	} else if err != nil {
		return nil, err
	}
	return unpackNumbers(packed), nil
}

// packNumbers starts with a 0, since an empty list cannot be remembered.
func packNumbers(numbers []int) []float32 {
	packed := []float32{0}
	for _, number := range numbers {
		packed = append(packed, math.Float32frombits(uint32(number)))
	}
	return packed
}

func unpackNumbers(packed []float32) []int {
	return seq.Map(packed[1:], func(value float32) int { return int(math.Float32bits(value)) })
}

func (j *photoJudge) propose(ctx context.Context, rows []int, seed uint64) ([]Pair, error) {
	if err := j.look(ctx, rows); err != nil {
		return nil, err
	}
	return outlinePairs(ctx, seq.Filter(rows, j.isReadable), j.seen, seed)
}

func (j *photoJudge) isReadable(row int) bool { return len(j.seen[row].Thumbnails) > 0 }

func rowsOf(pairs []Pair) (rows []int) {
	for _, p := range pairs {
		rows = append(rows, int(p.A), int(p.B))
	}
	return rows
}

func (j *photoJudge) related(ctx context.Context, pairs []Pair) ([]bool, error) {
	if err := j.look(ctx, rowsOf(pairs)); err != nil {
		return nil, err
	}
	areRelated := make([]bool, len(pairs))
	const glancesPerTask = 16
	err := parallel.Blocks(ctx, len(pairs), glancesPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			if a, b := int(pairs[i].A), int(pairs[i].B); j.isReadable(a) && j.isReadable(b) {
				areRelated[i] = j.sharesALayout(pairs[i]) || j.isPromising(a, b, pairs[i].Clear)
			}
		}
	})
	promising := seq.Where(len(pairs), func(i int) bool { return areRelated[i] })
	if err != nil {
		return nil, err
	}
	return areRelated, parallel.Blocks(ctx, len(promising), 1, func(k, _ int) {
		p := pairs[promising[k]]
		areRelated[promising[k]] = j.verdict(int(p.A), int(p.B)).Relation != compare.Unrelated || j.sharesALayout(p)
	})
}

// sharesALayout asks for the features' backing where times are unknown, since many portraits have one layout.
func (j *photoJudge) sharesALayout(p Pair) bool {
	_, isTimed := pause(j, int(p.A), int(p.B))
	return (isTimed || p.isLikely()) && j.kinshipByLayout(int(p.A), int(p.B)) != notKin
}

func (j *photoJudge) isPromising(a, b int, isBacked bool) bool {
	if j.seen[a].Digest == j.seen[b].Digest {
		return true
	}
	match := j.glance(j.ordered(a, b))
	return match.MayBeCopies || match.AreAlike(isBacked)
}

// ordered makes a verdict the same whichever photo is asked about first, and whatever their names.
func (j *photoJudge) ordered(a, b int) (first, second int) {
	digestA, digestB := j.seen[a].Digest, j.seen[b].Digest
	if bytes.Compare(digestA[:], digestB[:]) > 0 {
		return b, a
	}
	return a, b
}

// once returns what compute gave the first time that two photos were asked about.
func once[T any](results *sync.Map, a, b Seen, compute func() T) T {
	result, _ := results.LoadOrStore([2]Digest{a.Digest, b.Digest}, sync.OnceValue(compute))
	return result.(func() T)()
}

func (j *photoJudge) glance(a, b int) compare.Match {
	return once(&j.glances, j.seen[a], j.seen[b], func() compare.Match {
		return compare.Glance(j.seen[a].Thumbnails, j.seen[b].Thumbnails)
	})
}

func (j *photoJudge) verdict(a, b int) compare.Verdict {
	if !j.isReadable(a) || !j.isReadable(b) {
		return compare.Verdict{}
	}
	if j.seen[a].Digest == j.seen[b].Digest {
		return compare.Verdict{Relation: compare.Copies, Likeness: 1}
	}
	if first, _ := j.ordered(a, b); first != a {
		return j.verdict(b, a).Swapped()
	}
	switch match := j.glance(a, b); {
	case match.MayBeCopies:
		return once(&j.inspections, j.seen[a], j.seen[b], func() compare.Verdict { return j.inspect(a, b, match) })
	case match.AreAlike(true):
		return compare.Verdict{Relation: compare.Alike, Likeness: match.Likeness}
	default:
		return compare.Verdict{Likeness: max(match.Likeness, 0)}
	}
}

// inspect takes a photo that can no longer be read for unrelated, so that nothing is said to be spare because of it.
func (j *photoJudge) inspect(a, b int, match compare.Match) compare.Verdict {
	key := fmt.Sprintf("%s, verdict on %x and %x", revision, j.seen[a].Digest, j.seen[b].Digest)
	packed, err := j.Photos.Remember(key, func() ([]float32, error) {
		j.decoding <- struct{}{}
		defer func() { <-j.decoding }()
		first, firstErr := j.Photos.Read(a)
		second, secondErr := j.Photos.Read(b)
		if err := cmp.Or(firstErr, secondErr); err != nil {
			return nil, err
		}
		v, err := compare.Inspect(first, second, match)
		return packVerdict(v), err
	})
	if err != nil {
		j.isIncomplete.Store(true)
		return compare.Verdict{}
	}
	return unpackVerdict(packed)
}

func packVerdict(v compare.Verdict) []float32 {
	packed := []float32{float32(v.Relation), float32(v.Likeness), float32(v.Edits[0]), float32(v.Edits[1]), 0, 0}
	if v.IsTurned {
		packed[4] = 1
	}
	if v.IsRelettered {
		packed[5] = 1
	}
	return packed
}

func unpackVerdict(packed []float32) compare.Verdict {
	return compare.Verdict{
		Relation:     compare.Relation(packed[0]),
		Likeness:     float64(packed[1]),
		Edits:        [2]compare.Edit{compare.Edit(packed[2]), compare.Edit(packed[3])},
		IsTurned:     packed[4] == 1,
		IsRelettered: packed[5] == 1,
	}
}
