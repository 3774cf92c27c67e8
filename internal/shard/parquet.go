package shard

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"facefold/internal/sheet"
)

// parquetTable is the contents of a Parquet file. Its names are COLUMN/ROW/NAME.
type parquetTable struct {
	path string
	info fs.FileInfo

	mutex sync.Mutex
	pages map[string][]sheet.Page // by column
}

// CellPath returns the path of the photo in a row of a Parquet file. The name is what a copy of it would be called.
func CellPath(file, column string, row int, name string) string {
	return rowPath(filepath.Join(file, url.PathEscape(column)), row, name)
}

// CheckColumn refuses a column of photos in a Parquet file that is damaged, or unpacks past the limits.
func CheckColumn(file, column string) error {
	Refresh(file)
	inside, err := contentsOf(file)
	if table, isTable := inside.(*parquetTable); isTable {
		_, err = table.pagesOf(column)
	}
	return err
}

func (t *parquetTable) find(name string) (member, error) {
	escaped, rest, _ := strings.Cut(name, "/")
	column, err := url.PathUnescape(escaped)
	row, isRow := rowIn(rest)
	if err != nil || !isRow {
		return member{}, fs.ErrNotExist
	}
	pages, err := t.pagesOf(column)
	if err != nil {
		return member{}, err
	}
	at := sort.Search(len(pages), func(i int) bool { return pages[i].FirstRow+pages[i].Rows > row })
	if at == len(pages) {
		return member{}, fs.ErrNotExist
	}
	rows, err := unpacked.rowsOf(&pages[at], t.path)
	if err != nil {
		return member{}, err
	}
	data := rows[row-pages[at].FirstRow]
	read := func() ([]byte, error) { return bytes.Clone(data), nil }
	return member{size: int64(len(data)), modified: t.info.ModTime(), read: read}, nil
}

func (t *parquetTable) pagesOf(name string) ([]sheet.Page, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if pages, isKnown := t.pages[name]; isKnown {
		return pages, nil
	}
	file, err := sheet.OpenParquet(t.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	column := file.Column(name)
	if column == nil || column.IsList {
		return nil, fmt.Errorf("it has no column %q: %w", name, fs.ErrNotExist)
	}
	pages, err := file.Pages(column)
	if err != nil {
		return nil, err
	}
	size := 0.0
	for _, page := range pages {
		size += float64(page.Size)
	}
	if err := checkGrowth(t.info.Size(), size); err != nil {
		return nil, err
	}
	if t.pages == nil {
		t.pages = map[string][]sheet.Page{}
	}
	t.pages[name] = pages
	return pages, nil
}

// pageCache keeps the pages that were read last, since one page holds up to a thousand photos.
type pageCache struct {
	mutex sync.Mutex
	pages []cachedPage // the latest last
}

type cachedPage struct {
	*sheet.Page
	rows func() ([][]byte, error)
}

var unpacked pageCache

func (c *pageCache) rowsOf(page *sheet.Page, file string) ([][]byte, error) {
	rows, err := c.entryOf(page, file).rows()
	if err != nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.pages = slices.DeleteFunc(c.pages, func(other cachedPage) bool { return other.Page == page })
	}
	return rows, err
}

func (c *pageCache) entryOf(page *sheet.Page, file string) cachedPage {
	// Goroutines that read in order are on two pages at once, however large those are.
	const mostBytes, fewestPages, mostPages = 256 << 20, 2, 256
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := cachedPage{page, sync.OnceValues(func() ([][]byte, error) { return page.Bytes(fileAt(file)) })}
	if at := slices.IndexFunc(c.pages, func(other cachedPage) bool { return other.Page == page }); at >= 0 {
		entry = c.pages[at]
		c.pages = slices.Delete(c.pages, at, at+1)
	}
	c.pages = append(c.pages, entry)
	var size int64
	for _, kept := range c.pages {
		size += kept.Size
	}
	for len(c.pages) > fewestPages && (size > mostBytes || len(c.pages) > mostPages) {
		size -= c.pages[0].Size
		c.pages = slices.Delete(c.pages, 0, 1)
	}
	return entry
}
