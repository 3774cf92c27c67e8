package facefold

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// withTables returns the request with all of its ratings in Tables, or else the project's.
func (r LearnRequest) withTables(ctx context.Context, lib *library.Library) (_ LearnRequest, err error) {
	r.Layout.Var = cmp.Or(r.Layout.Var, lib.Options().Features.Var)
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
		found, err := ratingsAt(ctx, lib, path)
		if err != nil {
			return r, err
		}
		files = append(files, found...)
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

// participant is one of a folder's files. It is named after its rater.
type participant struct{ table.File }

// heldLabels are those of some shards. Their first column names the photos, whatever the others look like.
type heldLabels struct{ table.Memory }

// ratingsAt returns the labels of the shards at a path, or the table there, or for a folder its photos' stars,
// or else a table for each participant.
func ratingsAt(ctx context.Context, lib *library.Library, path string) (tables []table.Source, err error) {
	if held, err := lib.ShardTable(ctx, path); err != nil {
		return nil, err
	} else if held != nil {
		return []table.Source{heldLabels{*held}}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil { // it is a file, or reading it will say what is wrong
		return []table.Source{table.File(path)}, nil //nolint:nilerr
	} else if table.IsParquetFolder(path) {
		const format = "%s is a folder of Parquet parts, and ratings come in files: " +
			"give each part as LearnRequest.Ratings, with a column of ids"
		return nil, fmt.Errorf(format, path)
	}
	for _, entry := range entries {
		// Excel leaves ~$NAME beside an open workbook.
		isHidden := strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$")
		if sheet.FormatOf(entry.Name()) != sheet.Unknown && filepath.Ext(entry.Name()) != "" && !isHidden && !entry.IsDir() {
			tables = append(tables, participant{table.File(filepath.Join(path, entry.Name()))})
		}
	}
	if photos, err := photo.Find(ctx, path); err == nil && len(photos) == 0 && tables != nil {
		return tables, nil
	}
	given, err := starsIn(ctx, path, lib.Options().Notify)
	return []table.Source{given}, err
}

// ratingFiles are a request's tables, and what they say of some items.
type ratingFiles struct {
	tables []*ratings.File
	raters []string // of each table, or ""
	ids    []string
	read   []*ratings.Records
}

func (r LearnRequest) openTables() (files ratingFiles, err error) {
	for _, source := range r.Tables {
		reading := r.Layout
		if _, areStars := source.(stars); areStars { // the options are for the tables beside them
			reading = ratings.Layout{Values: []string{"stars"}, Missing: []string{"NA"}}
		}
		if _, areHeld := source.(heldLabels); areHeld {
			reading.Items, reading.Name = []string{"id"}, ""
		}
		file, err := ratings.Open(source, reading)
		if err != nil {
			return files, err
		}
		rater := ""
		if _, isParticipant := source.(participant); isParticipant {
			rater = filenames.Stem(filepath.Base(file.Path))
		}
		files.tables, files.raters = append(files.tables, file), append(files.raters, rater)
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
	for k, file := range f.tables {
		records, err := file.Read(matcher)
		if err != nil {
			return err
		}
		if f.raters[k] != "" {
			records.GivenBy(f.raters[k])
		}
		f.read = append(f.read, records)
	}
	return nil
}

// sayDropped tells of the answers that a file's journal has, and the file has lost.
func (f *ratingFiles) sayDropped(items *library.Collection, notify library.Notifier) {
	for _, file := range f.tables {
		if count := ratings.CountDropped(file.Path, items.Matcher); count > 0 {
			notify.List([]string{"facefold rate offers to restore them."},
				"%s was saved from elsewhere without %s that the rating page had confirmed:",
				file.Path, words.Count(count, "answer"))
		}
	}
}

// countAsUsed keeps a column that serves another purpose from being reported as left out.
func (f *ratingFiles) countAsUsed(column string) {
	for _, file := range f.read {
		file.Ignored = slices.DeleteFunc(file.Ignored, func(name string) bool { return strings.EqualFold(name, column) })
	}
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
