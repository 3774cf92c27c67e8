package tasks

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/table"
)

// save writes one of the task's outputs, unless its path is empty. write gets the path to write to.
// Every output goes through it, so that none replaces what a person made, and the next run knows each.
func (r *Runner) save(path string, write func(staged string) error) error {
	if path == "" {
		return nil
	}
	saved, err := r.checked.Save(path, write)
	if saved.Backup != "" {
		const format = "%s was not on record as an unchanged result, so it was first copied to %s."
		r.Listener.Warn(fmt.Sprintf(format, path, saved.Backup))
	}
	if cause := saved.Unrecorded; cause != nil {
		if failure, ok := errors.AsType[*fs.PathError](cause); ok {
			cause = failure.Err // the entry's name means nothing to the user
		}
		const format = "%s could not be put on record in the cache (%v), so a rerun will not know it as a result."
		r.Listener.Warn(fmt.Sprintf(format, path, cause))
	}
	return err
}

// saveStream is [Runner.save] for a function that writes to a stream.
func (r *Runner) saveStream(path string, write func(io.Writer) error) error {
	return r.save(path, func(staged string) error { return atomicfile.Write(staged, write) })
}

func (r *Runner) saveTable(t Common, path string, parts Parts) error {
	return r.save(path, func(staged string) error { return t.File(staged, parts) })
}

func (r *Runner) writeTable(t Common, result table.Result) error {
	return r.writeParts(t, seq.Once(result, nil))
}

// writeParts reads all the parts even if they go nowhere, since making them is the work.
func (r *Runner) writeParts(t Common, parts Parts) error {
	if r.Keep != nil {
		parts = seq.Convert(parts, func(part table.Result) (table.Result, error) {
			r.Keep(part)
			return part, nil
		})
	}
	if t.Output != "" {
		return r.saveTable(t, t.Output, parts)
	}
	if r.Print != nil {
		return r.Print(t.Writer, parts)
	}
	for _, err := range parts {
		if err != nil {
			return err
		}
	}
	return nil
}
