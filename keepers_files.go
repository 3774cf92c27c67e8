package facefold

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/photo"
)

// photoFile is what the disk tells of a duplicate. An item that is no file has the zero value.
type photoFile struct {
	info          fs.FileInfo // of the target, for a link
	isLink, isRaw bool
	companions    photo.Companions
	stars         int
}

// readFiles fills in the items that are new. A sidecar that cannot be read gives no stars.
func (k *keepers) readFiles(ctx context.Context, items []int) error {
	items = seq.Filter(items, func(item int) bool { _, has := k.files[item]; return !has })
	paths := seq.IfAny(k.items.Paths, items)
	read, err := readStars(ctx, paths)
	if err != nil {
		return err
	}
	for i, path := range paths {
		file := photoFile{isRaw: filenames.IsRaw(path), companions: read.companions[i], stars: read.stars[i].Rating}
		if file.info, err = os.Stat(path); err != nil {
			return err
		}
		own, err := os.Lstat(path)
		if err != nil {
			return err
		}
		file.isLink = own.Mode()&fs.ModeSymlink != 0
		k.files[items[i]] = file
	}
	return nil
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
func (f photoFile) worth(isLinked bool) (worth int) {
	for _, holds := range []bool{
		!f.isLink,
		len(f.companions.Twins) > 0,
		len(f.companions.Videos) > 0,
		isLinked,
		len(f.companions.Sidecars) > 0,
	} {
		worth *= 2
		if holds {
			worth++
		}
	}
	return worth
}

// reasonToKeep says what deleting a copy would cost, though another is kept. It is empty if that is nothing.
func (f photoFile) reasonToKeep(kept photoFile, isLinked, isKeptPicked bool) string {
	switch {
	case isLinked:
		return "a link leads to it"
	case f.isLink:
		return ""
	case f.isRaw && (!kept.isRaw || f.info.Size() != kept.info.Size()):
		return "it is a raw file"
	case len(f.companions.Twins) > len(kept.companions.Twins):
		return "it has a raw twin"
	case len(f.companions.Videos) > 0 && len(kept.companions.Videos) == 0:
		return "it has a video"
	case f.stars > max(kept.stars, 0) && !isKeptPicked:
		return "a person gave it stars"
	}
	return ""
}
