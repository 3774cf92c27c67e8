package photo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"facefold/internal/filenames"
)

// Rejected is the rating of a photo that was flagged so.
const Rejected = -1

// Stars is what a person has said of a photo in a photo manager.
type Stars struct {
	// Rating is 1 to 5, [Rejected], or 0 for none.
	Rating int
	// Cleared is set if the person removed the photo's stars, be they their own or those from [PlanStars].
	Cleared bool
	// Unclear describes a value that stands in the place of stars and is none. The photo then has no Rating.
	Unclear string
	// Conflict says which file was followed, if the person's stars differ between the photo's files.
	Conflict string
}

// Decided tells whether a person has had a say, so that no guess may take its place.
func (s Stars) Decided() bool { return s.Rating != 0 || s.Cleared || s.Unclear != "" }

// verdict is what one file says of a photo's stars.
type verdict struct {
	kind verdictKind
	// stars is set for the kind starred, and text for the kind unclear.
	stars int
	text  string

	path     string
	modified time.Time
}

// verdictKind has its values in rising order of weight.
type verdictKind int

const (
	silent verdictKind = iota
	// zero is "no stars". Managers write it both for a photo that nobody has rated and for one that was cleared.
	zero
	// guessed is for stars that facefold gave.
	guessed
	cleared
	rejected
	unclear
	starred
)

func (v verdict) String() string {
	what := v.text
	switch v.kind {
	case starred:
		what = strconv.Itoa(v.stars)
	case rejected:
		what = "rejected"
	case cleared:
		what = "cleared"
	}
	return fmt.Sprintf("%s in %s", what, filepath.Base(v.path))
}

// ReadStars returns what a person last said of a photo: inside it or its twins, or in a sidecar.
// A sidecar that cannot be read is an error, since it may hold stars.
//
// A manager may show a photo and its twins apart, so clearing or rejecting one leaves the stars of another.
// Of darktable's versions of a photo, the best counts.
func ReadStars(path string, companions Companions) (Stars, error) {
	sidecars, err := sidecarVerdicts(companions.Sidecars)
	if err != nil {
		return Stars{}, err
	}
	var final verdict
	var heard []verdict
	for _, file := range withTwins(path, companions) {
		inside, err := embeddedVerdict(file)
		if err != nil {
			return Stars{}, err
		}
		about := []verdict{inside}
		for _, v := range sidecars {
			if describes(v.path, file) {
				about = append(about, v)
			}
		}
		heard = append(heard, about...)
		last := lastWord(about)
		if last.kind > final.kind || last.kind == final.kind && last.modified.After(final.modified) {
			final = last
		}
	}
	for _, v := range sidecars {
		if isVersion(v.path, path, companions) && v.stars > final.stars {
			final = v
		}
	}
	return final.asStars(path, heard), nil
}

// lastWord returns the newest verdict on one file that is a person's.
func lastWord(verdicts []verdict) (last verdict) {
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return a.modified.Compare(b.modified) })
	hadStars := false
	for _, v := range verdicts {
		if v.kind == zero && hadStars {
			v.kind = cleared
		}
		if v.kind >= cleared {
			last = v
		}
		hadStars = hadStars || v.kind >= guessed
	}
	return last
}

// asStars words the verdict that stands, among all that were heard.
func (v verdict) asStars(path string, heard []verdict) (stars Stars) {
	switch v.kind {
	case starred:
		stars.Rating = v.stars
	case rejected:
		stars.Rating = Rejected
	case cleared:
		stars.Cleared = true
	case unclear:
		stars.Unclear = fmt.Sprintf("%s: %s", v.path, v.text)
	}
	for _, other := range heard {
		isRating := other.kind == starred || other.kind == rejected
		if isRating && (other.kind != v.kind || other.stars != v.stars) {
			stars.Conflict = fmt.Sprintf("%s: %s, not %s", path, v, other)
		}
	}
	return stars
}

func withTwins(path string, companions Companions) []string {
	return append([]string{path}, companions.Twins...)
}

// describes tells whether a sidecar is named after a file, with or without its extension.
func describes(sidecar, file string) bool {
	owner := filenames.Stem(nameKey(sidecar))
	return owner == nameKey(file) || owner == filenames.Stem(nameKey(file))
}

// isVersion tells whether one of a photo's sidecars holds a further edit of it, such as a_01.jpg.xmp.
func isVersion(sidecar, path string, companions Companions) bool {
	isDescribed := func(file string) bool { return describes(sidecar, file) }
	return !slices.ContainsFunc(withTwins(path, companions), isDescribed)
}

func nameKey(path string) string { return filenames.Key(filepath.Base(path)) }
