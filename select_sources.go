package facefold

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/library/project"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// ranking is the rows that a selection chooses among, with their columns. An open library keeps it, so it is read-only.
type ranking struct {
	frame *library.Frame
	// picks has the best first. Without scores, it has the items in their order.
	picks []Pick
	// scores names their table, or is empty if there is none.
	scores string
	// scoresAlone is the frame without the other tables.
	scoresAlone *library.Frame
}

func (r ranking) hasScores() bool  { return r.scores != "" }
func (r ranking) hasClasses() bool { return r.hasScores() && r.picks[0].Set != "" }

// withScores learns scores from the project's ratings if there are none, and the request needs them or gains by them.
func (r SelectRequest) withScores(ctx context.Context, lib *library.Library) (_ SelectRequest, err error) {
	if r.NeedOfScores() != "" {
		r.Scored, err = r.orLearned(ctx, lib, r.Seed)
		return r, err
	}
	gains := r.Search != "" || r.Varied || r.uses(scoreColumns...)
	if !gains || len(lib.Projects()) == 0 {
		return r, nil
	}
	r.Scored, err = r.orLearned(ctx, lib, r.Seed)
	if errors.Is(err, score.ErrTooFewRatings) {
		lib.Options().Notify.Say("The project has too few ratings to learn scores from, so choosing without any.")
		return r, nil
	}
	return r, err
}

// rank reads the request's tables, unless the library has kept them from an earlier request.
// If it needs the features, it calls loaded once they are there.
func (r SelectRequest) rank(ctx context.Context, lib *library.Library, loaded func()) (ranking, error) {
	// A large table takes about as long to read as the catalogue does, so both are read at once.
	opened := sync.OnceValues(func() (*selectFiles, error) { return r.openFiles(lib) })
	var opening sync.WaitGroup
	opening.Go(func() { _, _ = opened() })
	defer opening.Wait()
	needFeatures := r.comparesPhotos()
	items, err := listItems(ctx, lib, needFeatures, func(listed *library.Collection) error {
		files, err := opened()
		if err != nil {
			return err
		}
		early, err := files.rank(lib, listed, nil)
		if err != nil {
			return err
		}
		_, err = r.withColumns(ctx, early.frame)
		return err
	})
	if err == nil && items.AreFaces() {
		items, err = lib.List(ctx) // the library's columns are about whole photos
	}
	if err != nil {
		return ranking{}, err
	}
	files, err := opened()
	if err != nil {
		return ranking{}, err
	}
	if needFeatures {
		loaded()
	}
	type version struct {
		files *selectFiles
		items *library.Collection
	}
	name := fmt.Sprint("ranking ", needFeatures, r.Scores != nil)
	ranked, err := library.Keep(lib, name, version{files, items}, func() (ranking, error) {
		for _, file := range files.by {
			opening.Go(func() { lib.PrepareTable(items, file, files.missing) })
		}
		ranked, err := files.rank(lib, items, lib.Options().Notify)
		if err != nil {
			return ranked, err
		}
		ranked.frame, err = files.addRegions(ctx, ranked.frame, lib.Options().Notify)
		return ranked, err
	})
	if err != nil {
		return ranking{}, err
	}
	ranked.frame, err = r.withColumns(ctx, ranked.frame)
	return ranked, err
}

// withColumns returns a frame that has all those which the request names.
func (r SelectRequest) withColumns(ctx context.Context, frame *library.Frame) (*library.Frame, error) {
	frame, err := r.withUncertainty(ctx, frame)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range r.columns() {
		if r.Like != "" && strings.EqualFold(name, library.DistanceColumn) {
			continue
		}
		if !strings.EqualFold(name, library.RelevanceColumn) {
			names = append(names, name)
		} else if r.Search == "" && !frame.Has(name) {
			return nil, errors.New("the column relevance needs SelectRequest.Search")
		}
	}
	return frame.Having(ctx, names...)
}

// selectFiles are the tables of a request, before they are matched to items.
type selectFiles struct {
	scores  *ratings.File // may be nil
	by      []*ratings.File
	regions []regionsIn
	missing []string
}

