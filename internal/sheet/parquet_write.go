package sheet

import (
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
)

// rowGroupValues bounds what is held in memory before it is written.
const rowGroupValues = 1 << 23

type parquetWriter struct {
	w    io.Writer
	out  *parquet.GenericWriter[any]
	held int
}

// orderedGroup keeps its columns in the order given, where a plain group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (p *parquetWriter) start(columns []Column) error {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Compressed(parquet.Encoded(parquet.String(), &parquet.Plain), &parquet.Snappy)
		if column.Lists.Cols > 0 {
			node = parquet.List(parquet.Leaf(parquet.FloatType))
		} else if column.Numbers != nil {
			node = parquet.Optional(parquet.Leaf(parquet.DoubleType))
		}
		root.Group[column.Name] = node
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	p.out = parquet.NewGenericWriter[any](p.w, parquet.NewSchema("table", root))
	return nil
}

func (p *parquetWriter) write(columns []Column) error {
	cells := len(flatNames(columns))
	var values []parquet.Value
	for from, step := 0, 1<<14/cells+1; from < columns[0].rows(); from += step {
		to := min(from+step, columns[0].rows())
		for j := range columns {
			values = values[:0]
			for i := from; i < to; i++ {
				values = appendValues(values, &columns[j], i, j)
			}
			if _, err := p.out.ColumnWriters()[j].WriteRowValues(values); err != nil {
				return err
			}
		}
		if p.held += (to - from) * cells; p.held >= rowGroupValues {
			if err := p.out.Flush(); err != nil {
				return err
			}
			p.held = 0
		}
	}
	return nil
}

func appendValues(values []parquet.Value, column *Column, i, j int) []parquet.Value {
	switch {
	case column.Lists.Cols > 0:
		for k, value := range column.Lists.Row(i) {
			values = append(values, parquet.FloatValue(value).Level(min(k, 1), 1, j))
		}
		return values
	case column.Numbers == nil:
		return append(values, parquet.ByteArrayValue([]byte(column.Text[i])).Level(0, 0, j))
	case math.IsNaN(column.Numbers[i]):
		return append(values, parquet.NullValue().Level(0, 0, j))
	}
	return append(values, parquet.DoubleValue(column.Numbers[i]).Level(0, 1, j))
}

func (p *parquetWriter) finish() error { return p.out.Close() }
