package facefold

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/score"
	"facefold/table"
)

// withTables returns the request with all of its ratings in Tables, or else the project's.
func (r LearnRequest) withTables(ctx context.Context, lib *library.Library) (_ LearnRequest, err error) {
	r.Reading.Var = cmp.Or(r.Reading.Var, lib.Options().Features.Var)
	if r.Ratings == nil && r.Tables == nil && r.Given == nil {
		if r.Tables, err = lib.Ratings(); r.Tables != nil && r.Settings.Scale == nil {
			r.Settings.Scale = scaleOf(lib.Projects())
		}
		return r, err
	}
	var files []table.Source
	for i, path := range r.Ratings {
		if slices.ContainsFunc(r.Ratings[:i], func(other string) bool { return atomicfile.SameFile(path, other) }) {
			return r, fmt.Errorf("%s is given twice, and its ratings would count double", path)
		}
		file, err := ratingsAt(ctx, path, lib.Options().Notify)
		if err != nil {
			return r, err
		}
		files = append(files, file)
	}
	r.Ratings, r.Tables = nil, append(files, r.Tables...)
	return r, nil
}

// scaleOf returns the scale that all the projects have, or nil.
func scaleOf(projects []*project.Project) *score.Range {
	scale := projects[0].Scale
	for _, p := range projects {
		if p.Scale == nil || *p.Scale != *scale {
			return nil
		}
	}
	return &score.Range{Min: scale.Min, Max: scale.Max}
}

func ratingsAt(ctx context.Context, path string, notify library.Notifier) (table.Source, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if table.IsParquetFolder(path) {
			const format = "%s is a folder of Parquet parts, and ratings come in files: " +
				"give each part as LearnRequest.Ratings, with a column of ids"
			return nil, fmt.Errorf(format, path)
		}
		return starsIn(ctx, path, notify)
	}
	return table.File(path), nil
}

// ratingFiles are a request's tables, and what they say of some items.
type ratingFiles struct {
	tables []*table.RatingsFile
	ids    []string
	read   []*table.Ratings
}

func (r LearnRequest) openTables() (files ratingFiles, err error) {
	for _, source := range r.Tables {
		reading := r.Reading
		if _, areStars := source.(stars); areStars { // the options are for the tables beside them
			reading = table.RatingOptions{Columns: []string{"stars"}}
		}
		file, err := table.Open(source, reading)
		if err != nil {
			return files, err
		}
		files.tables = append(files.tables, file)
	}
	return files, nil
}

// load returns the items, and reads the tables for them. Ratings that stand in a table of features are no features.
func (f *ratingFiles) load(ctx context.Context, lib *library.Library) (*library.Collection, error) {
	for _, file := range f.tables {
		isInput := slices.ContainsFunc(lib.Paths(), func(input string) bool { return atomicfile.SameFile(input, file.Path) })
		lib = lib.WithoutColumns(file.Mentioned(isInput))
	}
	items, err := lib.Features(ctx, f.readFor)
	if err != nil {
		return nil, err
	}
	if err := f.readFor(items); err != nil {
		return nil, err
	}
	return lib.WithoutColumns(f.among(items)).Features(ctx)
}

// readFor settles the tables' meaning, unless it is settled for the same items already.
func (f *ratingFiles) readFor(items *library.Collection) error {
	if slices.Equal(f.ids, items.IDs) || f.tables == nil {
		return nil
	}
	f.ids, f.read = items.IDs, nil
	matcher := items.Matcher()
	for _, file := range f.tables {
		ratings, err := file.Read(matcher)
		if err != nil {
			return err
		}
		f.read = append(f.read, ratings)
	}
	return nil
}

// among returns the columns of features that have the name of a column of ratings, and would give the ratings away.
func (f *ratingFiles) among(items *library.Collection) (names []string) {
	for _, file := range f.read {
		for _, column := range file.Columns {
			for v := 0; v < len(items.Source.Views) && !strings.HasPrefix(column.Name, "column "); v++ {
				isRatings := func(name string) bool { return strings.EqualFold(name, column.Name) }
				names = append(names, seq.Filter(items.Source.Views[v].Header, isRatings)...)
			}
		}
	}
	return names
}
