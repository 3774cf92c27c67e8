package identify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// DefaultFalseAccept is the share of strangers' photos that may get a name.
const DefaultFalseAccept = 0.01

// Settings controls an [Identifier]. The zero value gives the defaults.
type Settings struct {
	Rule Rule
	// FalseAccept is the share of strangers' photos that may get a name. At 1,
	// every photo gets its best match.
	FalseAccept float64
}

// Check returns an error if a setting is out of range.
func (s Settings) Check() error {
	if !(s.FalseAccept >= 0 && s.FalseAccept <= 1) {
		return fmt.Errorf("the false-accept rate is %g, and must be a share between 0 and 1, such as 0.01", s.FalseAccept)
	}
	return nil
}

// Match is the answer for one photo.
type Match struct {
	// Person is the first candidate's name, or "" for a stranger.
	Person string
	// Candidates holds the best match and up to three runners-up.
	Candidates []Candidate
}

const candidatesKept = 4

// Candidate is an enrolled person whom a photo may show.
type Candidate struct {
	Person string
	// Nearest is the id of this person's most similar photo.
	Nearest string
	// Confidence is the chance that this is the person, if half of all photos show
	// strangers. It is NaN if the gallery has one person, and does not [Gallery.KnowsStrangers].
	Confidence float64
}

// Identifier names photos from a gallery as it was when the Identifier was
// made. It is safe for concurrent use.
type Identifier struct {
	gallery     content
	names       []string
	matcher     *matcher
	falseAccept float64
}

var errNobody = errors.New("nobody is enrolled")

// Identifier prepares a rule. The default one is ready; another is fitted and calibrated now.
func (g *Gallery) Identifier(ctx context.Context, settings Settings) (*Identifier, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	s, names := g.content.sample()
	if len(names) == 0 {
		return nil, errNobody
	}
	id := &Identifier{
		gallery:     g.content,
		names:       names,
		matcher:     g.content.Rule.matcher(s),
		falseAccept: cmp.Or(settings.FalseAccept, DefaultFalseAccept),
	}
	if cmp.Or(settings.Rule, Auto) == Auto {
		return id, nil
	}
	var err error
	if id.matcher, err = settings.Rule.fit(s); err != nil {
		return nil, err
	}
	id.gallery.Calibration, err = calibrate(ctx, settings.Rule, s)
	return id, err
}

// Identify returns a match for each row of the views, which are like those enrolled.
func (id *Identifier) Identify(ctx context.Context, views []matrix.View) ([]Match, error) {
	return id.IdentifyFaces(ctx, views, nil)
}

// IdentifyFaces is [Identifier.Identify] for faces whose scores are known, as in [Faces].
func (id *Identifier) IdentifyFaces(ctx context.Context, views []matrix.View, scores []float32) ([]Match, error) {
	g := &id.gallery
	x, err := g.Layout.join(views)
	if err != nil {
		return nil, err
	}
	if err := checkScores(scores, x.Rows); err != nil {
		return nil, err
	}
	ranked, err := id.matcher.rank(ctx, x, scores)
	if err != nil {
		return nil, err
	}
	matches := make([]Match, len(ranked))
	for q, candidates := range ranked {
		for i, confidence := range g.Calibration.confidences(candidates) {
			c := candidates[i]
			matches[q].Candidates = append(matches[q].Candidates, Candidate{id.names[c.person], g.Photos[c.nearest].ID, confidence})
		}
		best := candidates[0]
		if g.Calibration.falseAccepts(best.score) <= id.falseAccept || slices.Equal(x.Row(q), g.X.Row(best.nearest)) {
			matches[q].Person = id.names[best.person]
		}
	}
	return matches, nil
}

