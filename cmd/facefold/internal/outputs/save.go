package outputs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"facefold/internal/atomicfile"
	"facefold/table"
)

// Saved says what else happened when a file was saved.
type Saved struct {
	// Backup is the copy that was made of the old file, if one was.
	Backup string
	// Unrecorded is why the result could not be put on record, if it could not.
	Unrecorded error
}

// Save writes one of the plan's files, and puts it on record.
// write gets a path with the same name in a hidden folder, whose file then replaces the old one in one step.
// The old one is judged again first, since somebody may have edited it during the work.
func (p Plan) Save(path string, write func(staged string) error) (saved Saved, err error) {
	i := slices.IndexFunc(p.Files, func(f File) bool { return f.Path == path })
	if i < 0 {
		return saved, fmt.Errorf("%s is not among the outputs that were checked", path)
	}
	if info, err := os.Stat(path); err == nil && !atomicfile.IsFile(info) {
		return saved, write(path) // a device or a pipe keeps nothing
	}
	file := p.Files[i]
	var result entry
	err = atomicfile.Stage(path, func(staged string) (err error) {
		if err := write(staged); err != nil {
			return err
		}
		if result, err = entryFor(staged, file.Sort); err != nil {
			return err
		}
		if !p.Force {
			saved.Backup, err = file.makeWayFor(staged)
		}
		// The content goes on record before it has its name, so a kill never leaves a result unknown.
		_ = result.add() // a failure recurs below
		return err
	})
	if err != nil {
		return saved, err
	}
	// The place goes on record last. Before the rename, the old file would have seemed an edited result.
	result.place = placeOf(path)
	saved.Unrecorded = result.add()
	trimRecord()
	return saved, nil
}

// makeWayFor backs up the old file if that is needed. If the old file must stay, it keeps the result beside it.
func (f File) makeWayFor(staged string) (backup string, err error) {
	found, err := f.standing()
	if err != nil {
		return "", err
	}
	if found.unrecorded != nil {
		columns, err := table.ReadHeader(staged)
		if err == nil && slices.Equal(columns, found.unrecorded) {
			return copyAside(f.Path, f.Path, ".bak")
		}
		found.objection = "has other columns than this " + string(f.Sort)
	}
	if found.objection == "" {
		return "", nil
	}
	aside, err := copyAside(staged, f.Path, ".new")
	if err != nil {
		return "", errors.Join(f.refusal(found), err)
	}
	return "", fmt.Errorf("%s %s %s, so it stays, and the new result is in %s", f.Flag, f.Path, found.objection, aside)
}

// copyAside copies a file to PATH.EXT, or else to PATH.2.EXT and so on. It takes one that has that content already.
// The ending keeps a folder of shards, or a pattern such as *.csv, from taking the copy for more data.
func copyAside(from, path, extension string) (string, error) {
	digest, err := atomicfile.Digest(from)
	if err != nil {
		return "", err
	}
	to := path + extension
	for number := 2; ; number++ {
		if _, err := os.Lstat(to); err != nil {
			if err := copyWithPermissions(from, to); !errors.Is(err, fs.ErrExist) {
				return to, err
			}
		}
		if other, err := atomicfile.Digest(to); err == nil && other == digest {
			return to, nil
		}
		to = fmt.Sprintf("%s.%d%s", path, number, extension)
	}
}

// copyWithPermissions keeps the copy of a private file private.
func copyWithPermissions(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := atomicfile.Copy(from, to); err != nil {
		return err
	}
	_ = os.Chmod(to, info.Mode().Perm()) // some file systems have no permissions
	return nil
}
