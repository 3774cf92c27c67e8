package sheet

// fields gives a column to each value of a format that names its values row by row.
type fields struct {
	sheet   *Sheet
	scalars map[string]int
	lists   map[string][]int
}

func (s *Sheet) newFields() *fields {
	s.named = true
	return &fields{sheet: s, scalars: map[string]int{}, lists: map[string][]int{}}
}

func (f *fields) add(name string) int {
	f.sheet.Header = append(f.sheet.Header, name)
	return len(f.sheet.Header) - 1
}

func (f *fields) scalar(name string) int {
	if _, known := f.scalars[name]; !known {
		f.scalars[name] = f.add(name)
	}
	return f.scalars[name]
}

// element must be asked for a list's elements in order.
func (f *fields) element(list string, index int) int {
	columns := f.lists[list]
	if index == len(columns) {
		columns = append(columns, f.add(Element(list, index)))
		f.lists[list] = columns
	}
	return columns[index]
}

func (r *Row) set(column int, cell string) {
	for len(r.Cells) <= column {
		r.Cells = append(r.Cells, "")
	}
	r.Cells[column] = cell
}
