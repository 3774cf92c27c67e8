package bridge

import (
	"context"
	"errors"
	"math"
	"slices"

	"facefold"
	"facefold/encoder"
	"facefold/entropy"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/matrix"
	"facefold/photo"
	"facefold/table"
)

func findPhotos(ctx context.Context, request *message) (*message, error) {
	lib, err := library.Open(ctx, []string{string(request.array("folder").data)}, library.Options{})
	if err != nil {
		return nil, err
	}
	defer lib.Close()
	files, err := lib.Files()
	if err != nil {
		return nil, err
	}
	return result(nil, textArray("ids", seq.Map(files, func(file photo.File) string { return file.ID })))
}

type embedRequest struct {
	Settings encoder.Settings
	IDs      []string
	Images   []table.Image
}

// embed returns the features of the listed photos or, given an output, writes them there.
func (s *server) embed(ctx context.Context, body embedRequest, request *message) (*message, error) {
	if len(body.IDs) == 0 || len(body.IDs) != len(body.Images) {
		return nil, errors.New("there are no photos to embed")
	}
	output := string(request.array("output").data)
	if err := table.CheckFeaturePath(output); err != nil {
		return nil, err
	}
	files := make([]photo.File, len(body.IDs))
	for i, image := range body.Images {
		files[i] = photo.File{ID: body.IDs[i], Path: image.Path, Data: image.Bytes}
	}
	options := library.Options{Photos: body.Settings, Report: s.report()}
	lib, err := library.New(ctx, []library.Input{{Photos: files}}, options)
	if err != nil {
		return nil, err
	}
	defer lib.Close()
	items, err := lib.Features(ctx)
	if err != nil {
		return nil, err
	}
	if output != "" {
		if err := table.WriteFeatures(output, items.Features()); err != nil {
			return nil, err
		}
		items.Views = nil
	}
	return collectionResult(items)
}

// listViews returns the names and widths of the views that embed would give.
func (s *server) listViews(ctx context.Context, settings encoder.Settings, _ *message) (*message, error) {
	embedder, err := encoder.Open(settings, s.report())
	if err != nil {
		return nil, err
	}
	views, err := embedder.EmptyViews(ctx)
	if err != nil {
		return nil, err
	}
	return result(library.Source{Views: seq.Map(views, func(view matrix.View) library.ViewSource {
		return library.ViewSource{Name: view.Name, Columns: view.X.Cols}
	})})
}

func (s *server) readFeatures(ctx context.Context, options table.FeatureOptions, request *message) (*message, error) {
	inputs := request.array("inputs").texts()
	items, err := library.Load(ctx, inputs, library.Options{Features: options, Report: s.report()})
	if err != nil {
		return nil, err
	}
	return collectionResult(items)
}

func (s *server) report() encoder.Options {
	return encoder.Options{
		Progress: func(done, total int64) { s.setProgress(progress{"Embedding photos", "photo", done, total}) },
		Download: func(name string, done, total int64) { s.setProgress(progress{"Downloading " + name, "B", done, total}) },
		Warn:     func(text string) { s.tell("warning", inPython(text)) },
	}
}

// collectionResult lays the views side by side, in float32 unless one has an origin.
func collectionResult(items *library.Collection) (*message, error) {
	var x array
	if slices.ContainsFunc(items.Views, func(view matrix.View) bool { return view.Origin != nil }) {
		x = matrixArray("x", sideBySide(items, matrix.View.ReadRow))
	} else {
		x = matrixArray("x", sideBySide(items, func(view matrix.View, row int, dst []float32) { copy(dst, view.X.Row(row)) }))
	}
	fingerprints := textArray("fingerprints", items.Fingerprints)
	return result(items.Source, x, textArray("ids", items.IDs), textArray("notes", items.Notes), fingerprints)
}

// sideBySide gives an item without features a row of NaN.
func sideBySide[T matrix.Float](items *library.Collection, readRow func(matrix.View, int, []T)) matrix.Dense[T] {
	cols := 0
	for _, view := range items.Views {
		cols += view.X.Cols
	}
	x := matrix.New[T](len(items.IDs), cols)
	for i, row := range items.Rows {
		rest := x.Row(i)
		for k := 0; row >= 0 && k < len(items.Views); k++ {
			readRow(items.Views[k], row, rest)
			rest = rest[items.Views[k].X.Cols:]
		}
		for j := range rest {
			rest[j] = T(math.NaN())
		}
	}
	return x
}

type entropyRequest struct {
	Options   entropy.Options
	Normalize string
	Source    library.Source
}

func estimateEntropy(ctx context.Context, body entropyRequest, request *message) (*message, error) {
	lib := library.Of(library.NewCollection(request.views(), body.Source), library.Options{})
	estimate, err := facefold.Entropy(ctx, lib, facefold.EntropyRequest{Normalize: body.Normalize, Settings: body.Options})
	if err != nil {
		return nil, err
	}
	return result(estimate)
}
