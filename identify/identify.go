package identify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/matrix"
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
	// strangers. It is NaN for a gallery of one person, which has nobody to compare with.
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
	id := &Identifier{g.content, names, g.content.Rule.matcher(s), cmp.Or(settings.FalseAccept, DefaultFalseAccept)}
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
	g := &id.gallery
	x, err := g.Layout.join(views)
	if err != nil {
		return nil, err
	}
	ranked, err := id.matcher.rank(ctx, x, candidatesKept)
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
	s, names := newSample(x, l.Widths, people)
	m, err := rule.fit(s)
	if err != nil {
		return nil, err
	}
	if x, err = l.join(queries); err != nil {
		return nil, err
	}
	ranked, err := m.rank(ctx, x, 1)
	if err != nil {
		return nil, err
	}
	matches := make([]string, len(ranked))
	for q, candidates := range ranked {
		matches[q] = names[candidates[0].person]
	}
	return matches, nil
}
