package library

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"math"
	"path/filepath"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/ratings"
	"facefold/table"
)

// everything is the size of a batch that holds all the items.
const everything = math.MaxInt

// batches yields at least one collection, none of them empty, or ends with an error.
type batches = iter.Seq2[*Collection, error]

// part is the items of one input, or the photos of all.
type part struct {
	path    string
	batches batches
}

func failed(err error) batches { return seq.Once[*Collection](nil, err) }

// only returns the items of all the batches.
func only(all batches) (*Collection, error) {
	var found []*Collection
	for batch, err := range all {
		if err != nil {
			return nil, err
		}
		found = append(found, batch)
	}
	if len(found) == 1 {
		return found[0], nil
	}
	return collect(slices.Concat(seq.Map(found, (*Collection).places)...)), nil
}

// read yields the items of all the inputs, as views of the same items or as more items.
func (l *Library) read(ctx context.Context, size int, checks []func(*Collection) error) batches {
	if l.like == nil {
		return l.readByNames(ctx, size, checks)
	}
	all := l.readByRecord(ctx, size, checks)
	return seq.Convert(all, func(c *Collection) (*Collection, error) { return c.Like(*l.like) })
}

// readByNames lets the items' names decide, so it must read several parts whole.
func (l *Library) readByNames(ctx context.Context, size int, checks []func(*Collection) error) batches {
	inputs := l.merged(l.namesByPath())
	if len(inputs) > 1 {
		size, checks = everything, nil
	}
	parts, err := l.openParts(ctx, inputs, size, checks)
	if err != nil {
		return failed(err)
	} else if len(parts) == 1 {
		l.sayCombined(true)
		return parts[0].batches
	}
	loaded := make([]*Collection, len(parts))
	for i := range parts {
		if loaded[i], err = only(parts[i].batches); err != nil {
			return failed(err)
		}
		parts[i].batches = seq.Once(loaded[i], nil)
	}
	if !areMoreItems(parts, loaded) {
		l.sayCombined(false)
		if err := checkLengths(parts, loaded); err != nil {
			return failed(err)
		}
		return join(parts)
	}
	if err := makeAlike(parts, loaded); err != nil {
		return failed(err)
	}
	l.sayCombined(true)
	return seq.Once(only(l.inTurn(parts)))
}

// readByRecord lets the record decide: if the first input has all of its views, each further one is more items.
func (l *Library) readByRecord(ctx context.Context, size int, checks []func(*Collection) error) batches {
	inputs, isMore := l.inputs, len(l.inputs) > 1 && l.isServedByFirst(ctx)
	if !l.like.repeatsPhotos() {
		inputs = l.merged(isMore || l.namesByPath())
	}
	if len(inputs) > 1 {
		checks = nil
	}
	parts, err := l.openParts(ctx, inputs, size, checks)
	if err != nil {
		return failed(err)
	}
	l.sayCombined(isMore || len(parts) == 1)
	switch {
	case len(parts) == 1:
		return parts[0].batches
	case !isMore:
		return join(parts)
	}
	for i := range parts {
		parts[i].batches = seq.Convert(parts[i].batches, func(c *Collection) (*Collection, error) { return c.Like(*l.like) })
	}
	if size == everything {
		return seq.Once(only(l.inTurn(parts)))
	}
	return l.inTurn(parts)
}

func (l *Library) isServedByFirst(ctx context.Context) bool {
	quiet := l.library(l.options, l.like)
	quiet.options.Notify, quiet.options.Report.Progress = nil, nil
	first := l.inputs[0]
	if first.hasPhotos() {
		embedder, err := quiet.openEmbedder()
		return err != nil || len(embedder.ViewNames()) == len(l.like.Views)
	}
	parts, err := quiet.openParts(ctx, []input{first}, 1, nil)
	if err != nil {
		return true // reading it will say what is wrong
	}
	for batch, err := range parts[0].batches {
		if err == nil {
			_, err = batch.Like(*l.like)
		}
		return !errors.Is(err, ErrMismatch)
	}
	return true
}

func (l *Library) sayCombined(asMoreItems bool) {
	switch count := len(l.inputs); {
	case count == 1:
	case asMoreItems:
		l.options.Notify.Say("Reading %d inputs as more items, one input after another.", count)
	default:
		l.options.Notify.Say("Reading %d inputs as views of the same items.", count)
	}
}

// merged returns the inputs, with the photos of all in the place of the first that has any.
func (l *Library) merged(byPath bool) []input {
	first := slices.IndexFunc(l.inputs, input.hasPhotos)
	if first < 0 {
		return l.inputs
	}
	photos := l.inputs[first]
	photos.Photos = filesOf(l.inputs, byPath)
	others := slices.DeleteFunc(slices.Clone(l.inputs), input.hasPhotos)
	return slices.Insert(others, first, photos)
}

// openParts checks what can be checked quickly.
func (l *Library) openParts(
	ctx context.Context, inputs []input, size int, checks []func(*Collection) error,
) (parts []part, err error) {
	for _, in := range inputs {
		opened := part{path: in.Path}
		switch {
		case in.Items != nil:
			opened.batches = seq.Once(in.Items, nil)
		case in.hasPhotos():
			opened.batches, err = l.photoBatches(ctx, in.Photos, size, checks)
		default:
			opened.batches, err = l.tableBatches(ctx, in, size)
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, opened)
	}
	return parts, nil
}

