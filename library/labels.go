package library

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/internal/words"
	"facefold/library/internal/catalogue"
	"facefold/photo"
	"facefold/table"
)

// shards gives each item the file that it came from, or else the input that it was found under.
func (l *Library) shards(_ context.Context, items *Collection) (Column, error) {
	return LabelColumn(items.Shards()), nil
}

// Shards returns the file that each item came from, or for a loose photo its input. It is "" where that is unknown.
func (c *Collection) Shards() []string {
	if c.origins == nil {
		return make([]string, len(c.IDs))
	}
	spelled := map[string]string{"": ""}
	return seq.Map(c.origins, func(origin photo.Origin) string {
		if _, isKnown := spelled[origin.Shard]; !isKnown {
			spelled[origin.Shard] = filepath.ToSlash(filepath.Clean(origin.Shard))
		}
		return spelled[origin.Shard]
	})
}

// heldPrefix sets a label apart from another column of its name.
const heldPrefix = "shard"

// HeldLabels returns what the shards say of the items: a column of text for each label.
// A label that is called id, or like one of [ColumnNames], gets "shard." before its name.
func (c *Collection) HeldLabels(ctx context.Context, notify Notifier) ([]table.ResultColumn, error) {
	features := map[string]bool{}
	for _, view := range c.Source.Views {
		for _, name := range view.Header {
			features[name] = true
		}
	}
	return labelsOf(ctx, c.origins, features, notify)
}

func labelsOf(
	ctx context.Context, origins []photo.Origin, features map[string]bool, notify Notifier,
) (columns []table.ResultColumn, err error) {
	var damaged []string
	reserved := append(ColumnNames(), "id", "fingerprint")
	places := map[string]int{}
	_, byShard := seq.Group(seq.Map(origins, func(origin photo.Origin) string { return origin.Shard }))
	for _, items := range byShard {
		file := origins[items[0]].Shard
		labels, err := labelsIn(ctx, file, features)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		damaged = append(damaged, seq.Map(labels.Damaged, func(text string) string { return file + "/" + text })...)
		for _, label := range labels.Columns {
			if slices.Contains(reserved, strings.ToLower(label.Name)) {
				label.Name = heldPrefix + "." + label.Name
			}
			if _, isKnown := places[label.Name]; !isKnown {
				places[label.Name] = len(columns)
				columns = append(columns, table.ResultColumn{Name: label.Name, Text: make([]string, len(origins))})
			}
			if err := fill(&columns[places[label.Name]], label, items, origins); err != nil {
				return nil, err
			}
		}
	}
	notify.List(damaged, "Cannot read %s of labels:", words.Count(len(damaged), "file"))
	return columns, nil
}

// fill gives the items of one shard their cells of a label.
func fill(column *table.ResultColumn, label shard.Label, items []int, origins []photo.Origin) error {
	if label.IsClass {
		column.Kind = table.ClassNames
	}
	for _, item := range items {
		origin := origins[item]
		if origin.Row >= len(label.Cells) {
			return fmt.Errorf("%s changed while it was read", origin.Shard)
		}
		column.Text[item] = label.Cells[origin.Row]
	}
	return nil
}

// labelsIn finds none in what is no shard.
func labelsIn(ctx context.Context, file string, features map[string]bool) (shard.Labels, error) {
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return shard.Labels{}, nil //nolint:nilerr // it is only the name of a frame
	}
	switch {
	case shard.IsParquet(file):
		return shard.ParquetLabels(file, features)
	case shard.IsArchive(file):
		// The number must change whenever the labels or the listing do.
		return rememberOfFile("labels in an archive 1", file, func() (shard.Labels, error) {
			listing, err := listArchive(file)
			if err != nil {
				return shard.Labels{}, err
			}
			return shard.ArchiveLabels(ctx, file, listing.Names)
		})
	}
	return shard.Labels{}, nil
}

// ShardTable returns the labels that the shards at a path hold, with the photos' names in a first column id.
// It returns nil if the path is neither a shard of photos nor a folder of those.
func (l *Library) ShardTable(ctx context.Context, path string) (*table.Memory, error) {
	in := input{Path: path}
	err := in.findPhotos(ctx, Options{Features: l.options.Features, Photos: l.options.Photos})
	if err != nil && (shard.IsArchive(path) || shard.IsPackedTar(path)) {
		return nil, err
	}
	if err != nil || !in.isWholeTable && !shard.Holds(in.Photos[0].Path) {
		return nil, nil //nolint:nilerr // whoever reads it as something else will say what is wrong
	}
	own := filesOf(l.inputs, l.namesByPath())
	ids, isInput := idsAmong(own, in)
	// Row numbers would let the labels of one table pass for those of another, so there the pictures decide.
	needsFingerprints := !isInput && own != nil && areNumbered(in.Photos)
	isWholeInput := len(l.inputs) == 1 && atomicfile.SameFile(path, l.inputs[0].Path)
	if isOneTable := in.isWholeTable && in.Photos[0].Shard == path; isOneTable {
		if isWholeInput || !isInput && !needsFingerprints {
			return nil, nil // it is a table like any other, and its rows go with the items by their names or their order
		}
	}
	if !needsFingerprints {
		return l.tableOf(ctx, in, table.IDs("id", ids))
	}
	facts, err := readFacts(ctx, in.Photos, l.options.Report.OrSilent().Warn)
	if err != nil {
		return nil, err
	}
	fingerprints := table.Texts("fingerprint", facts, func(f photo.Facts) string { return f.Fingerprint })
	return l.tableOf(ctx, in, table.IDs("id", ids), fingerprints)
}

// tableOf puts the labels of an input's photos after some columns that identify them.
func (l *Library) tableOf(ctx context.Context, in input, first ...table.ResultColumn) (*table.Memory, error) {
	origins := seq.Map(in.Photos, func(file photo.File) photo.Origin { return file.Origin })
	labels, err := labelsOf(ctx, origins, nil, l.options.Notify)
	if err != nil {
		return nil, err
	}
	if labels == nil {
		const format = "%s holds no labels, such as KEY.cls or KEY.json beside each KEY.jpg: " +
			"if it holds a table of them, name that as in data.zip/labels.csv"
		return nil, fmt.Errorf(format, in.Path)
	}
	found := &table.Memory{Name: in.Path}
	found.Columns = append(first, labels...)
	return found, nil
}

// idsAmong names an input's photos as a library names its own, and tells whether it has any of them.
// The rest are named by their paths, so that they pass for none of its own with the same key.
func idsAmong(own []photo.File, in input) (ids []string, isInput bool) {
	idOf := map[catalogue.Key]string{}
	for i, key := range keysOf(own) {
		idOf[key] = own[i].ID
	}
	for i, key := range keysOf(in.Photos) {
		id, isOwn := idOf[key]
		switch {
		case isOwn:
			isInput = true
		case in.isWholeTable && own == nil:
			id = in.Photos[i].ID
		default:
			id = filepath.ToSlash(in.Photos[i].Path)
		}
		ids = append(ids, id)
	}
	return ids, isInput
}
