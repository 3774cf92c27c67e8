package facefold

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/ratings"
	"facefold/score"
)

// ratedColumn is one column of ratings, joined to a collection.
type ratedColumn struct {
	score.Ratings          // by row of the views
	origins       []origin // of each record
	// byItem has the same by item of the collection, so it also has the items without features.
	byItem score.Ratings
}

// given sums up the ratings by item of the collection, without those of some raters. It is nil for comparisons.
func (c ratedColumn) given(leftOut ...string) []score.Truth {
	if r := c.byItem; len(r.Items) == 0 || r.Rater != "" && !slices.Contains(r.Raters, r.Rater) {
		return nil
	}
	return c.byItem.Without(leftOut...).Truths()
}

// origin is where a record stands in its file's ratings.
type origin struct {
	file           *ratings.Records
	record, column int32
}

func (o origin) line() int { return o.file.Rows[o.record] }

// Join replaces the ratings with those of some files, which are one set and were
// read for these items. rater, unless empty, asks for that rater's taste.
func (d *Dataset) Join(rater string, files ...*ratings.Records) error {
	d.files, d.fits, d.scores, d.columns = files, nil, nil, nil
	d.favourites = nil
	var all []ratedColumn // by item of the collection
	d.sayRead(files)
	for _, file := range files {
		d.notify.List(file.Unmatched, "No item for %s in %s:", words.Count(len(file.Unmatched), "rating"), file.Path)
		columns, err := d.columnsOf(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		if all, err = mergeColumns(all, columns); err != nil {
			return fmt.Errorf("%s and %s: %w", files[0].Path, file.Path, err)
		}
	}
	if all != nil && rater != "" && all[0].RaterNames() == nil {
		const format = "LearnRequest.Rater: %s has no column that names the raters; choose it with Layout.Rater"
		return fmt.Errorf(format, files[0].Path)
	}
	if err := d.checkScales(files, all); err != nil {
		return err
	}
	d.setColumns(rater, all)
	return nil
}

// sayRead gives each of the first few files a line.
func (d *Dataset) sayRead(files []*ratings.Records) {
	const mostLines = 5
	for _, file := range files[:min(len(files), mostLines)] {
		d.notify.Say("%s", file.Summary())
	}
	if len(files) > mostLines {
		d.notify.Say("Read %s.", words.Count(len(files)-mostLines, "more file"))
	}
}

// checkScales refuses ratings that seem to be on several scales, unless one has been stated.
func (d *Dataset) checkScales(files []*ratings.Records, all []ratedColumn) error {
	if d.settings.Scale != nil {
		return nil
	}
	failures := seq.Map(files, (*ratings.Records).CheckUnrated)
	for _, c := range all {
		if c.Values != nil {
			paths := seq.Map(c.origins, func(o origin) string { return o.file.Path })
			failures = append(failures, ratings.CheckOneScale(c.Values, paths), ratings.CheckOneScale(c.Values, c.Raters))
		}
	}
	return cmp.Or(failures...)
}

// give is [Dataset.Join] for ratings by item.
func (d *Dataset) give(rater string, given []score.Ratings) error {
	var all []ratedColumn
	for _, ratings := range given {
		items := slices.Concat(append([][]int{ratings.Items}, ratings.Rankings...)...)
		for _, tie := range ratings.Ties {
			items = append(items, tie[:]...)
		}
		if len(items) > 0 && (slices.Min(items) < 0 || slices.Max(items) >= len(d.Items.IDs)) {
			return fmt.Errorf("a rating is of an item that is not among the %d", len(d.Items.IDs))
		}
		all = append(all, ratedColumn{Ratings: ratings})
	}
	d.setColumns(rater, all)
	return nil
}

// setColumns takes ratings by item, and keeps them by row too.
func (d *Dataset) setColumns(rater string, all []ratedColumn) {
	if all == nil {
		all = []ratedColumn{{}}
	}
	rows := d.Items.Rows
	for _, c := range all {
		if names := c.RaterNames(); names != nil && rater != "" {
			c.Rater = spelledAsIn(names, rater)
		}
		c.byItem = c.Ratings
		if slices.Contains(rows, -1) {
			usable := seq.Where(len(c.Items), func(record int) bool { return rows[c.Items[record]] >= 0 })
			c.origins = seq.IfAny(c.origins, usable)
			c.Ratings = c.Renumbered(func(item int) (int, bool) { return rows[item], rows[item] >= 0 })
		}
		d.columns = append(d.columns, c)
	}
}

// spelledAsIn returns a name as the list has it, in any letter case, or else as it is.
func spelledAsIn(list []string, name string) string {
	if at := slices.IndexFunc(list, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) }); at >= 0 {
		return list[at]
	}
	return name
}

