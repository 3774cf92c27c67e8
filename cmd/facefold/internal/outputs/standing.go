package outputs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/table"
)

// standing is what is known of the file that an output would replace.
type standing struct {
	// objection says why the file must stay, as in "is read-only". It is empty if the file may go.
	objection string
	// unrecorded holds the columns of a table of which nothing is on record.
	// It may go only if the new table has the same, and then only after a backup.
	unrecorded []string
}

// standing judges the file that is at the output's path now.
// It looks again if a person or another run has saved the file meanwhile.
func (f File) standing() (standing, error) {
	const mostLooks = 10
	for look := 1; ; look++ {
		before, err := os.Stat(f.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return standing{}, nil
		} else if err != nil {
			return standing{}, err
		}
		if !atomicfile.IsFile(before) {
			return standing{}, nil
		}
		found, err := f.judge(before)
		if f.isStill(before) || look == mostLooks {
			return found, err
		}
	}
}

func (f File) isStill(before fs.FileInfo) bool {
	now, err := os.Stat(f.Path)
	return err == nil && os.SameFile(now, before) && now.Size() == before.Size() && now.ModTime().Equal(before.ModTime())
}

func (f File) judge(info fs.FileInfo) (standing, error) {
	if info.Mode().Perm()&0o200 == 0 {
		return standing{objection: "is read-only"}, nil
	}
	if info.Size() == 0 {
		return standing{}, nil
	}
	sorts, err := recordedSorts(f.Path, info.Size())
	if err != nil {
		return standing{}, err
	}
	if slices.Contains(sorts, f.Sort) {
		return standing{}, nil
	}
	if len(sorts) > 0 {
		return standing{objection: fmt.Sprintf("is an earlier %s and no %s", sorts[0], f.Sort)}, nil
	}
	place := placeOf(f.Path)
	if slices.ContainsFunc(readRecord(), func(e entry) bool { return e.place == place }) {
		return standing{objection: "has been changed since facefold wrote it"}, nil
	}
	if hallmark := hallmarks[f.Sort]; hallmark != nil {
		columns, err := table.ReadHeader(f.Path)
		if err == nil && hallmark.MatchString(strings.Join(columns, ",")) {
			return standing{unrecorded: columns}, nil
		}
	}
	return standing{objection: "is not on record as an earlier " + string(f.Sort)}, nil
}

// recordedSorts returns the sorts of result that had a file's content. It reads the file only if one had its size.
func recordedSorts(path string, size int64) (sorts []Sort, err error) {
	if !slices.ContainsFunc(readRecord(), func(e entry) bool { return e.size == size }) {
		return nil, nil
	}
	digest, err := atomicfile.Digest(path)
	if err != nil {
		return nil, err
	}
	// The record is read again, since what was hashed may be a result that another run has only just saved.
	for _, e := range readRecord() {
		if e.digest == digest {
			sorts = append(sorts, e.sort)
		}
	}
	return sorts, nil
}
