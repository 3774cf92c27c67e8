package facefold

import (
	"slices"

	"facefold/matrix"
)

// conform makes c's views those of want, or says why it cannot. Views and
// columns that have want's names in another order are put in want's order.
func (c *Collection) conform(want Source) error {
	if len(c.Views) == 0 { // no item has features
		for _, view := range want.Views {
			c.Views = append(c.Views, matrix.View{Name: view.Name, X: matrix.F32{Cols: view.Columns}})
		}
		c.Source = want
	}
	var views []matrix.View
	var reordered Source
	for _, view := range want.Views {
		if at := slices.IndexFunc(c.Source.Views, func(v ViewSource) bool { return v.Name == view.Name }); at >= 0 {
			views, reordered.Views = append(views, c.Views[at]), append(reordered.Views, c.Source.Views[at])
		}
	}
	if len(views) == len(c.Views) && len(views) == len(want.Views) {
		c.Views, c.Source = views, reordered
	}
	for v := range min(len(c.Views), len(want.Views)) {
		c.orderColumns(v, want.Views[v].Header)
	}
	if err := want.Check(c.Source); err != nil {
		return err
	}
	for i, view := range want.Views {
		c.Views[i].Name = view.Name
	}
	return nil
}

// orderColumns puts the columns of view v in the order of header, if it has the same names.
func (c *Collection) orderColumns(v int, header []string) {
	view, source := &c.Views[v], &c.Source.Views[v]
	if len(header) != len(source.Header) || slices.Equal(header, source.Header) {
		return
	}
	columnOf := map[string]int{}
	for j, name := range source.Header {
		columnOf[name] = j
	}
	from := make([]int, len(header))
	for j, name := range header {
		column, found := columnOf[name]
		if !found {
			return
		}
		from[j] = column
		delete(columnOf, name)
	}
	source.Header, view.X = header, view.X.Transpose().Gather(from).Transpose()
	if view.Origin != nil {
		view.Origin = matrix.F64{Rows: len(from), Cols: 1, Data: view.Origin}.Gather(from).Data
	}
}