// BestMatches gives each row of the queries the best match among people, the
// names of the rows of enrolled. It knows no strangers, and so spares the calibration.
func BestMatches(ctx context.Context, rule Rule, enrolled []matrix.View, people []string, queries []matrix.View) ([]string, error) {
	l := layoutOf(enrolled)
	x, err := l.join(enrolled)
	if err != nil {
		return nil, err
	} else if x.Rows != len(people) || x.Rows == 0 {
		return nil, fmt.Errorf("there are %d rows of features and %d names of people", x.Rows, len(people))
	}
	s, names := newSample(x, l, people)
	m, err := rule.fit(s)
	if err != nil {
		return nil, err
	}
	if x, err = l.join(queries); err != nil {
		return nil, err
	}
	ranked, err := m.rank(ctx, x, nil)
	if err != nil {
		return nil, err
	}
	return seq.Map(ranked, func(candidates []candidate) string { return names[candidates[0].person] }), nil
}

// A matcher is a rule that has been fitted to a sample.
type matcher struct {
	sample
	project func(matrix.F32) matrix.F32 // from features to the rule's space
	rows    matrix.F32                  // the sample in that space
	centres matrix.F32                  // if set, they are searched in place of the rows
	doubts  *matchDoubts                // nil unless the rule is a recogniser's

	distance func(a, b []float32) float64
	// score is higher for a better match. It gets the distances to the person's rows, in order.
	score func(person int, query []float32, distances []float64) float64
}

func newMatcher(s sample, rows matrix.F32, project func(matrix.F32) matrix.F32) *matcher {
	return &matcher{sample: s, rows: rows, project: project, distance: euclidean}
}

func euclidean(a, b []float32) float64 { return math.Sqrt(float64(linalg.SquaredDistance(a, b))) }

// A candidate is a person whom a query may show.
type candidate struct {
	person, nearest int // nearest is the closest of the person's rows
	score           float64
}

// Among more than manyPeople, only those of a query's nearest rows or centres are scored.
const (
	manyPeople     = 64
	shortlistDepth = 16
)

func sortByScore(candidates []candidate) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
}

// rank returns the best few candidates for each row of x, best first. The scores are the detector's, or nil.
func (m *matcher) rank(ctx context.Context, x matrix.F32, scores []float32) ([][]candidate, error) {
	if x.Rows == 0 {
		return nil, nil
	}
	queries := m.project(x)
	shortlist, err := m.shortlists(ctx, queries)
	if err != nil {
		return nil, err
	}
	var doubts []doubt
	if m.doubts != nil {
		doubts = doubtsOf(x, scores)
	}
	ranked := make([][]candidate, x.Rows)
	return ranked, parallel.Blocks(ctx, x.Rows, 16, func(from, to int) {
		var candidates []candidate
		var distances []float64
		for q := from; q < to; q++ {
			candidates = candidates[:0]
			for _, person := range shortlist(q) {
				distances = distances[:0]
				for _, row := range m.members[person] {
					distances = append(distances, m.distance(queries.Row(q), m.rows.Row(row)))
				}
				nearest := m.members[person][slices.Index(distances, slices.Min(distances))]
				candidates = append(candidates, candidate{person, nearest, m.score(person, queries.Row(q), distances)})
			}
			sortByScore(candidates)
			ranked[q] = slices.Clone(candidates[:min(candidatesKept, len(candidates))])
			if m.doubts != nil {
				m.doubts.discount(x.Row(q), doubts[q], ranked[q])
			}
		}
	})
}

// shortlists returns a function that lists the people worth scoring for a query.
func (m *matcher) shortlists(ctx context.Context, queries matrix.F32) (func(query int) []int, error) {
	everyone := seq.UpTo(len(m.members))
	if len(everyone) <= manyPeople {
		return func(int) []int { return everyone }, nil
	}
	landmarks, owner := m.rows, m.owner
	if m.centres.Rows > 0 {
		landmarks, owner = m.centres, everyone
	}
	lists, err := neighbors.Query(ctx, landmarks, queries, shortlistDepth)
	return func(query int) []int {
		nearest, _ := lists.Row(query)
		return seq.Distinct(seq.Map(nearest, func(landmark int32) int { return owner[landmark] }))
	}, err
}
