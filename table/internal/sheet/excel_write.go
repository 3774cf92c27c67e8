package sheet

import (
	"archive/zip"
	"compress/flate"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// excelWriter streams a workbook of one worksheet. excelize's own writer would
// lose the control characters of a name, and spools through temporary files.
type excelWriter struct {
	archive   *zip.Writer
	worksheet io.Writer
	letters   []string // of each column
	rows      int
}

const (
	openXML       = "http://schemas.openxmlformats.org/"
	relationships = openXML + "officeDocument/2006/relationships"
	spreadsheetML = openXML + "spreadsheetml/2006/main"
	contentType   = "application/vnd.openxmlformats-"
)

func relationship(kind, target string) string {
	return `<Relationships xmlns="` + openXML + `package/2006/relationships"><Relationship Id="rId1" Type="` +
		relationships + `/` + kind + `" Target="` + target + `"/></Relationships>`
}

func (e *excelWriter) start(columns []Column) (err error) {
	e.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="` + contentType + `package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `officedocument.spreadsheetml.sheet.main+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentType + `officedocument.spreadsheetml.worksheet+xml"/></Types>`},
		{"_rels/.rels", relationship("officeDocument", "xl/workbook.xml")},
		{"xl/_rels/workbook.xml.rels", relationship("worksheet", "worksheets/sheet1.xml")},
		{"xl/workbook.xml", `<workbook xmlns="` + spreadsheetML + `" xmlns:r="` + relationships + `">` +
			`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/worksheets/sheet1.xml", `<worksheet xmlns="` + spreadsheetML + `"><sheetData>`},
	} {
		if e.worksheet, err = e.archive.Create(part[0]); err != nil {
			return err
		}
		if _, err = io.WriteString(e.worksheet, `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`+part[1]); err != nil {
			return err
		}
	}
	var header []Column
	for j, name := range flatNames(columns) {
		letters, err := excelize.ColumnNumberToName(j + 1)
		if err != nil {
			return fmt.Errorf("a worksheet holds %d columns at most: write .parquet or .csv", excelize.MaxColumns)
		}
		e.letters, header = append(e.letters, letters), append(header, Column{Text: []string{name}})
	}
	return e.write(header)
}

func (e *excelWriter) write(columns []Column) error {
	first := e.rows + 1
	if e.rows += columns[0].rows(); e.rows > excelize.TotalRows {
		return fmt.Errorf("a worksheet holds %d rows at most: write .parquet or .csv", excelize.TotalRows)
	}
	if err := checkUnicode(columns); err != nil {
		return err
	}
	return writeLines(e.worksheet, columns, func(line []byte, i int) []byte {
		row, j := strconv.Itoa(first+i), 0
		line = append(append(append(line, `<row r="`...), row...), `">`...)
		open := func(rest string) {
			line = append(append(append(append(line, `<c r="`...), e.letters[j]...), row...), rest...)
		}
		eachCell(columns, i, func(text string) {
			if text != "" {
				open(`" t="inlineStr"><is><t xml:space="preserve">`)
				line = append(appendXML(line, text), "</t></is></c>"...)
			}
			j++
		}, func(value float64, bits int) {
			if !math.IsNaN(value) {
				open(`"><v>`)
				line = append(AppendNumber(line, value, bits), "</v></c>"...)
			}
			j++
		})
		return append(line, "</row>"...)
	})
}

// appendXML uses the format's own escape, _xHHHH_, for what XML cannot hold.
func appendXML(dst []byte, text string) []byte {
	for at, r := range text {
		switch {
		case r == '&' || r == '<' || r == '>' || r == '\r' || r == '\n' || r == '\t':
			dst = fmt.Appendf(dst, "&#%d;", r)
		case r < ' ' || r == 0xfffe || r == 0xffff || strings.HasPrefix(text[at:], "_x") && len(text) > at+5 && isHex(text[at+2:at+6]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = append(dst, string(r)...)
		}
	}
	return dst
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func (e *excelWriter) finish() error {
	if _, err := io.WriteString(e.worksheet, "</sheetData></worksheet>"); err != nil {
		return err
	}
	return e.archive.Close()
}
