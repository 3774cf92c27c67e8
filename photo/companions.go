package photo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/shard"
)

// Companions are the paths of the files that belong to a photo.
type Companions struct {
	// Twins are raw files of the same shot. The photo stands for them.
	Twins []string
	// Sidecars hold the stars and edits of the photo or of a twin. Among them are darktable's further versions,
	// such as a_01.jpg.xmp, and the JSON of Google Takeout.
	Sidecars []string
	// Videos are the moving part of a Live Photo, and the sidecars of that.
	Videos []string
}

// Map returns the companions with each path changed.
func (c Companions) Map(change func(path string) string) Companions {
	return Companions{
		Twins:    seq.Map(c.Twins, change),
		Sidecars: seq.Map(c.Sidecars, change),
		Videos:   seq.Map(c.Videos, change),
	}
}

// FindCompanions returns those of each photo, in any letter case. It lists each folder once.
// A photo in a shard has none.
func FindCompanions(paths []string) ([]Companions, error) {
	return new(Listings).FindCompanions(paths, func(string) uint64 { return 0 })
}

// Listings remembers the folders that were listed. The zero value is empty. Goroutines may share it.
type Listings struct{ byFolder sync.Map }

// FindCompanions lists a folder again only if its stamp has changed, or is 0.
func (l *Listings) FindCompanions(paths []string, stampOf func(folder string) uint64) ([]Companions, error) {
	all := make([]Companions, len(paths))
	listings := map[string]*listing{}
	for i, path := range paths {
		if shard.Holds(path) {
			continue
		}
		folder := filepath.Dir(path)
		if listings[folder] == nil {
			listed, err := l.list(folder, stampOf(folder))
			if err != nil {
				return nil, err
			}
			listings[folder] = listed
		}
		all[i] = listings[folder].companionsOf(filepath.Base(path))
	}
	return all, nil
}

func (l *Listings) list(folder string, stamp uint64) (*listing, error) {
	if kept, isKept := l.byFolder.Load(folder); isKept && stamp != 0 && kept.(*listing).stamp == stamp {
		return kept.(*listing), nil
	}
	listed, err := listFolder(folder)
	if err == nil {
		listed.stamp = stamp
		l.byFolder.Store(folder, listed)
	}
	return listed, err
}

// listing holds the names of one folder's files, under the keys by which a photo asks for them.
type listing struct {
	folder string
	stamp  uint64
	// raws and videos go by their shot.
	raws, videos map[string][]string
	// sidecars go by the name, or the stem, of the file that they describe.
	sidecars map[string][]string
	takeout  takeoutIndex
	names    map[string]bool
}

// darktableVersion matches a_01.jpg, which is how darktable names the sidecar of a second edit of a.jpg.
var darktableVersion = regexp.MustCompile(`^(.+)_(?:0[1-9]|[1-9]\d)(\.[^.]+)\.xmp$`)

func listFolder(folder string) (*listing, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	l := &listing{
		folder:   folder,
		raws:     map[string][]string{},
		videos:   map[string][]string{},
		sidecars: map[string][]string{},
		takeout:  takeoutIndex{},
		names:    map[string]bool{},
	}
	entries = slices.DeleteFunc(entries, os.DirEntry.IsDir)
	keys := map[string]bool{}
	for _, entry := range entries {
		l.names[entry.Name()] = true
		keys[filenames.Key(entry.Name())] = true
	}
	for _, entry := range entries {
		name := entry.Name()
		switch key := filenames.Key(name); {
		case filenames.IsRaw(name):
			l.raws[shotKey(name)] = append(l.raws[shotKey(name)], name)
		case filenames.IsLiveVideo(name):
			l.videos[shotKey(name)] = append(l.videos[shotKey(name)], name)
		case filenames.IsSidecar(name):
			owner := filenames.Stem(key)
			if parts := darktableVersion.FindStringSubmatch(key); parts != nil && !keys[owner] {
				owner = parts[1] + parts[2]
			}
			l.sidecars[owner] = append(l.sidecars[owner], name)
		case filepath.Ext(key) == ".json":
			l.takeout.add(name)
		}
	}
	return l, nil
}

func (l *listing) companionsOf(name string) Companions {
	var twins []string
	if !filenames.IsRaw(name) {
		twins = l.raws[shotKey(name)]
	}
	sidecars := l.sidecarsOf(append([]string{name}, twins...), nil)
	videos := l.videos[shotKey(name)]
	return Companions{
		Twins:    l.paths(twins),
		Sidecars: l.paths(sidecars),
		Videos:   l.paths(slices.Concat(videos, l.sidecarsOf(videos, sidecars))),
	}
}

// sidecarsOf lists each sidecar of some files once, but for those that are taken.
func (l *listing) sidecarsOf(owners, taken []string) (found []string) {
	for _, owner := range owners {
		key := filenames.Key(owner)
		for _, sidecar := range slices.Concat(l.sidecars[filenames.Stem(key)], l.sidecars[key], l.takeout.of(owner)) {
			if !l.isAnothers(sidecar, owner) && !slices.Contains(found, sidecar) && !slices.Contains(taken, sidecar) {
				found = append(found, sidecar)
			}
		}
	}
	return found
}

// isAnothers lets the exact spelling decide, in a folder that holds both a.jpg and A.jpg.
func (l *listing) isAnothers(sidecar, owner string) bool {
	for _, start := range []string{owner, filenames.Stem(owner)} {
		if rest, ok := filenames.CutStart(sidecar, start); ok {
			namesake := strings.TrimSuffix(sidecar, rest) + owner[len(start):]
			return namesake != owner && l.names[namesake]
		}
	}
	return false
}

func (l *listing) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(l.folder, name))
	}
	return paths
}

func shotKey(name string) string { return filenames.Key(filenames.Shot(name)) }

// WithoutTwins drops the raw files that another photo stands for.
func WithoutTwins(files []File) []File {
	isRaw := func(file File) bool { return filenames.IsRaw(file.ID) }
	if !slices.ContainsFunc(files, isRaw) {
		return files
	}
	shotOf := func(file File) string {
		folder, name := filepath.Split(file.Path)
		return folder + shotKey(name)
	}
	developed := map[string]bool{}
	for _, file := range files {
		if !isRaw(file) {
			developed[shotOf(file)] = true
		}
	}
	return slices.DeleteFunc(files, func(file File) bool { return isRaw(file) && developed[shotOf(file)] })
}
