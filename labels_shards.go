package facefold

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
)

// shardNames is the [labelSource] for [ByShard].
type shardNames struct{}

func (shardNames) read(
	_ context.Context, items *library.Collection, labelOf map[string]string, _ library.Notifier,
) error {
	for item, shard := range items.Shards() {
		labelOf[items.IDs[item]] = shard
	}
	return nil
}

// heldLabel is the [labelSource] for a label that the shards hold.
type heldLabel string

func (name heldLabel) read(
	ctx context.Context, items *library.Collection, labelOf map[string]string, notify library.Notifier,
) error {
	columns, err := items.HeldLabels(ctx, notify)
	if err != nil {
		return err
	}
	for _, column := range columns {
		if strings.EqualFold(column.Name, string(name)) {
			for item, label := range column.Text {
				labelOf[items.IDs[item]] = label
			}
			return nil
		}
	}
	known := append([]string{ByFolder, ByShard}, seq.Map(columns, func(c table.ResultColumn) string { return c.Name })...)
	return fmt.Errorf("there is no file or label %q: give a file of labels, or one of %s", name, words.Quoted(known))
}

// isColumnName tells a word such as cls or exif.iso from the name of a table that is missing.
func isColumnName(text string) bool {
	isTable := filepath.Ext(text) != "" && sheet.FormatOf(text) != sheet.Unknown
	return !isTable && !strings.ContainsAny(text, `/\`)
}

// columnNames returns what the labels' column may be called in a table of features.
func (l Labels) columnNames() (names []string) {
	if l.Column != "" && !sheet.IsDigits(l.Column) {
		names = append(names, l.Column)
	}
	if _, err := os.Stat(l.From); err != nil && l.From != "" && isColumnName(l.From) {
		names = append(names, l.From)
	}
	return names
}
