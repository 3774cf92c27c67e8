package tasks

import (
	"context"
	"io"

	"github.com/dustin/go-humanize/english"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/web"
	"facefold/internal/words"
	"facefold/library"
)

// People asks for faces to be grouped by person.
type People struct {
	Common
	Request facefold.PeopleRequest
	// Report is the file for the page.
	Report string
}

// People lists each face with its group.
func (r *Runner) People(ctx context.Context, t People) error {
	plan := t.plan(outputs.People, t.Request.By.From)
	plan.Files = append(plan.Files, reportFile(t.Report))
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error {
		people, err := facefold.GroupPeople(ctx, lib, t.Request)
		if err != nil {
			return err
		}
		if err := r.writeTable(t.Common, people.Table()); err != nil {
			return err
		}
		r.sayGroups(people)
		return r.saveStream(t.Report, func(w io.Writer) error {
			return web.WritePeopleReport(ctx, w, t.names(), people)
		})
	})
}

func (r *Runner) sayGroups(people *facefold.People) {
	groups := people.Groups()
	faces := len(people.Items.Usable())
	alone := faces
	for _, group := range groups {
		alone -= len(group)
	}
	found := english.Plural(len(groups), "person", "people")
	r.say("Found %s among %s; %d joined nobody.", found, words.Count(faces, "face"), alone)
}
