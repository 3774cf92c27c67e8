package delivery

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/realpath"
	"facefold/photo"
)

// CheckFolder refuses a folder in which photos would count as more photos of an input.
func CheckFolder(inputs []string, folder string) error {
	g, err := newGuard(inputs)
	if err != nil {
		return err
	}
	return g.check(folder)
}

// guard lists the folders that a search of the inputs enters.
type guard []searched

type searched struct {
	// name is the path by which the user knows the folder.
	name, realPath string
}

func newGuard(inputs []string) (g guard, err error) {
	for _, input := range inputs {
		if info, err := os.Stat(input); err != nil || !info.IsDir() {
			continue
		}
		top, err := realpath.Of(input)
		if err != nil {
			return nil, err
		}
		first := len(g)
		g = append(g, searched{input, top})
		for next := first; next < len(g); next++ {
			for _, linked := range linksIn(g[next]) {
				// A search follows no link to above its input.
				if !contains(linked.realPath, top) && g.holder(linked.realPath) == nil {
					g = append(g, linked)
				}
			}
		}
	}
	return g, nil
}

// linksIn lists where the links below a folder lead. It includes those whose target has yet to be made.
func linksIn(folder searched) (links []searched) {
	// What cannot be read is not searched for photos either.
	_ = filepath.WalkDir(folder.realPath, func(path string, entry fs.DirEntry, err error) error {
		if path == folder.realPath {
			return err
		}
		isHidden := strings.HasPrefix(entry.Name(), ".")
		if isHidden && entry.IsDir() {
			return filepath.SkipDir
		}
		if isHidden || entry.IsDir() || entry.Type().IsRegular() || photo.HasPhotoExtension(path) {
			return nil
		}
		if target, err := realpath.Planned(path); err == nil && !isFile(target) {
			name := filepath.Join(folder.name, strings.TrimPrefix(path, folder.realPath))
			links = append(links, searched{name, target})
		}
		return nil
	})
	return links
}

// holder returns the searched folder that is or contains a real path, or nil.
func (g guard) holder(realPath string) *searched {
	at := slices.IndexFunc(g, func(folder searched) bool { return contains(folder.realPath, realPath) })
	if at < 0 {
		return nil
	}
	return &g[at]
}

func contains(outer, inner string) bool {
	return atomicfile.LiesIn(filepath.Join(inner, "photo"), outer)
}

func (g guard) check(folder string) error {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file: name a folder", folder)
	}
	realPath, err := realpath.Planned(folder)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	if holder := g.holder(realPath); holder != nil {
		const format = "%s lies in %s, so its photos would count twice from then on: choose a folder outside it"
		return fmt.Errorf(format, folder, holder.name)
	}
	return nil
}
