package bridge

import (
	"strconv"
	"sync"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/matrix"
	"facefold/table"
)

// outcome listens to a task, and gathers its results for Python.
type outcome struct {
	runner *tasks.Runner
	server *server
	// details become the attrs of a data frame.
	details map[string]any
	columns []table.ResultColumn

	mutex sync.Mutex // guards said
	said  []string
}

func newOutcome(s *server) *outcome {
	o := &outcome{server: s, details: map[string]any{}, said: []string{}}
	o.runner = &tasks.Runner{Listener: o, Keep: o.keep}
	return o
}

// keep appends the next part of the table.
func (o *outcome) keep(part table.Result) {
	for j, column := range part.Columns {
		if j == len(o.columns) {
			o.columns = append(o.columns, table.ResultColumn{Name: column.Name, Kind: column.Kind})
		}
		all := &o.columns[j]
		if column.Numbers != nil && all.Numbers == nil {
			all.Numbers = []float64{} // even without rows, it is a column of numbers
		}
		all.Numbers = append(all.Numbers, column.Numbers...)
		all.Text = append(all.Text, column.Text...)
	}
}

// Say keeps a line that the program would print.
func (o *outcome) Say(line string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.said = append(o.said, inPython(line))
}

// Warn also makes Python raise a warning.
func (o *outcome) Warn(line string) {
	o.Say(line)
	o.server.tell("warning", inPython(line))
}

// Progress implements [tasks.Listener].
func (o *outcome) Progress(title string, unit tasks.Unit) func(done, total int64) {
	name := "it"
	if unit == tasks.Bytes {
		name = "B"
	}
	return func(done, total int64) { o.server.setProgress(progress{title, name, done, total}) }
}

// heading describes a column of a result, whose cells are the array that is named after its place.
type heading struct {
	Name string `json:"name"`
	// Type is "text", "number", or a [table.Kind].
	Type string `json:"type"`
}

func (o *outcome) result(arrays ...array) (*message, error) {
	o.details["messages"] = o.said
	if fitted := o.runner.Fitted; fitted != nil {
		o.details["summary"] = fitted
		o.details["methods"] = fitted.Methods(0)
	}
	headings := []heading{}
	for j, column := range o.columns {
		h := heading{Name: column.Name, Type: "text"}
		if column.Numbers != nil {
			h.Type = "number"
			arrays = append(arrays, matrixArray(strconv.Itoa(j), matrix.Column(column.Numbers)))
		} else {
			arrays = append(arrays, textArray(strconv.Itoa(j), column.Text))
		}
		if column.Kind != "" {
			h.Type = string(column.Kind)
		}
		headings = append(headings, h)
	}
	return result(map[string]any{"details": o.details, "columns": headings}, arrays...)
}
