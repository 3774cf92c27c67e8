package identify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/seq"
	"facefold/matrix"
)

// Photos are the features of photos of known people. Each slice has an entry for each row of the views.
type Photos struct {
	People []string
	IDs    []string
	Views  []matrix.View
	// Keys, unless nil, say where each photo came from. One that is added again
	// for the same person under the same key takes the old one's place.
	Keys []string
	// Scores are as in [Faces], or nil.
	Scores []float32
}

// Gallery holds people's photos as features. The zero value is an empty gallery.
type Gallery struct {
	// Source is for the caller's record of how the features were made. It is saved with them.
	Source []byte

	content content
}

// content is the photos, and what was learned. The rule and its calibration follow from the rest.
type content struct {
	Layout      layout
	Photos      []enrolled
	X           matrix.F32
	Rule        learned
	Calibration calibration
}

type enrolled struct {
	Person string
	ID     string
	Key    string
	Score  float32 // the detector's, or 0
}

// Add enrols photos, and returns how many earlier ones they replace: those with
// the same features, whoever they were said to show, and those with the same key
// and person. After an error the gallery is unchanged.
func (g *Gallery) Add(ctx context.Context, photos Photos) (replaced int, err error) {
	l := g.content.Layout
	if len(g.content.Photos) == 0 {
		l = layoutOf(photos.Views)
	}
	x, err := l.join(photos.Views)
	if err != nil {
		return 0, err
	}
	added, err := photos.entries(x.Rows)
	if err != nil {
		return 0, err
	}
	isAdded, sameKey := rowSet(x), map[enrolled]bool{}
	for _, p := range added {
		sameKey[enrolled{Person: p.Person, Key: p.Key}] = p.Key != ""
	}
	entries, kept := g.except(func(row int, p enrolled) bool {
		return sameKey[enrolled{Person: p.Person, Key: p.Key}] || isAdded(g.content.X.Row(row))
	})
	replaced = len(g.content.Photos) - len(entries)
	x.Rows, x.Data = kept.Rows+x.Rows, append(kept.Data, x.Data...)
	return replaced, g.rebuild(ctx, l, append(entries, added...), x)
}

func (p Photos) entries(rows int) ([]enrolled, error) {
	if len(p.People) != rows || len(p.IDs) != rows || p.Keys != nil && len(p.Keys) != rows {
		return nil, fmt.Errorf("there are %d rows of features, %d names of people and %d ids", rows, len(p.People), len(p.IDs))
	}
	if err := checkScores(p.Scores, rows); err != nil {
		return nil, err
	}
	entries := make([]enrolled, rows)
	for i, person := range p.People {
		if person == "" {
			return nil, fmt.Errorf("%s has no person", p.IDs[i])
		}
		entries[i] = enrolled{Person: norm.NFC.String(person), ID: p.IDs[i]} // macOS and keyboards spell accents differently
		if p.Keys != nil {
			entries[i].Key = p.Keys[i]
		}
		if p.Scores != nil {
			entries[i].Score = p.Scores[i]
		}
	}
	return entries, nil
}

// rowSet returns a test of whether a row is one of x's.
func rowSet(x matrix.F32) func([]float32) bool {
	seed, byHash := maphash.MakeSeed(), map[uint64]int{}
	hash := func(row []float32) (sum uint64) {
		for _, value := range row {
			sum = maphash.Comparable(seed, sum^uint64(math.Float32bits(value)))
		}
		return sum
	}
	for i := range x.Rows {
		byHash[hash(x.Row(i))] = i
	}
	return func(row []float32) bool {
		i, found := byHash[hash(row)]
		return found && slices.Equal(row, x.Row(i))
	}
}

// Remove erases people. All that was learned is learned again without them.
func (g *Gallery) Remove(ctx context.Context, people ...string) error {
	leaving := map[string]bool{}
	for _, name := range people {
		name = norm.NFC.String(name)
		if !slices.ContainsFunc(g.content.Photos, func(p enrolled) bool { return p.Person == name }) {
			return fmt.Errorf("%q is %w", name, ErrNotEnrolled)
		}
		leaving[name] = true
	}
	entries, x := g.except(func(_ int, p enrolled) bool { return leaving[p.Person] })
	return g.rebuild(ctx, g.content.Layout, entries, x)
}

// ErrNotEnrolled is wrapped by the error for a name that the gallery does not have.
var ErrNotEnrolled = errors.New("not in the gallery")

func (g *Gallery) except(drop func(row int, p enrolled) bool) ([]enrolled, matrix.F32) {
	rows := seq.Where(len(g.content.Photos), func(row int) bool { return !drop(row, g.content.Photos[row]) })
	return seq.At(g.content.Photos, rows), g.content.X.Gather(rows)
}

// rebuild sorts the photos, so that a gallery does not depend on the order of its updates, and fits them.
func (g *Gallery) rebuild(ctx context.Context, l layout, photos []enrolled, x matrix.F32) (err error) {
	if len(photos) == 0 {
		g.content = content{}
		return nil
	}
	order := seq.Order(len(photos), func(a, b int) int {
		return cmp.Or(strings.Compare(photos[a].Person, photos[b].Person), strings.Compare(photos[a].ID, photos[b].ID))
	})
	c := content{Layout: l, Photos: seq.At(photos, order), X: x.Gather(order)}
	s, _ := c.sample()
	if c.Rule, err = learn(s); err != nil {
		return err
	}
	if c.Calibration, err = calibrate(ctx, Auto, s); err != nil {
		return err
	}
	g.content = c
	return nil
}

func (c *content) sample() (sample, []string) {
	s, names := newSample(c.X, c.Layout, seq.Map(c.Photos, func(p enrolled) string { return p.Person }))
	s.scores = c.scores()
	return s, names
}

func (c *content) scores() []float32 {
	return seq.Map(c.Photos, func(p enrolled) float32 { return p.Score })
}

// People returns the names in order, and how many photos each person has.
func (g *Gallery) People() (names []string, photos []int) {
	s, names := g.content.sample()
	return names, seq.Map(s.members, func(rows []int) int { return len(rows) })
}

// Alike returns two people who look so alike that they may be one, or nil.
// One person under two names makes the gallery slow to name anybody.
func (g *Gallery) Alike() []string {
	if _, names := g.content.sample(); g.content.Calibration.Alike != nil {
		return seq.At(names, g.content.Calibration.Alike)
	}
	return nil
}

// KnowsStrangers tells whether the features are SFace's, for which it is known how strangers score. Otherwise the gallery must show it.
func (g *Gallery) KnowsStrangers() bool { return g.content.Layout.Recogniser }

// IDs returns those of each person's photos.
func (g *Gallery) IDs() map[string][]string {
	ids := map[string][]string{}
	for _, photo := range g.content.Photos {
		ids[photo.Person] = append(ids[photo.Person], photo.ID)
	}
	return ids
}
