// Package duplicates finds the items that show one picture, or frames of one moment, and says which to keep.
//
// Neighbour searches propose pairs. Where there are photos, package [facefold/duplicates/compare] judges each, since
// features cannot tell a small crop from another bill on one form. Capture times and faces then decide which
// pictures are one burst. Without photos, only equal rows are copies, and package [facefold/duplicates/detect]
// decides which others are alike, here as in every other job.
package duplicates

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"facefold/duplicates/compare"
	"facefold/internal/parallel"
	"facefold/internal/seq"
)

// Finder judges pairs only as they are asked for, and remembers. It is not for concurrent use.
type Finder struct {
	judge    judge
	seed     uint64
	touching map[int][]Pair // the candidates of each row
	// linked lists, for each row, those that were found to be related to it.
	linked map[int][]int
	// hasAllLinks is set once every row has been searched.
	hasAllLinks bool
}

// judge compares rows, by their photos or by their features.
type judge interface {
	// propose returns further candidates among some rows.
	propose(ctx context.Context, rows []int, seed uint64) ([]Pair, error)
	// related tells which of some pairs are copies or alike.
	related(ctx context.Context, pairs []Pair) ([]bool, error)
	// scope returns the rows among which to look for the groups of some: those, or all.
	scope(rows []int) []int
	// remember returns what compute gave for this key and collection, in an earlier run or now.
	remember(key string, compute func() ([]int, error)) ([]int, error)
	// look makes some rows ready for a verdict.
	look(ctx context.Context, rows []int) error
	// lookAtFaces and then lookAtEyes fill in the portraits of some rows.
	lookAtFaces(ctx context.Context, rows []int) error
	lookAtEyes(ctx context.Context, rows []int) error

	// The rest serve the rows of related pairs. Goroutines may call them.

	verdict(a, b int) compare.Verdict
	layout(a, b int) float64
	kinshipByLayout(a, b int) kinship
	taken(row int) time.Time
	portrait(row int) portrait
}

// NewFinder returns a judge of what [Candidates] found, and of the rows that were taken within seconds.
func NewFinder(candidates []Pair, evidence Evidence, seed uint64) *Finder {
	evidence.Times = believable(evidence.Times)
	return newFinder(slices.Concat(candidates, pairsInTime(evidence.Times)), newPhotoJudge(evidence), seed)
}

// NewFeatureFinder is [NewFinder] for rows that have no photos. Rows whose fingerprints differ are no copies,
// however equal their features. The fingerprints may be nil.
func NewFeatureFinder(candidates []Pair, fingerprints []string) *Finder {
	return newFinder(candidates, newFeatureJudge(candidates, fingerprints), 0)
}

func newFinder(candidates []Pair, j judge, seed uint64) *Finder {
	f := &Finder{judge: j, seed: seed, touching: map[int][]Pair{}, linked: map[int][]int{}}
	for _, p := range candidates {
		f.touching[int(p.A)] = append(f.touching[int(p.A)], p)
		f.touching[int(p.B)] = append(f.touching[int(p.B)], p)
	}
	return f
}

// Anew returns a finder that shares the candidates, and has judged none. It spares the time to index them again.
// Goroutines may call it on a finder that is put to no other use.
func (f *Finder) Anew(faces FaceReader) *Finder {
	fresh := newFinder(nil, f.judge, f.seed)
	fresh.touching = f.touching
	if photos, hasPhotos := f.judge.(*photoJudge); hasPhotos {
		evidence := photos.Evidence
		evidence.Faces = faces
		fresh.judge = newPhotoJudge(evidence)
	}
	return fresh
}

// walk lists the other rows that can be reached from one, through related pairs, on rows that pass a test.
func (f *Finder) walk(from int, passes func(row int) bool) []int {
	tested := map[int]bool{from: true}
	found := []int{from}
	for i := 0; i < len(found); i++ {
		for _, row := range f.linked[found[i]] {
			if !tested[row] && passes(row) {
				found = append(found, row)
			}
			tested[row] = true
		}
	}
	return found[1:]
}

// Sets divides groups into sets of copies, and bursts. Only the rows that have a standing take part.
func (f *Finder) Sets(ctx context.Context, groups [][]int, standings map[int]Standing) ([]Set, error) {
	a := arranger{ctx, f, standings}
	moments, copiesOf, err := a.moments(groups)
	if err != nil {
		return nil, err
	}
	if err := f.judge.lookAtEyes(ctx, slices.Concat(seq.Filter(moments, isBurst)...)); err != nil {
		return nil, err
	}
	sets := make([]Set, len(moments))
	err = parallel.Blocks(ctx, len(moments), 1, func(i, _ int) { sets[i] = a.decideFrames(moments[i], copiesOf) })
	return seq.Filter(sets, func(set Set) bool { return len(set) > 1 }), err
}

// setsRevision must change whenever other sets would be made of a group, or another member be the best.
const setsRevision = "sets 2, " + portraitRevision

// Outdone lists the rows that are in one of the [Finder.Sets], and not its best. It is quick for the same arguments as
// in an earlier run, since it then looks at no photo.
func (f *Finder) Outdone(ctx context.Context, groups [][]int, standings map[int]Standing) ([]int, error) {
	if len(groups) == 0 {
		return nil, nil
	}
	var question []byte
	for _, row := range slices.Concat(groups...) {
		standing, takesPart := standings[row]
		question = appendRows(question, append([]int{row}, f.linked[row]...))
		question = strconv.AppendBool(question, takesPart)
		question = standing.appendTo(question)
	}
	key := fmt.Sprintf("%s, outdone in %x", setsRevision, sha256.Sum256(question))
	return f.judge.remember(key, func() (rows []int, err error) {
		sets, err := f.Sets(ctx, groups, standings)
		for _, set := range sets {
			rows = append(rows, seq.Map(set[1:], func(m Member) int { return m.Row })...)
		}
		return rows, err
	})
}

// Bursts lists the frames of each burst among some rows, with their copies, in the order of the rows.
func (f *Finder) Bursts(ctx context.Context, rows []int) (bursts [][]int, err error) {
	groups, err := f.Groups(ctx, rows)
	if err != nil {
		return nil, err
	}
	standings := map[int]Standing{}
	for _, row := range slices.Concat(groups...) {
		standings[row] = Standing{Rating: math.NaN(), Score: math.NaN()}
	}
	moments, copiesOf, err := arranger{ctx, f, standings}.moments(groups)
	for _, frames := range seq.Filter(moments, isBurst) {
		members := slices.Concat(seq.Map(frames, func(frame int) Set { return copiesOf[frame] })...)
		bursts = append(bursts, seq.Distinct(seq.Map(members, func(m Member) int { return m.Row })))
	}
	slices.SortFunc(bursts, slices.Compare)
	return bursts, err
}

func isBurst(frames []int) bool { return len(frames) > 1 }