func (r SelectRequest) openFiles(lib *library.Library) (*selectFiles, error) {
	files := &selectFiles{missing: r.Missing}
	var tables []table.Source
	for _, source := range r.By {
		path, isPath := source.(table.File)
		switch {
		case isPath && (path == ByFolder || path == ByShard): // every library has those columns
		case isPath && isFolderOfPhotos(string(path)):
			files.regions = append(files.regions, regionsIn(path))
		default:
			tables = append(tables, source)
		}
	}
	version := fmt.Sprintf("%q %q %q %q", r.Column, r.Missing, files.regions, seq.Map(tables, library.TableVersion))
	if r.Scores != nil {
		version += library.TableVersion(r.Scores)
	}
	// Requests with scores and without often take turns.
	name := fmt.Sprint("tables of a selection ", r.Scores != nil)
	return library.Keep(lib, name, version, func() (_ *selectFiles, err error) {
		for _, source := range tables {
			file, err := ratings.OpenLabels(source, "", ratings.Layout{})
			if err != nil {
				return nil, err
			}
			files.by = append(files.by, file)
		}
		files.scores, err = r.open()
		return files, err
	})
}

func isFolderOfPhotos(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && !table.IsParquetFolder(path)
}

// rank matches the tables to some items.
func (f *selectFiles) rank(lib *library.Library, items *library.Collection, notify library.Notifier) (ranking, error) {
	picks, err := readPicks(f.scores, items, notify)
	if err != nil {
		return ranking{}, err
	}
	if f.scores == nil {
		picks = seq.Tabulate(len(items.IDs), func(item int) Pick {
			return Pick{ID: items.IDs[item], Item: item, Score: math.NaN()}
		})
	} else {
		picks = sortedBestFirst(picks)
	}
	var faces []library.Face
	for i, pick := range picks {
		picks[i].row = pick.Item
		if pick.ID != items.IDs[pick.Item] {
			picks[i].row = len(items.IDs) + len(faces)
			faces = append(faces, library.Face{ID: pick.ID, Item: pick.Item})
		}
	}
	ranked := ranking{frame: lib.Frame(items, faces...), picks: picks}
	if f.scores != nil {
		ranked.scores = f.scores.Path
		// Reading the picks has reported the rows that name no item.
		ranked.frame = ranked.frame.Join(f.scores, f.missing, nil).With(scoreColumn, ranked.scoreColumn())
		ranked.scoresAlone = ranked.frame
	}
	for _, file := range f.by {
		ranked.frame = ranked.frame.Join(file, f.missing, notify)
	}
	return ranked, nil
}

// scoreColumn holds the chosen scores or classes, whatever their table calls them.
func (r ranking) scoreColumn() library.Column {
	scores := slices.Repeat([]float64{math.NaN()}, r.frame.Len())
	classes := make([]string, r.frame.Len())
	for _, pick := range r.picks {
		scores[pick.row], classes[pick.row] = pick.Score, pick.Set
	}
	if r.hasClasses() {
		return library.LabelColumn(classes)
	}
	return library.NumberColumn(scores)
}

// addRegions adds the names in the photos' face regions to the column person.
func (f *selectFiles) addRegions(
	ctx context.Context, frame *library.Frame, notify library.Notifier,
) (*library.Frame, error) {
	for _, folder := range f.regions {
		paths, faces, err := folder.namedFaces(ctx, notify)
		if err != nil {
			return nil, err
		}
		photos, itemsIn := wholePhotos(frame.Items)
		matches, err := photos.Matcher().Match(paths)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
		names := make([][]string, len(frame.Items.IDs))
		var unmatched []string
		for i, match := range matches {
			if match < 0 {
				unmatched = append(unmatched, paths[i])
				continue
			}
			for _, item := range itemsIn[match] {
				for _, face := range faces[i] {
					names[item] = append(names[item], face.Name)
				}
			}
		}
		notify.List(unmatched, "No item for %s with names in %s:", words.Count(len(unmatched), "photo"), folder)
		frame = frame.WithPeople(string(folder), names)
	}
	return frame, nil
}

// keptVerdicts is [verdictsOn], but reads the project's picks only when they have changed.
// The list is the caller's own.
func keptVerdicts(lib *library.Library, items *library.Collection) ([]string, error) {
	verdicts, err := library.Keep(lib, "verdicts", lib.DecisionsVersion(project.Picks), func() ([]string, error) {
		return verdictsOn(lib, items)
	})
	return slices.Clone(verdicts), err
}
