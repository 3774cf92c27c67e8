package identify

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Faces are what [Group] sorts. Each slice is nil, or has an entry for each row of the views.
type Faces struct {
	Views []matrix.View
	// Photos numbers the photo of each face. Two faces of one photo are two people, unless they are nearly the same.
	Photos []int
	// Names has the names that are known, and "" for the other faces.
	Names []string
	// NotNames has the names that each face is known not to have. It joins no group with one of those.
	// The empty name stands for all groups without one.
	NotNames [][]string
	// Scores has the detector's confidence in each face, or 0 where that is unknown.
	// Two faces that it was unsure of need more likeness.
	Scores []float32
}

// Member places one face.
type Member struct {
	// Person counts from 0, the person with the most faces first. It is −1 for a face that joins nobody.
	Person int
	// Confidence is the chance that the face shows the same person as the others of its group, or NaN.
	// It is 1 for a face with a name.
	Confidence float64
}

// Group sorts faces by person. The faces of one name are in one group, which has no other name.
//
// It joins what is surely one person, and sees how alike each face's strangers are. It then joins what is likely
// one person, learns from that how faces vary, and groups them again in that metric, twice.
func Group(ctx context.Context, faces Faces, seed uint64) ([]Member, error) {
	const rounds = 2
	l := layoutOf(faces.Views)
	x, err := l.join(faces.Views)
	if err != nil || x.Rows == 0 {
		return nil, err
	}
	g, err := newGrouping(faces, x.Rows, seed)
	if err != nil {
		return nil, err
	}
	if !l.Recogniser {
		x = centred(x, columnMeans(x))
		g.law.Sigma = max(g.law.Sigma, cosineSpread(unitRows(x), seed))
	}
	g.plain = x
	links, err := g.linkFirst(ctx, x, l.Recogniser)
	if err != nil {
		return nil, err
	}
	for range rounds {
		s, _ := newSample(x, l, links.owners())
		m, err := learnRecogniserMetric(s)
		if err != nil {
			return nil, err
		}
		if links, err = g.link(ctx, m.project(x), g.cutAmong(len(s.members))); err != nil {
			return nil, err
		}
	}
	return links.members(ctx)
}

// A grouping is what is known of the faces in any metric.
type grouping struct {
	names      []string
	notNames   [][]string
	photos     []int
	scores     []float32
	facesIn    map[int]int // counts the faces of each photo
	plain      matrix.F32  // the features before any learned metric
	doubts     []doubt
	neighbours [][]int // of each face; those of the plain features serve every metric as a start
	law        strangerLaw
	seed       uint64
}

func newGrouping(faces Faces, count int, seed uint64) (*grouping, error) {
	if faces.Photos == nil {
		faces.Photos = seq.UpTo(count)
	}
	if faces.Names == nil {
		faces.Names = make([]string, count)
	}
	if faces.NotNames == nil {
		faces.NotNames = make([][]string, count)
	}
	if len(faces.Photos) != count || len(faces.Names) != count || len(faces.NotNames) != count {
		const format = "there are %d rows of features, %d numbers of photos and %d names"
		return nil, fmt.Errorf(format, count, len(faces.Photos), len(faces.Names))
	}
	if err := checkScores(faces.Scores, count); err != nil {
		return nil, err
	}
	g := &grouping{
		scores:   faces.Scores,
		names:    seq.Map(faces.Names, norm.NFC.String),
		notNames: faces.NotNames,
		photos:   faces.Photos,
		facesIn:  map[int]int{},
		doubts:   make([]doubt, count),
		law:      newStrangerLaw(0, strangerScale),
		seed:     seed,
	}
	for _, photo := range g.photos {
		g.facesIn[photo]++
	}
	return g, nil
}

// face returns the cluster of one row alone. Its mean is that row of z, and no copy.
func (g *grouping) face(z matrix.F32, row int) cluster {
	c := cluster{mean: z.Row(row), size: 1, doubt: g.doubts[row], name: g.names[row]}
	for _, name := range g.notNames[row] {
		c.notNames = append(c.notNames, norm.NFC.String(name))
	}
	if photo := g.photos[row]; g.facesIn[photo] > 1 {
		c.photos = map[int]bool{photo: true}
	}
	return c
}

// linkFirst groups the faces by their plain features. For a recogniser's, it measures their doubts on the way.
func (g *grouping) linkFirst(ctx context.Context, x matrix.F32, isRecogniser bool) (links *linkage, err error) {
	const sureCut, likelyCut = 0.52, 0.48
	const assumedCrowding = 0.05 // until it is measured
	z := unitRows(x)
	if g.neighbours, err = nearestRows(ctx, z, g.seed); err != nil {
		return nil, err
	}
	cut := max(likelyCut, g.cutAmong(x.Rows/4))
	if !isRecogniser {
		return g.link(ctx, z, cut)
	}
	g.doubts = doubtsOf(x, g.scores)
	for row := range g.doubts {
		g.doubts[row].crowding = assumedCrowding
	}
	if links, err = g.link(ctx, z, sureCut); err != nil {
		return nil, err
	}
	for row, crowding := range links.crowdings() {
		g.doubts[row].crowding = crowding
	}
	if links, err = g.link(ctx, z, cut); err != nil {
		return nil, err
	}
	// Some who were taken for strangers have now proved to be the same person.
	for row, crowding := range links.crowdings() {
		g.doubts[row].crowding = min(g.doubts[row].crowding, crowding)
	}
	return links, nil
}

// cutAmong returns the likeness that a stranger seldom has with any of so many people.
func (g *grouping) cutAmong(people int) float64 {
	const falseJoins, fewestPeople = 0.1, 30
	return math.Tanh(g.law.Quantile(1 - falseJoins/float64(people+fewestPeople)))
}

// cosineSpread estimates the scale of strangers' cosines from random pairs.
// It goes by the lower half, which holds few pairs of one person.
func cosineSpread(z matrix.F32, seed uint64) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	cosines := seq.Tabulate(2000, func(int) float64 {
		return float64(linalg.Dot(z.Row(random.IntN(z.Rows)), z.Row(random.IntN(z.Rows))))
	})
	slices.Sort(cosines)
	return stat.Quantile(0.5, stat.Empirical, cosines, nil) - stat.Quantile(0.16, stat.Empirical, cosines, nil)
}
