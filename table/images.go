package table

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// Image is a row of an [ImageTable]. It has the photo's Bytes, or else its Path.
type Image struct {
	ID, Path string
	Bytes    []byte
}

// ImageTable is a Parquet file, or a folder of its parts, with a column of photos: bytes, or Hugging Face's pair of bytes and path.
type ImageTable struct {
	// IDs come from a column of names, or from the photos' paths if those all differ. Otherwise they count the rows from 0.
	IDs []string

	parts  []string
	column string
	paths  []string
	// inMemory, unless nil, takes the place of the parts.
	inMemory []Image
}

// shortestEmbedding tells an embedding from other lists of numbers, such as a box.
const shortestEmbedding = 32

func errSeveralPhotoColumns(path string, columns []string) error {
	return fmt.Errorf("%s has photos in %s: choose with FeatureOptions.Var", path, words.Some(columns))
}

// OpenImages returns nil for what is no such table. One that also has embeddings is none, unless regardless is set or options.Var names its photos.
func OpenImages(path string, options FeatureOptions, regardless bool) (*ImageTable, error) {
	t := &ImageTable{parts: []string{path}}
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
	first, err := sheet.Open(t.parts[0], sheet.Options{IsName: grid.HeaderTest()})
	if err != nil {
		return nil, grid.InFile(path, err)
	}
	defer first.Close()
	sample := sampleOf(first)
	if options.Var == "" && !regardless && slices.ContainsFunc(file.Columns, func(c *sheet.ParquetColumn) bool {
		j := slices.Index(sample.Names, sheet.Element(c.Name, shortestEmbedding-1))
		return j >= 0 && sample.Profiles[j].IsNumeric() && !sample.Profiles[j].IsWhole() && !strings.Contains(c.Name, ".")
	}) {
		return nil, nil
	} else if len(columns) > 1 {
		return nil, errSeveralPhotoColumns(path, columns)
	}
	t.column = columns[0]
	return t, grid.InFile(path, t.readNames(sample))
}

func imageColumns(file *sheet.ParquetFile, wanted string) (names []string) {
	for _, c := range file.Columns {
		if wanted == "" && c.IsImage() || (c.IsImage() || c.IsBinary()) && strings.EqualFold(wanted, strings.TrimSuffix(c.Name, ".bytes")) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (t *ImageTable) readNames(sample featureGrid) (err error) {
	stem := strings.TrimSuffix(t.column, ".bytes")
	if t.paths, err = t.texts(stem + ".path"); err != nil {
		return err
	}
	ownPaths := areNames(t.paths) && !filepath.IsAbs(t.paths[0]) // which say more than a number does
	for _, j := range sample.Where(sample.Is(grid.Photo, grid.ID)) {
		if name := sample.Names[j]; name == t.column || name == stem+".path" || ownPaths && !sample.Profiles[j].IsText() {
			continue
		} else if t.IDs, err = t.texts(name); err != nil || areNames(t.IDs) {
			return err
		}
	}
	if t.IDs = t.paths; !areNames(t.IDs) {
		t.IDs = numbers(0, len(t.paths))
	}
	if len(t.IDs) == 0 {
		return ErrEmpty
	}
	return nil
}

func areNames(names []string) bool {
	return len(names) > 0 && !slices.Contains(names, "") && seq.FirstRepeat(names) < 0
}

// texts returns a column of all the parts, or empty cells where it is absent.
func (t *ImageTable) texts(name string) (all []string, err error) {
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

// Batches yields the rows in order, so that few photos are in memory at once.
func (t *ImageTable) Batches(size int) iter.Seq2[[]Image, error] {
	return func(yield func([]Image, error) bool) {
		for batch := range slices.Chunk(t.inMemory, size) {
			if !yield(batch, nil) {
				return
			}
		}
		row := 0
		for _, part := range t.parts {
			if more, err := t.readPart(part, size, &row, yield); err != nil {
				yield(nil, grid.InFile(part, err))
				return
			} else if !more {
				return
			}
		}
	}
}

func (t *ImageTable) readPart(part string, size int, row *int, yield func([]Image, error) bool) (more bool, err error) {
	file, err := sheet.OpenParquet(part)
	if err != nil {
		return false, err
	}
	defer file.Close()
	column := file.Column(t.column)
	if column == nil || *row+file.Rows > len(t.IDs) {
		return false, lacksColumn(t.column)
	}
	for from := 0; from < file.Rows; from += size {
		photos, err := column.Bytes(min(size, file.Rows-from))
		if err != nil || !yield(seq.Map(photos, func(data []byte) Image {
			image := Image{ID: t.IDs[*row], Bytes: data}
			if path := t.paths[*row]; len(data) == 0 && path != "" {
				if image.Path, image.Bytes = path, nil; !filepath.IsAbs(path) {
					image.Path = filepath.Join(filepath.Dir(part), path)
				}
			}
			*row++
			return image
		}), nil) {
			return false, err
		}
	}
	return true, nil
}
