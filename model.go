package facefold

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"facefold/internal/atomicfile"
	"facefold/library"
	"facefold/score"
)

// Model scores new items.
type Model struct {
	*score.Model
	// MadeFrom is nil if the model does not record how its features were made.
	MadeFrom *library.Source
}

// Model returns the model of all the columns of ratings.
func (d *Dataset) Model(ctx context.Context) (*Model, error) {
	fits, err := d.Fits(ctx)
	if err != nil {
		return nil, err
	}
	m := &Model{score.NewModel(fits...), &d.Items.Source}
	source, err := json.Marshal(m.MadeFrom)
	m.Source = string(source)
	return m, err
}

// Save writes the model to a file, atomically.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// OpenModel reads a model that any release saved.
func OpenModel(path string) (*Model, error) { return readFile(path, ReadModel) }

// ReadModel is [OpenModel] for a stream.
func ReadModel(r io.Reader) (_ *Model, err error) {
	m := &Model{}
	if m.Model, err = score.ReadModel(r); err == nil && m.Source != "" {
		err = json.Unmarshal([]byte(m.Source), &m.MadeFrom)
	}
	return m, err
}

func readFile[T any](path string, read func(io.Reader) (*T, error)) (*T, error) {
	file, err := atomicfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}
