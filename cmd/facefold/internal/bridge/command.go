package bridge

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/matrix"
	"facefold/table"
)

// Command is a job under the name of one of the program's commands, with its flags by name.
type Command struct {
	Name    string
	Args    []string `json:"-"`
	Options map[string][]string
}

// Runner carries out a command, and gives its results to an outcome in place of a terminal.
type Runner func(context.Context, Command, *Outcome) error

// Outcome gathers a command's results, which stay typed. Any goroutine may call Say, Warn and Progress.
type Outcome struct {
	// Details go to Python as JSON.
	Details map[string]any
	// Items, unless nil, are the result in place of a table.
	Items *library.Collection

	server  *server
	columns []table.ResultColumn
	mutex   sync.Mutex
	said    []string
}

// Add appends the next part of the table.
func (o *Outcome) Add(part table.Result) {
	if o.columns == nil {
		o.columns = make([]table.ResultColumn, len(part.Columns))
	}
	for j, c := range part.Columns {
		all := &o.columns[j]
		if all.Name, all.Text, all.Numbers = c.Name, append(all.Text, c.Text...), append(all.Numbers, c.Numbers...); c.Numbers != nil && all.Numbers == nil {
			all.Numbers = []float64{}
		}
	}
}

// Say keeps a line that the program would print.
func (o *Outcome) Say(line string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.said = append(o.said, asKeywords(line))
}

// Warn is Say for a line that must be seen.
func (o *Outcome) Warn(line string) {
	o.Say(line)
	o.server.tell("warning", asKeywords(line))
}

// Progress reports how far a task has come.
func (o *Outcome) Progress(task, unit string, done, total int64) {
	o.server.setProgress(progress{task, unit, done, total})
}

// command works in Python's folder, so that paths and messages are as the user gave them.
func (s *server) command(ctx context.Context, c Command, request *message) (*message, error) {
	if err := os.Chdir(string(request.array("folder").data)); err != nil {
		return nil, err
	}
	defer func() { _ = os.Chdir(os.TempDir()) }() // Windows cannot remove a folder that a process is in
	o := &Outcome{Details: map[string]any{}, server: s}
	c.Args = request.array("args").texts()
	if err := s.run(ctx, c, o); err != nil {
		return nil, commandError{err}
	} else if o.Items != nil {
		return collectionResult(o.Items)
	}
	o.Details["messages"] = append([]string{}, o.said...)
	return result(map[string]any{"details": o.Details, "columns": seq.Map(o.columns, func(c table.ResultColumn) string { return c.Name })},
		seq.Tabulate(len(o.columns), func(j int) array {
			if c := o.columns[j]; c.Numbers != nil {
				return matrixArray(fmt.Sprint(j), matrix.Column(c.Numbers))
			}
			return textArray(fmt.Sprint(j), o.columns[j].Text)
		})...)
}

// commandError words an error for Python.
type commandError struct{ error }

func (e commandError) Error() string { return asKeywords(e.error.Error()) }
func (e commandError) Unwrap() error { return e.error }

// writeTable stores a data frame for a command to read. An array of bytes is text, one of float64 numbers, and one of float32 a list in each row.
func writeTable(_ context.Context, names []string, request *message) (*message, error) {
	var t table.Result
	for j, name := range names {
		c := table.ResultColumn{Name: name}
		switch a := request.array(fmt.Sprint(j)); a.Type {
		case "f8":
			c.Numbers = slices.Clip(a.wide().Data)
		case "f4":
			c.Lists = a.narrow()
		default:
			c.Text = a.texts()
		}
		t.Columns = append(t.Columns, c)
	}
	if err := t.WriteFile(string(request.array("path").data)); err != nil {
		return nil, err
	}
	return result(nil)
}
