package tasks

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/table"
)

// Common is what every task has.
type Common struct {
	Inputs  []library.Input
	Options library.Options
	// Output is the file for the task's table.
	Output string
	table.Writer
	// Force lets an output replace any file but an input.
	Force bool
}

// InputsAt returns the inputs that lie at some paths.
func InputsAt(paths ...string) []library.Input {
	return seq.Map(paths, func(path string) library.Input { return library.Input{Path: path} })
}

// names returns the path of each input, or what stands for one in memory.
func (t Common) names() []string {
	return seq.Map(t.Inputs, func(in library.Input) string { return in.Path })
}

func (t Common) projects() []string { return library.ProjectFolders(t.names(), t.Options) }

// missing refuses a task for want of some flags, which a project would supply. So a mistyped folder is named first.
func (t Common) missing(flags string) error {
	for _, in := range t.Inputs {
		isOnDisk := in.Photos == nil && in.Items == nil && in.Frame == nil
		if _, err := os.Stat(in.Path); isOnDisk && errors.Is(err, fs.ErrNotExist) {
			return Misusef("%s does not exist, and %s is missing", in.Path, flags)
		}
	}
	return Misusef("%s is missing", flags)
}

// plan lists the task's files. Its table is of the given sort, and alsoRead names what it reads beside its inputs.
func (t Common) plan(sort outputs.Sort, alsoRead ...string) outputs.Plan {
	read := append(t.names(), t.Options.Features.IDs, t.Options.Photos.Encoder)
	for _, folder := range t.projects() {
		read = append(read, project.Files(folder)...)
	}
	return outputs.Plan{
		Inputs: append(read, alsoRead...),
		Files:  []outputs.File{{Flag: "--output", Path: t.Output, Sort: sort}},
		Force:  t.Force,
	}
}

// pathOf returns "" for a table that is absent or in memory.
func pathOf(source table.Source) string {
	if file, ok := source.(table.File); ok {
		return string(file)
	}
	return ""
}

// carryOut does the work on the task's library, if the plan's outputs are safe to write.
func (r *Runner) carryOut(ctx context.Context, t Common, plan outputs.Plan, work func(*library.Library) error) error {
	if _, err := t.Options.Photos.Complete(); err != nil {
		return Misuse{err}
	}
	err := plan.Check(ctx)
	if _, refused := errors.AsType[outputs.Refusal](err); refused {
		return Misuse{err}
	} else if err != nil {
		return err
	}
	lib, err := r.Open(ctx, t.Inputs, t.Options)
	if err != nil {
		return err
	}
	r.checked = plan
	return work(lib)
}
