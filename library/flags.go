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
	isRejected := make([]bool, len(paths))
	faults := make([]error, len(paths))
	_, byFolder := seq.Group(seq.Map(paths, func(path string) string {
		folder, _ := filepath.Split(path)
		return folder
	}))
	err := parallel.Try(ctx, len(byFolder), 1, func(i, _ int) error {
		places := byFolder[i]
		if shard.Holds(paths[places[0]]) {
			return nil
		}
		flags, err := l.flagsIn(filepath.Dir(paths[places[0]])).refresh(ctx, seq.At(paths, places))
		for k, flag := range flags {
			isRejected[places[k]], faults[places[k]] = flag.IsRejected, flag.fault
		}
		return err
	})
	unreadable := seq.Map(seq.Filter(faults, func(fault error) bool { return fault != nil }), error.Error)
	l.options.Notify.List(unreadable, "Cannot tell whether a person rejected %s:", words.Count(len(unreadable), "photo"))
	return isRejected, err
}

// rejectFlag is what the files of one photo said when they were last read.
type rejectFlag struct {
	IsRejected bool
	// Companions names the photo's twins and sidecars, as they were while its folder had FolderStamp.
	Companions  []string
	FolderStamp catalogue.Stamp
	// Stamp is that of the photo and its companions together. It is 0 if they must be read again.
	Stamp catalogue.Stamp

	fault error
}

// folderFlags are the flags in one folder, by the photo's name. The cache keeps them between runs.
type folderFlags struct {
	folder   string
	stored   cache.Entry
	mutex    sync.Mutex
	byName   map[string]rejectFlag
	listings photo.Listings
}

// flagsRecipe must change whenever a flag does, or what [photo.ReadStars] takes for a reject.
const flagsRecipe = "reject flags 1"

func (l *Library) flagsIn(folder string) *folderFlags {
	flags, _ := Keep(l, "flags in "+folder, nil, func() (*folderFlags, error) {
		f := &folderFlags{folder: folder, stored: cache.Derived.Entry(flagsRecipe, []byte(catalogue.FolderKey(folder)))}
		if f.byName, _ = recall[map[string]rejectFlag](f.stored); f.byName == nil {
			f.byName = map[string]rejectFlag{}
		}
		return f, nil
	})
	return flags
}

// refresh returns the present flags of some of the folder's photos.
func (f *folderFlags) refresh(ctx context.Context, paths []string) ([]rejectFlag, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	folder := catalogue.OpenFolder(f.folder)
	defer folder.Close()
	folderStamp := catalogue.StampOf(f.folder)
	flags := make([]rejectFlag, len(paths))
	isCurrent := make([]bool, len(paths))
	err := parallel.Blocks(ctx, len(paths), photosPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			name := filepath.Base(paths[i])
			flags[i] = f.byName[name]
			hasSameCompanions := folderStamp != 0 && flags[i].FolderStamp == folderStamp
			isCurrent[i] = hasSameCompanions && flags[i].isAbout(folder.StampOf(name, flags[i].Companions...))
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

func (r rejectFlag) isAbout(stamp catalogue.Stamp) bool { return stamp != 0 && stamp == r.Stamp }

// renewed reads the photo's files, unless only others in the folder have come or gone.
func (r rejectFlag) renewed(folder catalogue.Folder, path string, companions photo.Companions) rejectFlag {
	names := seq.Map(slices.Concat(companions.Twins, companions.Sidecars), filepath.Base)
	stamp := folder.StampOf(filepath.Base(path), names...)
	if r.isAbout(stamp) && slices.Equal(names, r.Companions) {
		return r
	}
	stars, err := photo.ReadStars(path, companions)
	if err != nil {
		return rejectFlag{fault: err}
	}
	return rejectFlag{IsRejected: stars.Rating == photo.Rejected, Companions: names, Stamp: stamp}
}

// store keeps the flags that have a stamp. An outdated flag may stay, since no file will have its stamp again.
func (f *folderFlags) store(paths []string, flags []rejectFlag) {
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
