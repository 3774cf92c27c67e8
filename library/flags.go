package library

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"facefold/internal/cache"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/internal/words"
	"facefold/library/internal/catalogue"
	"facefold/photo"
)

// Rejects tells which of some photos a photo manager has as rejected now. A photo in a shard never is.
//
// It reads a photo's files only if one of them has changed since it last did, in this run or an earlier one.
// A photo whose files cannot be read is reported, and counts as not rejected.
func (l *Library) Rejects(ctx context.Context, paths []string) ([]bool, error) {
	if fixed := l.fixedRejects.Load(); fixed != nil {
		return seq.Map(paths, func(path string) bool { return (*fixed)[path] }), nil
	}
	isRejected := make([]bool, len(paths))
	faults := make([]error, len(paths))
	err := l.visitFlags(ctx, paths, func(at int, flag *photoFlag) {
		isRejected[at], faults[at] = flag.Stars == photo.Rejected, flag.fault
	})
	unreadable := words.Messages(faults)
	l.options.Notify.List(unreadable, "Cannot tell whether a person rejected %s:", words.Count(len(unreadable), "photo"))
	return isRejected, err
}

// FixRejects reads the flags of all the photos, and makes [Library.Rejects] answer from those from then on.
// That spares each query a look at the files. It is for a caller that watches them, and opens them anew on a change.
func (l *Library) FixRejects(ctx context.Context) error {
	photos, err := l.Photos(ctx)
	if err != nil {
		return err
	}
	isRejected, err := l.Rejects(ctx, photos.Paths)
	if err == nil {
		rejected := seq.Where(len(isRejected), func(item int) bool { return isRejected[item] })
		l.fixedRejects.Store(new(seq.Set(seq.At(photos.Paths, rejected))))
	}
	return err
}

// Stars returns the stars that a photo manager has for each of some photos now, and the files that go with each.
// It reads no more than [Library.Rejects] does. A photo whose files cannot be read has no stars.
func (l *Library) Stars(ctx context.Context, paths []string) ([]int, []photo.Companions, error) {
	stars := make([]int, len(paths))
	companions := make([]photo.Companions, len(paths))
	err := l.visitFlags(ctx, paths, func(at int, flag *photoFlag) {
		stars[at] = flag.Stars
		companions[at] = flag.Names.Map(func(name string) string { return filepath.Join(filepath.Dir(paths[at]), name) })
	})
	return stars, companions, err
}

// visitFlags passes over the photos in shards. It visits several folders at once.
func (l *Library) visitFlags(ctx context.Context, paths []string, visit func(at int, flag *photoFlag)) error {
	_, byFolder := seq.Group(seq.Map(paths, func(path string) string {
		folder, _ := filepath.Split(path)
		return folder
	}))
	return parallel.Try(ctx, len(byFolder), 1, func(i, _ int) error {
		places := byFolder[i]
		if shard.Holds(paths[places[0]]) {
			return nil
		}
		flags, err := l.flagsIn(filepath.Dir(paths[places[0]])).refresh(ctx, seq.At(paths, places))
		if err != nil {
			return err
		}
		for k, flag := range flags {
			visit(places[k], flag)
		}
		return nil
	})
}

// photoFlag is what the files of one photo said when they were last read. It is read-only.
type photoFlag struct {
	Stars int
	// Names are those of the photo's companions, as they were while its folder had FolderStamp.
	Names       photo.Companions
	FolderStamp catalogue.Stamp
	// Stamp is that of the photo, its twins and its sidecars together. It is 0 if they must be read again.
	Stamp catalogue.Stamp

	fault error
}

// folderFlags are the flags in one folder, by the photo's name. The cache keeps them between runs.
type folderFlags struct {
	folder   string
	stored   cache.Entry
	mutex    sync.Mutex
	byName   map[string]*photoFlag
	listings photo.Listings
}

// flagsRecipe must change whenever a flag does, or what [photo.ReadStars] finds.
const flagsRecipe = "photo flags 2"