// columnsOf returns a column for each thing that a file rates.
func (d *Dataset) columnsOf(file *ratings.Records) (columns []ratedColumn, err error) {
	if len(file.Rows)+len(file.Ties) == 0 {
		return nil, nil
	} else if file.Comparisons != nil {
		return d.comparisonsOf(file)
	}
	items, err := file.Items(d.Items.IDs)
	if err != nil {
		return nil, err
	}
	add := func(records []int, column int, ratings score.Ratings) {
		ratings.Items = seq.At(items, records)
		columns = append(columns, ratedColumn{Ratings: ratings, origins: seq.Map(records, func(record int) origin { return origin{file, int32(record), int32(column)} })})
	}
	traits := [][]int{seq.Where(len(items), func(record int) bool { return items[record] >= 0 })}
	if file.Traits != nil {
		_, traits = seq.Group(file.Traits)
	}
	for _, records := range traits {
		trait := strings.Join(seq.IfAny(file.Traits, records[:1]), "")
		if file.Distribution != nil {
			add(records, 0, score.Ratings{Name: trait, Levels: file.Distribution.Levels, Counts: file.Distribution.Counts.Gather(records)})
		}
		for k, c := range file.Columns {
			records, name := seq.Filter(records, c.Has), cmp.Or(trait, c.Name)
			if trait != "" && len(file.Columns) > 1 {
				name += "_" + c.Name
			}
			scale := d.settings.Scale
			if at := slices.IndexFunc(records, func(i int) bool { return scale != nil && c.Values != nil && scale.Clamp(c.Values[i]) != c.Values[i] }); at >= 0 {
				const format = "row %d: the rating %v lies outside Settings.Scale %v,%v; " +
					"if it means unrated, pass Layout.Missing"
				return nil, fmt.Errorf(format, file.Rows[records[at]], c.Values[records[at]], scale.Min, scale.Max)
			}
			add(records, k, score.Ratings{Name: name, Values: seq.IfAny(c.Values, records), Classes: seq.IfAny(c.Classes, records), Raters: seq.IfAny(file.Raters, records)})
		}
	}
	return columns, nil
}

func (d *Dataset) comparisonsOf(file *ratings.Records) ([]ratedColumn, error) {
	names := slices.Concat(file.Comparisons...)
	for _, tie := range file.Ties {
		names = append(names, tie[:]...)
	}
	items, err := ratings.NewMatcher(d.Items.IDs).Match(names)
	if err != nil {
		return nil, err
	}
	ratings := score.Ratings{Rankings: [][]int{}, RankedBy: file.Raters, TiedBy: file.TieRaters}
	for _, list := range file.Comparisons {
		ratings.Rankings, items = append(ratings.Rankings, items[:len(list)]), items[len(list):]
	}
	for tie := range slices.Chunk(items, 2) {
		ratings.Ties = append(ratings.Ties, [2]int(tie))
	}
	return []ratedColumn{{Ratings: ratings}}, nil
}

// mergeColumns adds each of a file's columns to the one of its name. A lone
// column with a name such as "rating" is whatever the other file's lone column is.
func mergeColumns(all, more []ratedColumn) ([]ratedColumn, error) {
	isGeneric := func(c ratedColumn) bool { return c.Name == "" || ratings.Column{Name: c.Name}.IsGeneric() }
	lone := len(all) == 1 && len(more) == 1
	for _, c := range more {
		at := slices.IndexFunc(all, func(other ratedColumn) bool {
			return strings.EqualFold(other.Name, c.Name) || lone && (isGeneric(c) || isGeneric(other))
		})
		if at < 0 {
			all = append(all, c)
			continue
		}
		into := &all[at]
		if (into.Classes == nil) != (c.Classes == nil) || !slices.Equal(into.Levels, c.Levels) {
			return nil, errors.New("they hold different kinds of rating, or distributions over different levels, so they cannot be one set")
		}
		if liesOutside(into.Values, c.Values) || liesOutside(c.Values, into.Values) {
			return nil, fmt.Errorf("their ratings run from %v to %v and from %v to %v, so they cannot be one set: put them on one scale, or give each column its own name for a score from each",
				slices.Min(into.Values), slices.Max(into.Values), slices.Min(c.Values), slices.Max(c.Values))
		}
		into.Raters = joinNames(into.Raters, len(into.Items), c.Raters, len(c.Items), false)
		named := len(into.RankedBy)+len(into.TiedBy)+len(c.RankedBy)+len(c.TiedBy) > 0
		into.RankedBy = joinNames(into.RankedBy, len(into.Rankings), c.RankedBy, len(c.Rankings), named)
		into.TiedBy = joinNames(into.TiedBy, len(into.Ties), c.TiedBy, len(c.Ties), named)
		into.Items, into.Values, into.Classes = append(into.Items, c.Items...), append(into.Values, c.Values...), append(into.Classes, c.Classes...)
		if into.Name = cmp.Or(into.Name, c.Name); c.Rankings != nil {
			into.Rankings = append(c.Rankings[:0:0], slices.Concat(into.Rankings, c.Rankings)...)
		}
		into.Ties, into.origins = append(into.Ties, c.Ties...), append(into.origins, c.origins...)
		into.Counts.Rows, into.Counts.Data = into.Counts.Rows+c.Counts.Rows, append(into.Counts.Data, c.Counts.Data...)
	}
	return all, nil
}

// joinNames joins the raters of so many answers in two files.
// If only one names them, or always is set, the rest have "".
func joinNames(first []string, firstCount int, second []string, secondCount int, always bool) []string {
	if first == nil && second == nil && !always {
		return nil
	}
	return slices.Concat(first, make([]string, firstCount-len(first)), second, make([]string, secondCount-len(second)))
}

// liesOutside tells whether most values are further from the range of some others than that range is wide.
func liesOutside(values, others []float64) bool {
	if len(seq.Distinct(others)) < 4 {
		return false
	}
	low, high := slices.Min(others), slices.Max(others)
	return 2*len(seq.Filter(values, func(value float64) bool { return value < 2*low-high || value > 2*high-low })) > len(values)
}
