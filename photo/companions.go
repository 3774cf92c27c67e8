package photo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/filenames"
)

// Companions are the paths of the files that belong to a photo.
type Companions struct {
	// Twins are raw files of the same name. The photo stands for them.
	Twins []string
	// Sidecars hold the stars and edits of the photo or of a twin.
	Sidecars []string
}

// FindCompanions returns those of each photo, in any letter case. It lists each folder once.
func FindCompanions(paths []string) ([]Companions, error) {
	all, folders := make([]Companions, len(paths)), map[string]map[string][]string{}
	for i, path := range paths {
		folder := filepath.Dir(path)
		if folders[folder] == nil {
			entries, err := os.ReadDir(folder)
			if err != nil {
				return nil, err
			}
			folders[folder] = map[string][]string{}
			for _, entry := range entries {
				if stem := stemKey(entry.Name()); !entry.IsDir() {
					folders[folder][stem] = append(folders[folder][stem], filepath.Join(folder, entry.Name()))
				}
			}
		}
		byStem, stem := folders[folder], stemKey(filepath.Base(path))
		owners := []string{stem, strings.ToLower(filepath.Base(path))}
		for _, other := range byStem[stem] {
			if filenames.IsRaw(other) && !filenames.IsRaw(path) {
				all[i].Twins, owners = append(all[i].Twins, other), append(owners, strings.ToLower(filepath.Base(other)))
			}
		}
		for _, owner := range slices.Compact(owners) {
			for _, other := range byStem[owner] {
				if filenames.IsSidecar(other) {
					all[i].Sidecars = append(all[i].Sidecars, other)
				}
			}
		}
	}
	return all, nil
}

func stemKey(name string) string { return strings.ToLower(filenames.Stem(name)) }

// WithoutTwins drops the raw files that another photo stands for.
func WithoutTwins(files []File) []File {
	developed := map[string]bool{}
	key := func(file File) string {
		folder, name := filepath.Split(file.Path)
		return folder + stemKey(name)
	}
	if !slices.ContainsFunc(files, func(file File) bool { return filenames.IsRaw(file.ID) }) {
		return files
	}
	for _, file := range files {
		developed[key(file)] = developed[key(file)] || !filenames.IsRaw(file.ID)
	}
	return slices.DeleteFunc(files, func(file File) bool { return filenames.IsRaw(file.ID) && developed[key(file)] })
}