func (l *Library) flagsIn(folder string) *folderFlags {
	flags, _ := Keep(l, "flags in "+folder, nil, func() (*folderFlags, error) {
		f := &folderFlags{folder: folder, stored: cache.Derived.Entry(flagsRecipe, []byte(catalogue.FolderKey(folder)))}
		if f.byName, _ = recall[map[string]*photoFlag](f.stored); f.byName == nil {
			f.byName = map[string]*photoFlag{}
		}
		return f, nil
	})
	return flags
}

// flagsPerTask leaves a usual folder to one core, since cores that share a folder slow each other in the kernel.
const flagsPerTask = 1024

// refresh returns the present flags of some of the folder's photos.
func (f *folderFlags) refresh(ctx context.Context, paths []string) ([]*photoFlag, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	folder := catalogue.OpenFolder(f.folder)
	defer folder.Close()
	folderStamp := catalogue.StampOf(f.folder)
	flags := make([]*photoFlag, len(paths))
	isCurrent := make([]bool, len(paths))
	err := parallel.Blocks(ctx, len(paths), flagsPerTask, func(from, to int) {
		// The look-ups wait for memory, and can overlap only if no system call stands between them.
		names := seq.Map(paths[from:to], filepath.Base)
		for k, name := range names {
			flags[from+k] = f.byName[name]
		}
		hasSameCompanions := seq.Map(flags[from:to], func(flag *photoFlag) bool {
			return flag != nil && folderStamp != 0 && flag.FolderStamp == folderStamp
		})
		for k, flag := range flags[from:to] {
			isCurrent[from+k] = hasSameCompanions[k] && flag.isAbout(stampWith(folder, names[k], flag.Names))
		}
	})
	doubtful := seq.Where(len(paths), func(i int) bool { return !isCurrent[i] })
	if err != nil || len(doubtful) == 0 {
		return flags, err
	}

	stampOfFolder := func(string) uint64 { return uint64(folderStamp) }
	companions, err := f.listings.FindCompanions(seq.At(paths, doubtful), stampOfFolder)
	if err != nil {
		return nil, err
	}
	err = parallel.Blocks(ctx, len(doubtful), 1, func(k, _ int) {
		i := doubtful[k]
		flags[i] = flags[i].renewed(folder, paths[i], companions[k])
		flags[i].FolderStamp = folderStamp
	})
	if err == nil {
		f.store(seq.At(paths, doubtful), seq.At(flags, doubtful))
	}
	return flags, err
}

// stampWith returns one stamp for all the files that may hold a photo's stars.
func stampWith(folder catalogue.Folder, name string, names photo.Companions) catalogue.Stamp {
	return folder.StampOf(name, holdersOfStars(names)...)
}

func holdersOfStars(c photo.Companions) []string { return slices.Concat(c.Twins, c.Sidecars) }

func (p *photoFlag) isAbout(stamp catalogue.Stamp) bool {
	return p != nil && stamp != 0 && stamp == p.Stamp
}

// renewed returns a new flag in place of one that may be nil.
// It reads the photo's files, unless only others in the folder have come or gone.
func (p *photoFlag) renewed(folder catalogue.Folder, path string, companions photo.Companions) *photoFlag {
	names := companions.Map(filepath.Base)
	stamp := stampWith(folder, filepath.Base(path), names)
	if p.isAbout(stamp) && slices.Equal(holdersOfStars(names), holdersOfStars(p.Names)) {
		return &photoFlag{Stars: p.Stars, Names: names, Stamp: stamp}
	}
	stars, err := photo.ReadStars(path, companions)
	if err != nil {
		return &photoFlag{Names: names, fault: err}
	}
	return &photoFlag{Stars: stars.Rating, Names: names, Stamp: stamp}
}

// store keeps the flags that have a stamp. An outdated flag may stay, since no file will have its stamp again.
func (f *folderFlags) store(paths []string, flags []*photoFlag) {
	hasNews := false
	for i, flag := range flags {
		if flag.Stamp != 0 {
			f.byName[filepath.Base(paths[i])] = flag
			hasNews = true
		}
	}
	if hasNews {
		memorize(f.stored, f.byName)
	}
}
