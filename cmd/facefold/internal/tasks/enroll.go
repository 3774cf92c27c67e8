package tasks

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"facefold"
	"facefold/identify"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
)

// Enroll asks for the people in its inputs to be put in a gallery, or for some to be removed.
// With neither, it only asks whom the gallery holds.
type Enroll struct {
	Common
	Request facefold.EnrollRequest
	Remove  []string
}

func (t Enroll) check() error {
	person := t.Request.Person != ""
	by := t.Request.By.From != "" || t.Request.By.Table != nil
	if len(t.Inputs) == 0 {
		return given{"--person": person, "--by": by}.refuse("goes with photos")
	}
	if t.Remove != nil {
		return Misusef("--remove takes a gallery and no photos")
	}
	return given{"--person": person, "--by": by}.atMostOne()
}

// Enroll changes the gallery. Its table lists whom that then holds.
func (r *Runner) Enroll(ctx context.Context, t Enroll) error {
	if err := t.check(); err != nil {
		return err
	}
	var gallery *facefold.Gallery
	var err error
	switch {
	case t.Remove != nil:
		gallery, err = r.removePeople(ctx, t)
	case len(t.Inputs) > 0:
		gallery, err = r.addPeople(ctx, t)
	default:
		gallery, err = facefold.OpenGallery(t.Request.Gallery)
	}
	if err != nil {
		return err
	}
	names, counts := gallery.People()
	return r.writeTable(t.Common, table.Result{Columns: []table.ResultColumn{
		{Name: "person", Text: names},
		table.Counts("photos", counts, func(count int) int { return count }),
	}})
}

func (r *Runner) addPeople(ctx context.Context, t Enroll) (*facefold.Gallery, error) {
	var enrolled facefold.Enrollment
	err := r.carryOut(ctx, t.Common, t.plan(""), func(lib *library.Library) (err error) {
		enrolled, err = facefold.Enroll(ctx, lib, t.Request)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.say("Enrolled %s.", words.Count(enrolled.Photos, "photo"))
	if enrolled.Replaced > 0 {
		r.say("They replace %s with the same path or features.", words.Count(enrolled.Replaced, "earlier photo"))
	}
	r.describeGallery(t.Request.Gallery, enrolled.Gallery)
	return enrolled.Gallery, nil
}

func (r *Runner) removePeople(ctx context.Context, t Enroll) (*facefold.Gallery, error) {
	gallery, err := facefold.Unenroll(ctx, t.Request.Gallery, t.Remove...)
	if errors.Is(err, identify.ErrNotEnrolled) {
		return nil, fmt.Errorf("%w: --list shows the names", err)
	} else if err != nil {
		return nil, err
	}
	r.describeGallery(t.Request.Gallery, gallery)
	return gallery, nil
}

func (r *Runner) describeGallery(path string, g *facefold.Gallery) {
	names, counts := g.People()
	photos := 0
	for _, count := range counts {
		photos += count
	}
	r.say("%s holds %s of %s.", path, words.Count(photos, "photo"), english.Plural(len(names), "person", "people"))
	if 0 < len(names) && !g.KnowsStrangers() && (len(names) < 3 || photos < 12) {
		r.say("That is little to learn from what a stranger looks like, so few photos will be named, or none: " +
			"enrol more people, or more photos.")
	}
	if alike := g.Alike(); alike != nil {
		r.say("%s and %s look as alike as one person. If they are, or a photo is in the wrong folder, "+
			"correct it: more photos will then be named.", alike[0], alike[1])
	}
}
