package studyweb

import (
	"bytes"
	"context"
	"fmt"
	"html/template"
	"io"
	"math"
	"mime"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"facefold"
	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/web"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/study"
)

// Owner is the researcher's page. It checks nobody, so it must stand behind a guard.
type Owner struct {
	*http.ServeMux
	study *study.Study
	// link is the participants' address, without an id.
	link string
}

// NewOwner returns the page for a study whose participants come to link.
func NewOwner(s *study.Study, link string) *Owner {
	o := &Owner{http.NewServeMux(), s, link}
	serveStatic(o.ServeMux, "owner.css", "owner.js")
	o.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { writePage(w, "owner.html", o.status()) })
	o.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) { writePage(w, "status", o.status()) })
	o.download("norms.csv", o.writeNorms)
	o.download("report.html", o.writeReport)
	o.download("participants.csv", o.writeParticipants)
	o.action("link", func(id string) (string, error) {
		secret, err := s.NewLink(id)
		return link + "#link=" + secret, err
	})
	o.action("erase", func(id string) (string, error) { return "", s.Erase(id) })
	return o
}

// download adds a file that is made when it is asked for.
func (o *Owner) download(name string, write func(context.Context, io.Writer) error) {
	o.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
		var file bytes.Buffer
		if err := write(r.Context(), &file); err != nil {
			http.Error(w, flagnames.In(err.Error()), http.StatusConflict)
			return
		}
		w.Header().Set("Content-Type", mime.TypeByExtension(filepath.Ext(name)))
		w.Header().Set("Content-Disposition", "attachment; filename="+name)
		_, _ = file.WriteTo(w)
	})
}

// action adds a route that takes a participant's id.
func (o *Owner) action(name string, act func(id string) (string, error)) {
	o.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
		var id string
		if !readJSON(w, r, &id) {
			return
		}
		if result, err := act(id); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		} else {
			writeJSON(w, http.StatusOK, result)
		}
	})
}

func (o *Owner) writeNorms(ctx context.Context, w io.Writer) error {
	norms, err := o.study.Norms(ctx)
	if err != nil {
		return err
	}
	result, err := norms.Table()
	if err != nil {
		return err
	}
	return result.WriteCSV(w)
}

func (o *Owner) writeReport(ctx context.Context, w io.Writer) error {
	norms, err := o.study.Norms(ctx)
	if err != nil {
		return err
	}
	return norms.Use(func(data *facefold.Dataset, scores *facefold.Scores) error {
		return web.WriteReport(ctx, w, data.Library.Paths(), data, scores)
	})
}

// writeParticipants waits for the fit, which says who is suspect.
func (o *Owner) writeParticipants(ctx context.Context, w io.Writer) error {
	if _, err := o.study.Norms(ctx); err != nil {
		return err
	}
	return o.study.Overview().People.Table(o.study.Plan()).WriteCSV(w)
}

// status is what the page's templates take.
type status struct {
	study.Overview
	Plan                                  study.Plan
	Link, AnswersFile                     string
	Finished, Active, Abandoned, Excluded int
	Answers                               int
	HasNorms                              bool
	Targets                               []float64
}

func (o *Owner) status() status {
	s := status{Overview: o.study.Overview(), Plan: o.study.Plan(), Link: o.link, Targets: study.Targets}
	s.AnswersFile, _, _ = o.study.Files()
	count := func(wanted study.Status) int {
		return seq.Count(s.People, func(p study.Standing) bool { return p.Status == wanted })
	}
	s.Finished, s.Active, s.Abandoned = count(study.Finished), count(study.Active), count(study.Abandoned)
	s.Excluded = seq.Count(s.People, func(p study.Standing) bool { return p.Excluded != "" })
	for _, p := range s.People {
		s.Answers += p.Done
	}
	isFitted := func(t study.Trait) bool { return t.Summary != nil }
	s.HasNorms = s.Norms != nil && slices.ContainsFunc(s.Norms.Traits, isFitted)
	// Those who need a look come first, and then the newest.
	isDoubted := func(p study.Standing) bool { return p.Suspect != nil || p.Excluded != "" }
	slices.Reverse(s.People)
	s.People = slices.Concat(seq.Filter(s.People, isDoubted), slices.DeleteFunc(slices.Clone(s.People), isDoubted))
	return s
}

var ownerFunctions = template.FuncMap{
	"count": func(n int) string { return humanize.Comma(int64(n)) },
	"noun":  words.Count,
	"join":  strings.Join,
	"known": func(figure float64) bool { return !math.IsNaN(figure) },
	// figure writes a correlation as papers do.
	"figure": func(figure float64) string {
		if math.IsNaN(figure) {
			return "–"
		}
		return strings.Replace(fmt.Sprintf("%.2f", figure), "0.", ".", 1)
	},
	"seconds": func(ms float64) string {
		if math.IsNaN(ms) {
			return "–"
		}
		return fmt.Sprintf("%.1f s", ms/1000)
	},
}
