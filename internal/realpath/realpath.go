// Package realpath tells where a path leads, through symbolic links and Windows' junctions.
package realpath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Of returns the absolute path, without links, of a file or folder that exists.
func Of(path string) (string, error) {
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	return followLinks(path)
}

// Planned is [Of] for a path whose last parts may have yet to be made. So may the target of a link on the way.
func Planned(path string) (string, error) {
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	const mostLinks = 255
	rest := ""
	for links := 0; ; {
		found, err := followLinks(path)
		parent := filepath.Dir(path)
		if !errors.Is(err, fs.ErrNotExist) || parent == path || links > mostLinks {
			return filepath.Join(found, rest), err
		}
		target, err := os.Readlink(path)
		if err != nil {
			rest = filepath.Join(filepath.Base(path), rest)
			path = parent
			continue
		}
		links++
		if path = target; !filepath.IsAbs(target) {
			if parent, err = followLinks(parent); err != nil {
				return "", err
			}
			path = filepath.Join(parent, target)
		}
	}
}

func absolute(path string) (string, error) {
	path = filepath.Clean(path)
	if !strings.HasPrefix(path, "..") || !parentIsPhysical {
		return filepath.Abs(path)
	}
	// The shell may know the working folder by a link, but ".." leads up from the folder itself.
	working, err := Of(".")
	return filepath.Join(working, path), err
}
