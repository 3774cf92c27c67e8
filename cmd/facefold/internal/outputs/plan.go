package outputs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/cmd/facefold/internal/chart"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/table"
)

// File is one output of a job.
type File struct {
	// Flag stands for it in messages.
	Flag string
	// Path is empty if the file is not wanted.
	Path string
	Sort Sort
}

// Plan is the files that a job is about to read and to write.
type Plan struct {
	// Inputs may also hold words that name no file.
	Inputs []string
	Files  []File
	// Force lets an output replace any file but an input.
	Force bool
}

// Refusal is an error that another name for the output would put right.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

func (p Plan) wanted() []File { return seq.Filter(p.Files, func(f File) bool { return f.Path != "" }) }

// Check refuses, before any work, an output that cannot be written or
// that would destroy an input, another output or what a person made.
func (p Plan) Check(ctx context.Context) error {
	files := p.wanted()
	for i, file := range files {
		if err := file.Sort.checkName(file.Path); err != nil {
			return refuse("%s: %w", file.Flag, err)
		}
		if err := file.checkApart(ctx, p.Inputs, files[:i]); err != nil {
			return err
		}
		if err := atomicfile.CheckWritable(file.Path); err != nil {
			return err
		}
		if p.Force {
			continue
		}
		found, err := file.standing()
		if err != nil {
			return err
		}
		if found.objection != "" {
			return file.refusal(found)
		}
	}
	return nil
}

func (f File) refusal(found standing) error {
	const format = "%s %s %s, and would be replaced: choose another name, or pass --force"
	return refuse(format, f.Flag, f.Path, found.objection)
}

func (f File) checkApart(ctx context.Context, inputs []string, others []File) error {
	for _, input := range inputs {
		// A project's table that is missing now would be read once it is there.
		if _, err := os.Stat(input); err != nil && !slices.Contains(projectFiles(input), input) {
			continue
		}
		if atomicfile.SameFile(f.Path, input) {
			return refuse("%s %s is also an input, and would be lost: choose another name", f.Flag, f.Path)
		}
		if atomicfile.LiesIn(f.Path, input) && library.WouldRead(ctx, input, f.Path) {
			return refuse("%s %s would be part of the input %s: write it outside that folder", f.Flag, f.Path, input)
		}
	}
	for _, other := range others {
		if atomicfile.SameFile(f.Path, other.Path) {
			return refuse("%s and %s both name %s: choose two names", other.Flag, f.Flag, f.Path)
		}
	}
	return nil
}

// projectFiles returns those of the project in which a path lies, if it does.
func projectFiles(path string) []string {
	if folder := filepath.Dir(path); project.Exists(folder) {
		return project.Files(folder)
	}
	return nil
}

// checkName refuses an extension that names no format of this sort.
func (o Sort) checkName(path string) error {
	switch o {
	case Model, Summary:
		return nil
	case Features:
		return table.CheckFeaturePath(path)
	case Plot:
		return chart.CheckPath(path)
	case Report:
		if !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(path))) {
			return errors.New("the name must end in .html or .htm")
		}
		return nil
	}
	return table.CheckResultPath(path)
}
