package sheet

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"facefold/internal/memory"
)

// Page is a run of a column's rows that can be read without the others.
type Page struct {
	FirstRow, Rows int
	// Size counts its bytes when unpacked, and those of the dictionary that it needs.
	Size int64

	chunk *parquet.FileColumnChunk
	// The page is read as if the bytes from cut up to offset were not there.
	cut, offset int64
}

// Pages lists those of a column of single values. Few writers keep such a list, so it reads each page's header.
func (p *ParquetFile) Pages(c *ParquetColumn) (pages []Page, err error) {
	defer guard(&err)
	row := 0
	for g, group := range p.parquet.RowGroups() {
		chunk := group.ColumnChunks()[c.leaf.Index()].(*parquet.FileColumnChunk)
		record := &p.parquet.Metadata().RowGroups[g].Columns[c.leaf.Index()].MetaData
		end := row + int(group.NumRows())
		found, err := p.pagesOf(chunk, record, row, end)
		if err != nil {
			return nil, damagedParquet(err)
		}
		pages = append(pages, found...)
		row = end
	}
	return pages, nil
}

func (p *ParquetFile) pagesOf(
	chunk *parquet.FileColumnChunk, record *format.ColumnMetaData, row, endRow int,
) (pages []Page, err error) {
	start := record.DataPageOffset
	if record.DictionaryPageOffset != 0 {
		start = record.DictionaryPageOffset
	}
	dictionaryEnd, dictionarySize := start, int64(0)
	for offset := start; row < endRow; {
		header, length, err := p.headerAt(offset, start+record.TotalCompressedSize)
		if err != nil {
			return nil, err
		}
		page := Page{FirstRow: row, Size: int64(header.UncompressedPageSize), chunk: chunk, cut: start, offset: offset}
		offset += length + int64(header.CompressedPageSize)
		encoding := format.Plain
		switch header.Type {
		case format.DictionaryPage:
			dictionaryEnd, dictionarySize = offset, page.Size
		case format.DataPage:
			page.Rows, encoding = int(header.DataPageHeader.V.NumValues), header.DataPageHeader.V.Encoding
		case format.DataPageV2:
			page.Rows, encoding = int(header.DataPageHeaderV2.V.NumValues), header.DataPageHeaderV2.V.Encoding
		default:
		}
		//nolint:staticcheck // older writers use the first
		if encoding == format.PlainDictionary || encoding == format.RLEDictionary {
			page.cut = dictionaryEnd
			page.Size += dictionarySize
		}
		if page.Rows < 0 || page.Rows > endRow-row {
			return nil, errors.New("a page has more rows than its group")
		}
		if page.Rows > 0 {
			pages = append(pages, page)
			row += page.Rows
		}
	}
	return pages, nil
}

// headerAt returns the header of the page at an offset, and the header's own length.
func (p *ParquetFile) headerAt(offset, end int64) (header format.PageHeader, length int64, err error) {
	section := io.NewSectionReader(p.file, offset, end-offset)
	buffered := bufio.NewReader(section)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header); err != nil {
		return header, 0, err
	}
	if header.CompressedPageSize < 0 || header.UncompressedPageSize < 0 {
		return header, 0, errors.New("a page has a negative size")
	}
	position, err := section.Seek(0, io.SeekCurrent)
	return header, position - int64(buffered.Buffered()), err
}

// Bytes reads a page of a column of bytes from its file. A null is nil. The rows may share memory.
func (p Page) Bytes(file io.ReaderAt) (rows [][]byte, err error) {
	defer guard(&err)
	if err := memory.Check("reading a page of the table", 3*float64(p.Size)); err != nil {
		return nil, err
	}
	reader := p.chunk.PagesFrom(shortcut{file, p.cut, p.offset})
	defer reader.Close()
	page, err := reader.ReadPage() // never released, since the rows point into it
	if err != nil {
		return nil, damagedParquet(err)
	}
	values := page.Values()
	buffer := make([]parquet.Value, min(p.Rows, 512))
	for len(rows) < p.Rows {
		count, err := values.ReadValues(buffer)
		if count == 0 {
			return nil, damagedParquet(errors.Join(errors.New("a page ends early"), err))
		}
		for _, value := range buffer[:count] {
			rows = append(rows, bytesOf(value))
		}
	}
	return rows, nil
}

func bytesOf(value parquet.Value) []byte {
	if value.Kind() != parquet.ByteArray {
		return nil
	}
	return value.ByteArray()
}

// shortcut reads a file as if the bytes from cut up to resume were not there.
// The library can only reach a page by unpacking all those before it.
type shortcut struct {
	file        io.ReaderAt
	cut, resume int64
}

func (s shortcut) ReadAt(into []byte, offset int64) (int, error) {
	before := int(min(max(s.cut-offset, 0), int64(len(into))))
	if count, err := s.file.ReadAt(into[:before], offset); err != nil {
		return count, err
	}
	count, err := s.file.ReadAt(into[before:], offset+int64(before)+s.resume-s.cut)
	return before + count, err
}

// MayHaveGaps tells whether a column of files could have rows without one. It reads only the footer.
func (p *ParquetFile) MayHaveGaps(c *ParquetColumn) bool {
	const smallestFile = 32 // since not every writer counts the nulls
	return slices.ContainsFunc(p.parquet.Metadata().RowGroups, func(group format.RowGroup) bool {
		if c.leaf.Index() >= len(group.Columns) {
			return true
		}
		record := &group.Columns[c.leaf.Index()].MetaData
		return record.Statistics.NullCount > 0 || record.TotalUncompressedSize < 128+smallestFile*group.NumRows
	})
}
