package facefold

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/photo"
)

// photoFile is what the disk tells of a duplicate. An item that is no file has the zero value.
type photoFile struct {
	info          fs.FileInfo // of the target, for a link
	isLink, isRaw bool
	// twins, videos and sidecars have the sizes of those companions, ascending.
	twins, videos, sidecars []int64
	fingerprint             string
	stars                   int
}

// readFiles fills in the items that are new. A sidecar that cannot be read gives no stars.
func (k *keepers) readFiles(ctx context.Context, items []int) error {
	items = seq.Filter(items, func(item int) bool { _, has := k.files[item]; return !has })
	paths := seq.IfAny(k.items.Paths, items)
	stars, companions, err := k.library.Stars(ctx, paths)
	if err != nil {
		return err
	}
	files := make([]photoFile, len(paths))
	const filesPerTask = 64
	err = parallel.Try(ctx, len(paths), filesPerTask, func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			files[i], err = statPhoto(paths[i], companions[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, file := range files {
		file.stars = stars[i]
		if k.items.Fingerprints != nil {
			file.fingerprint = k.items.Fingerprints[items[i]]
		}
		k.files[items[i]] = file
	}
	return nil
}

// statPhoto returns what the file system knows of a photo and its companions.
func statPhoto(path string, companions photo.Companions) (file photoFile, err error) {
	file.isRaw = filenames.IsRaw(path)
	file.twins = sizesOf(companions.Twins)
	file.videos = sizesOf(companions.Videos)
	file.sidecars = sizesOf(companions.Sidecars)
	file.info, err = os.Lstat(path)
	file.isLink = err == nil && file.info.Mode()&fs.ModeSymlink != 0
	if err != nil || file.isLink { // the photo may lie in a shard
		file.info, err = shard.Stat(path)
	}
	return file, err
}

func sizesOf(paths []string) (sizes []int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			sizes = append(sizes, info.Size())
		}
	}
	slices.Sort(sizes)
	return sizes
}

// byFile gathers the items that links make names of one file. A symbolic link comes after the file's own name.
func (k *keepers) byFile(items []int) (files [][]int) {
	type stamp struct{ size, modified int64 }
	alike := map[stamp][]int{} // places in files
	for _, item := range items {
		info := k.files[item].info
		if info == nil {
			files = append(files, []int{item})
			continue
		}
		key := stamp{info.Size(), info.ModTime().UnixNano()}
		same := slices.IndexFunc(alike[key], func(at int) bool { return os.SameFile(info, k.files[files[at][0]].info) })
		if same < 0 {
			alike[key] = append(alike[key], len(files))
			files = append(files, []int{item})
			continue
		}
		at := alike[key][same]
		if k.files[files[at][0]].isLink && !k.files[item].isLink {
			files[at] = slices.Insert(files[at], 0, item)
		} else {
			files[at] = append(files[at], item)
		}
	}
	return files
}

// worth orders equal copies by what else would go with each. A mere link comes last.
// Of sidecars, and of the files themselves, the larger holds more metadata.
func (f photoFile) worth(names int) []int64 {
	if f.info == nil || f.isLink {
		return nil
	}
	largest := func(sizes []int64) int64 { return slices.Max(append(sizes, 0)) }
	return []int64{largest(f.twins), largest(f.videos), int64(names), largest(f.sidecars), f.info.Size()}
}

// reasonToKeep says what deleting a copy would cost, though another is kept. It is empty if that is nothing.
func (f photoFile) reasonToKeep(kept photoFile, isLinked, isKeptPicked bool) string {
	switch {
	case isLinked:
		return "a link leads to it"
	case f.isLink:
		return ""
	case f.isRaw && (!kept.isRaw || f.info.Size() != kept.info.Size() || f.fingerprint != kept.fingerprint):
		return "it is a raw file"
	case f.twins != nil && !slices.Equal(f.twins, kept.twins):
		return "it has a raw twin of its own"
	case f.videos != nil && !slices.Equal(f.videos, kept.videos):
		return "it has a video of its own"
	case f.stars > max(kept.stars, 0) && !isKeptPicked:
		return "a person gave it stars"
	}
	return ""
}
