package table

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// Image is a row of an [ImageTable]. It has the photo's Path, which may lead into the table, or else its Bytes.
type Image struct {
	ID, Path string
	Bytes    []byte
}

// ImageTable is a Parquet file, or a folder of its parts, with a column of photos: bytes, or Hugging Face's pair of bytes and path.
type ImageTable struct {
	// Images has the rows. Their ids come from a column of names, or from the photos' paths if those all differ.
	// Otherwise they count the rows from 0.
	Images []Image
}

// imageReader lists the photos of a table's parts, and reads none.
type imageReader struct {
	parts      []string
	column     string
	ids, paths []string
}

// shortestEmbedding tells an embedding from other lists of numbers, such as a box.
const shortestEmbedding = 32

func errSeveralPhotoColumns(path string, columns []string) error {
	return fmt.Errorf("%s has photos in %s: choose with FeatureOptions.Var", path, words.Some(columns))
}

// OpenImages returns nil for what is no such table. One that also has embeddings is none, unless regardless is set or options.Var names its photos.
func OpenImages(path string, options FeatureOptions, regardless bool) (*ImageTable, error) {
	t := &imageReader{parts: []string{path}}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		t.parts, _ = parquetParts(path) // the reader of features says what is wrong
	}
	if len(t.parts) == 0 || sheet.FormatOf(t.parts[0]) != sheet.Parquet {
		return nil, nil
	}
	file, err := sheet.OpenParquet(t.parts[0])
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	columns := imageColumns(file, options.Var)
	if len(columns) == 0 {
		return nil, nil
	}
	sample, err := sampleBesidePhotos(t.parts[0])
	if err != nil {
		return nil, grid.InFile(path, err)
	}
	if options.Var == "" && !regardless && slices.ContainsFunc(file.Columns, func(c *sheet.ParquetColumn) bool {
		j := slices.Index(sample.Names, sheet.Element(c.Name, shortestEmbedding-1))
		return j >= 0 && sample.Profiles[j].IsNumeric() && !sample.Profiles[j].IsWhole() && !strings.Contains(c.Name, ".")
	}) {
		return nil, nil
	} else if len(columns) > 1 {
		return nil, errSeveralPhotoColumns(path, columns)
	}
	t.column = columns[0]
	if err := t.readNames(sample); err != nil {
		return nil, grid.InFile(path, err)
	}
	return t.list()
}

// sampleBesidePhotos has no columns if the photos are all that the table holds.
func sampleBesidePhotos(part string) (featureGrid, error) {
	rows, err := sheet.Open(part, sheet.Options{IsName: grid.HeaderTest()})
	if errors.Is(err, ErrEmpty) {
		return featureGrid{Memory{}.Grid()}, nil
	} else if err != nil {
		return featureGrid{}, err
	}
	defer rows.Close()
	return sampleOf(rows), nil
}

func imageColumns(file *sheet.ParquetFile, wanted string) (names []string) {
	for _, c := range file.Columns {
		if wanted == "" && c.IsImage() || (c.IsImage() || c.IsBinary()) && strings.EqualFold(wanted, strings.TrimSuffix(c.Name, ".bytes")) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (t *imageReader) readNames(sample featureGrid) (err error) {
	stem := strings.TrimSuffix(t.column, ".bytes")
	if t.paths, err = t.texts(stem + ".path"); err != nil {
		return err
	}
	ownPaths := areNames(t.paths) && !filepath.IsAbs(t.paths[0]) // which say more than a number does
	for _, j := range sample.Where(sample.Is(grid.Photo, grid.ID)) {
		if name := sample.Names[j]; name == t.column || name == stem+".path" || ownPaths && !sample.Profiles[j].IsText() {
			continue
		} else if t.ids, err = t.texts(name); err != nil || areNames(t.ids) {
			return err
		}
	}
	if t.ids = t.paths; !areNames(t.ids) {
		t.ids = numbers(0, len(t.paths))
	}
	if len(t.ids) == 0 {
		return ErrEmpty
	}
	return nil
}

func areNames(names []string) bool {
	return len(names) > 0 && !slices.Contains(names, "") && seq.FirstRepeat(names) < 0
}

// texts returns a column of all the parts, or empty cells where it is absent.
func (t *imageReader) texts(name string) (all []string, err error) {
	for _, part := range t.parts {
		file, err := sheet.OpenParquet(part)
		if err != nil {
			return nil, err
		} else if len(all)+file.Rows > maxItems {
			return nil, cmp.Or(errTooManyItems, file.Close())
		}
		cells := make([]string, file.Rows)
		if c := file.Column(name); c != nil && !c.IsList {
			cells, err = c.Texts(file.Rows)
		}
		if all, err = append(all, cells...), cmp.Or(err, file.Close()); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (t *imageReader) list() (*ImageTable, error) {
	all := &ImageTable{}
	for _, part := range t.parts {
		first := len(all.Images)
		images, err := t.listPart(part, t.ids[first:], t.paths[first:])
		if err != nil {
			return nil, grid.InFile(part, err)
		}
		all.Images = append(all.Images, images...)
	}
	return all, nil
}

// listPart takes the ids and paths from the part's first row on. A row without bytes stands for the file at its path.
func (t *imageReader) listPart(part string, ids, paths []string) ([]Image, error) {
	file, err := sheet.OpenParquet(part)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	column := file.Column(t.column)
	if column == nil || file.Rows > len(ids) {
		return nil, lacksColumn(t.column)
	}
	if err := shard.CheckColumn(part, t.column); err != nil {
		return nil, err
	}
	var filled []bool
	if file.MayHaveGaps(column) {
		if filled, err = column.Filled(file.Rows); err != nil {
			return nil, err
		}
	}
	return seq.Tabulate(file.Rows, func(row int) Image {
		path := paths[row]
		switch {
		case filled == nil || filled[row] || path == "":
			path = shard.CellPath(part, t.column, row, ids[row])
		case !filepath.IsAbs(path):
			path = filepath.Join(filepath.Dir(part), path)
		}
		return Image{ID: ids[row], Path: path}
	}), nil
}