// areMoreItems tells whether the parts are shards, or name other items. Names that overlap in part are taken
// for views, so that the join says which item is missing.
func areMoreItems(parts []part, loaded []*Collection) bool {
	first := loaded[0]
	if slices.ContainsFunc(loaded, func(c *Collection) bool { return c.numbered }) {
		return areShards(parts, loaded)
	}
	named := seq.Set(first.IDs)
	for _, other := range loaded[1:] {
		if slices.ContainsFunc(other.IDs, func(id string) bool { return named[id] }) {
			return false
		}
	}
	// Names of the same items may differ as those of ratings may: by folder, extension or case.
	const enough = 1000
	sample := seq.Spaced(loaded[1].IDs, enough)
	items, err := ratings.NewMatcher(first.IDs).Follow(ratings.References{Names: sample})
	return err == nil && slices.Max(items) < 0
}

// areShards tells whether the parts with numbered rows are Parquet files, with the same features as all the others.
// A part that names such a row is a view of it.
func areShards(parts []part, loaded []*Collection) bool {
	for i, c := range loaded {
		isParquet := shard.IsParquet(parts[i].path) || table.IsParquetFolder(parts[i].path)
		if c.numbered && !isParquet || !c.numbered && slices.Contains(c.IDs, "0") {
			return false
		}
		if !loaded[0].Source.hasColumnsOf(c.Source) {
			return false
		}
	}
	return true
}

// checkLengths refuses views that have no names, and unlike numbers of rows.
func checkLengths(parts []part, loaded []*Collection) error {
	for i, c := range loaded {
		if first := loaded[0]; first.numbered && c.numbered && len(c.IDs) != len(first.IDs) {
			const format = "%s has %d rows and %s has %d, so they are no views of the same items: " +
				"for more items, give their rows names, or stack them in one file"
			return fmt.Errorf(format, parts[0].path, len(first.IDs), parts[i].path, len(c.IDs))
		}
	}
	return nil
}

// makeAlike gives all the parts the views of the first that has any.
func makeAlike(parts []part, loaded []*Collection) error {
	first := max(slices.IndexFunc(loaded, func(c *Collection) bool { return c.Views != nil }), 0)
	for i, c := range loaded {
		alike, err := c.Like(loaded[first].Source)
		if err != nil {
			return fmt.Errorf("%s names other items than %s, so it is more items, but %w", parts[i].path, parts[first].path, err)
		}
		parts[i].batches = seq.Once(alike, nil)
	}
	return nil
}

// inTurn yields the items of one part after those of another. Rows without names get their file's before their number.
func (l *Library) inTurn(parts []part) batches {
	hasPhotos := slices.ContainsFunc(l.inputs, input.hasPhotos)
	return func(yield func(*Collection, error) bool) {
		origins := map[string]string{}
		for _, part := range parts {
			for batch, err := range part.batches {
				if err == nil {
					batch = batch.asPartOfMore(part.path, hasPhotos)
					err = claim(origins, batch.IDs, part.path)
				}
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

// asPartOfMore gives a part the lists that another may have, empty, so that all make one table.
func (c Collection) asPartOfMore(path string, besidePhotos bool) *Collection {
	if c.numbered {
		c.numbered = false
		c.IDs = seq.Map(c.IDs, func(id string) string { return filepath.ToSlash(path) + "/" + id })
	}
	if (besidePhotos || c.Source.Encoder() != nil) && c.Fingerprints == nil {
		c.Fingerprints = make([]string, len(c.IDs))
	}
	if besidePhotos && c.Boxes == nil {
		c.Boxes = make([]image.Rectangle, len(c.IDs))
		c.Orientations = make([]int, len(c.IDs))
		c.FaceScores = make([]float32, len(c.IDs))
	}
	return &c
}

func claim(origins map[string]string, ids []string, path string) error {
	for _, id := range ids {
		if origins[id] != "" {
			return fmt.Errorf("%s and %s both have an item %q: give them one at a time", origins[id], path, id)
		}
		origins[id] = path
	}
	return nil
}

// repeatsPhotos tells whether the record has an encoder's views twice, from two folders of photos of the same names.
func (s Source) repeatsPhotos() bool {
	first := slices.IndexFunc(s.Views, func(v ViewSource) bool { return v.Encoder != nil })
	return first >= 0 && slices.ContainsFunc(s.Views, func(v ViewSource) bool {
		return v.Name == s.Views[first].Name+" 2" && v.Encoder != nil && sameEncoder(*v.Encoder, *s.Encoder()) == nil
	})
}

// hasColumnsOf tells whether two tables have the same columns of features.
func (s Source) hasColumnsOf(other Source) bool {
	return slices.EqualFunc(s.Views, other.Views, func(a, b ViewSource) bool {
		isSameName := a.Name == b.Name || a.afterFile && b.afterFile
		return isSameName && a.Columns == b.Columns && slices.Equal(a.Header, b.Header)
	})
}
