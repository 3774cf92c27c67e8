package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"facefold/internal/grid"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
	"facefold/matrix"
)

// featureColumns says what each column of a table of features is for. A column that is absent is -1.
type featureColumns struct {
	id, note, fingerprint, encoder int
	views                          []viewColumns
	record                         string   // what the first row says of its encoder
	names                          []string // of the columns of a view that is not a list
	ignored                        []string
}

type viewColumns struct {
	name    string
	columns []int
}

var errOtherEncoder = errors.New("its rows were made with different encoder settings: embed all photos the same way")

func (plan featureColumns) isOtherEncoder(record string) bool {
	return encoderRecord(record) != plan.record
}

func (s *featureSource) openSheet(path string) (*sheet.Sheet, error) {
	if s.Transpose {
		return nil, errors.New("FeatureOptions.Transpose applies to .npy, .npz and .mat files: save this table with a row for each item")
	}
	return sheet.Open(path, sheet.Options{IsName: grid.HeaderTest(), Tab: s.Var})
}

// readSheet reads delimited text, a workbook or JSON Lines.
func (s *featureSource) readSheet(ctx context.Context, path string) error {
	file, err := s.openSheet(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if len(file.Sample) == 0 {
		return nil
	}
	sample := sampleOf(file)
	plan, err := sample.planFeatures(s.FeatureOptions)
	if err != nil {
		return err
	}
	// Each batch is parsed while the next is read.
	var parsed func() (*block, error)
	deliver := func() error {
		if parsed == nil {
			return nil
		}
		b, err := parsed()
		if err != nil {
			return err
		}
		return s.deliver(b)
	}
	for rows, err := range plan.batches(sample) {
		if err = cmp.Or(deliver(), err); err != nil {
			return err
		}
		parsed = sync.OnceValues(func() (*block, error) { return plan.parse(ctx, sample, rows) })
		go parsed() //nolint:errcheck // deliver gets the same results
	}
	return deliver()
}

// featureGrid is the first rows of a table of features.
type featureGrid struct{ *grid.Grid }

func sampleOf(file *sheet.Sheet) featureGrid { return featureGrid{grid.New(file, file.Sample)} }

// batches yields the rows of the table whose sample is g.
func (plan featureColumns) batches(g featureGrid) iter.Seq2[[]sheet.Row, error] {
	return func(yield func([]sheet.Row, error) bool) {
		var rows []sheet.Row
		for row, err := range g.Rows() {
			if extra := len(g.Names); len(row.Cells) > extra && (g.Header == nil || sheet.ListOf(g.Name(extra)) != "") {
				err = fmt.Errorf("row %d has more values than the rows before it", row.Line)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if len(rows) > blockRows(len(g.Names))/16 {
				if !yield(rows, nil) {
					return
				}
				rows = nil
			}
			rows = append(rows, row)
		}
		if last := rows[len(rows)-1]; slices.Contains([]string{"Total", "TOTAL", "Totals", "Sum", "Mean", "Average"}, last.Cell(plan.id)) {
			yield(nil, fmt.Errorf("row %d, %q, sums up the others and is not an item: remove it", last.Line, last.Cell(plan.id)))
			return
		}
		yield(rows, nil)
	}
}

func (g featureGrid) isNoFeature(j int) bool {
	p := g.Profiles[j]
	isText := p.IsPhotos() || p.IsText() && !g.hasUnreadableNumbers(j)
	return isText || p.Filled == 0 || g.Roles[j].IsTarget() || g.Is(grid.ID, grid.Photo)(j)
}

// planFeatures takes each list as a view or, if there are no lists, all columns of numbers as one.
func (g featureGrid) planFeatures(options FeatureOptions) (plan featureColumns, err error) {
	plan = featureColumns{id: g.featureIDColumn(), note: -1, fingerprint: -1, encoder: -1}
	var lists []viewColumns
	only, present := seq.Set(options.Only), seq.Set(g.Names)
	hasAll := len(only) > 0 && len(seq.Filter(options.Only, func(name string) bool { return present[name] })) == len(options.Only)
	plain := viewColumns{name: defaultView}
	for j, name := range g.Names {
		switch list := sheet.ListOf(name); {
		case j == plan.id || g.IsIndex(j) || g.IsBlank(j):
		case g.Roles[j] == grid.Note && !g.Profiles[j].IsNumeric():
			plan.note = j
		case g.Roles[j] == grid.Fingerprint && !g.Profiles[j].IsNumeric():
			plan.fingerprint = j
		case name == grid.EncoderName && len(g.Body) > 0 && !g.Profiles[j].IsNumeric():
			plan.encoder, plan.record = j, encoderRecord(g.Body[0].Cell(j))
		case slices.Contains(options.Without, name) || hasAll && !only[name]:
			plan.ignored = append(plan.ignored, name)
		case list != "" && !g.Profiles[j].IsText():
			at := slices.IndexFunc(lists, func(view viewColumns) bool { return view.name == list })
			if at < 0 {
				at, lists = len(lists), append(lists, viewColumns{name: list})
			}
			lists[at].columns = append(lists[at].columns, j)
		case g.isNoFeature(j):
			plan.ignored = append(plan.ignored, name)
		default:
			plain.columns = append(plain.columns, j)
		}
	}
	if len(lists) > 0 {
		plan.ignored = append(plan.ignored, g.NamesOf(plain.columns)...)
		plan.views, err = chooseLists(lists, grid.SplitNames(options.Var))
		return plan, err
	}
	if plan.views = []viewColumns{plain}; len(plain.columns) == 0 {
		const format = "none of its columns (%s) holds features: those are numbers, one to a cell"
		return plan, fmt.Errorf(format, words.Some(g.Names))
	}
	if g.describesImages(plain.columns) {
		const format = "it lists images, and its numbers (%s) are no features of what they show: " +
			"save the images in a folder, and give that"
		return plan, fmt.Errorf(format, words.Some(g.NamesOf(plain.columns)))
	}
	if g.Header != nil {
		plan.names = g.NamesOf(plain.columns)
	}
	return plan, nil
}

// describesImages recognises a table that holds images, or only their sizes.
func (g featureGrid) describesImages(numbers []int) bool {
	const mostFacts = 16
	isSize := func(j int) bool {
		return slices.ContainsFunc(grid.WordsOf(g.Names[j]), func(word string) bool {
			return slices.Contains([]string{"width", "height", "size", "filesize", "bytes", "channels"}, word)
		})
	}
	holdsImages := func(j int) bool { return len(g.Body) > 0 && imageData.MatchString(g.Body[0].Cell(j)) }
	return len(numbers) <= mostFacts && g.First(holdsImages) >= 0 ||
		len(seq.Filter(numbers, isSize)) == len(numbers) &&
			g.First(g.HoldsPhotos, func(j int) bool { return grid.HasWord(g.Names[j], grid.Photo) }) >= 0
}

// imageData matches a JPEG, PNG or WebP as a Parquet cell is shown, or in Base64.
var imageData = regexp.MustCompile(`^(\(data\)$|ffd8ff[de]|89504e470d|52494646|/9j/|iVBORw0|data:image/)`)

// hasUnreadableNumbers tells a column like "1 234,5" or "12%" from one of names, dates or remarks.
func (g featureGrid) hasUnreadableNumbers(j int) bool {
	return g.Roles[j] == grid.Unknown && !slices.ContainsFunc(g.Body, func(row sheet.Row) bool {
		return !sheet.IsGap(row.Cell(j)) && strings.Trim(strings.TrimLeft(row.Cell(j), "-−"), "0123456789.,%() \u00a0\u202f") != ""
	})
}

func chooseLists(lists []viewColumns, asked []string) (chosen []viewColumns, err error) {
	names := seq.Map(lists, func(list viewColumns) string { return list.name })
	for _, name := range asked {
		at := grid.IndexOfName(names, name)
		if at < 0 {
			return nil, fmt.Errorf("it has no list column %q, only %s", name, words.Some(names))
		}
		chosen = append(chosen, lists[at])
	}
	if chosen != nil {
		return chosen, nil
	}
	return seq.Prefer(lists, func(list viewColumns) bool {
		return !grid.RoleOf(list.name).IsTarget() && !strings.Contains(grid.Key(list.name), "box")
	}), nil
}

// featureIDColumn takes numbers as ids only if their name or their order says so.
func (g featureGrid) featureIDColumn() int {
	if j := g.NamingColumn(); j >= 0 {
		return j
	}
	distinct := func(j int) bool { return seq.FirstRepeat(g.Cells(j)) < 0 }
	return g.First(
		func(j int) bool {
			return g.Profiles[j].IsText() && g.Roles[j] == grid.Unknown && g.Names[j] != grid.EncoderName &&
				!g.hasUnreadableNumbers(j) && distinct(j)
		},
		g.IsIndex,
		func(j int) bool {
			return j == 0 && g.Header == nil && len(g.Names) > 1 && len(g.Body) > 3 && g.Counts(j)
		},
	)
}

func (plan featureColumns) newBlock() *block {
	return &block{Features: Features{Columns: plan.names, Ignored: plan.ignored, Encoder: plan.record}}
}

// parse turns rows of text into a block.
func (plan featureColumns) parse(ctx context.Context, g featureGrid, rows []sheet.Row) (*block, error) {
	b := plan.newBlock()
	b.lines = make([]int, len(rows))
	for i, row := range rows {
		b.lines[i] = row.Line
		if plan.id >= 0 {
			b.IDs = append(b.IDs, strings.Clone(row.Cell(plan.id))) // a cell would keep its whole line in memory
		}
		b.Notes = append(b.Notes, strings.Clone(row.Cell(plan.note)))
		if plan.fingerprint >= 0 {
			b.Fingerprints = append(b.Fingerprints, strings.Clone(row.Cell(plan.fingerprint)))
		}
		if plan.isOtherEncoder(row.Cell(plan.encoder)) {
			return nil, fmt.Errorf("row %d: %w", row.Line, errOtherEncoder)
		}
	}
	for _, view := range plan.views {
		x, failures := matrix.New[float64](len(rows), len(view.columns)), make([]error, len(rows))
		err := parallel.Blocks(ctx, len(rows), len(rows)/16+1, func(from, to int) {
			for i := from; i < to; i++ {
				for k := 0; k < x.Cols && failures[i] == nil; k++ {
					x.Data[i*x.Cols+k], failures[i] = g.NumberAt(rows[i], view.columns[k])
				}
			}
		})
		if err = cmp.Or(err, cmp.Or(failures...)); err != nil {
			return nil, err
		}
		raw := rawView{name: view.name, wide: x, columns: g.NamesOf(view.columns)}
		if b.Encoder != "" { // embed wrote the shortest text of each float32
			raw.narrow, raw.wide = matrix.Convert[float32](x), matrix.F64{}
		}
		b.views = append(b.views, raw)
	}
	return b, nil
}
