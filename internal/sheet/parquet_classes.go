package sheet

import (
	"encoding/json"
	"strconv"
)

// classNames reads the record that Hugging Face's datasets keeps in a Parquet file.
func classNames(record string) map[string][]string {
	var parsed struct {
		Info struct{ Features map[string]json.RawMessage }
	}
	_ = json.Unmarshal([]byte(record), &parsed) // one that makes no sense names no classes
	classes := map[string][]string{}
	for column, raw := range parsed.Info.Features {
		var feature struct {
			Type  string `json:"_type"`
			Names []string
		}
		if json.Unmarshal(raw, &feature) == nil && feature.Type == "ClassLabel" {
			classes[column] = feature.Names
		}
	}
	return classes
}

// className turns a class label's number into its name. −1 means that the row has none.
func (p *ParquetFile) className(c *ParquetColumn, cell string) string {
	names := p.classes[c.Name]
	number, err := strconv.Atoi(cell)
	switch {
	case names == nil || err != nil || number >= len(names):
		return cell
	case number < 0:
		return ""
	}
	return names[number]
}

// IsClassLabel tells whether the file itself says that a column holds classes.
func (s *Sheet) IsClassLabel(name string) bool { return s.classes[name] != nil }

// MarkClassLabel says so of a column of a table in memory.
func (s *Sheet) MarkClassLabel(name string) {
	if s.classes == nil {
		s.classes = map[string][]string{}
	}
	s.classes[name] = []string{}
}

// Labels returns a whole column of single values as text, with classes by their names.
func (p *ParquetFile) Labels(c *ParquetColumn) (cells []string, isClass bool, err error) {
	cells, err = c.Texts(p.Rows)
	for row, cell := range cells {
		cells[row] = p.className(c, cell)
	}
	return cells, p.classes[c.Name] != nil, err
}
