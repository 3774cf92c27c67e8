package facefold

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/photo"
)

// Delivered counts the files that were put in a folder, and those that were there already.
type Delivered struct{ New, Present int }

// CopyTo copies the picks' photos into a folder, with their raw twins and sidecars. Several sets get a subfolder each.
// It replaces nothing: a photo whose name is taken gets a number, and one that is there already is left as it is.
func (s *Selection) CopyTo(ctx context.Context, folder string) (Delivered, error) {
	return s.deliver(ctx, folder, os.Lstat, atomicfile.Copy) // a link is no copy
}

// LinkTo is [Selection.CopyTo] with symbolic links, or hard links where the system allows only those.
func (s *Selection) LinkTo(ctx context.Context, folder string) (Delivered, error) {
	return s.deliver(ctx, folder, os.Stat, func(from, to string) error {
		from, err := filepath.Abs(from)
		if err != nil {
			return err
		} else if os.Symlink(from, to) == nil && atomicfile.SameFile(from, to) {
			return nil
		}
		return os.Link(from, to)
	})
}

// CheckDestination refuses a folder in which a selection would count as more photos of an input.
func CheckDestination(inputs []string, folder string) error {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file: name a folder", folder)
	}
	for _, input := range inputs {
		if atomicfile.LiesIn(filepath.Join(folder, "photo"), input) {
			const format = "%s lies in %s, so its photos would count twice from then on: choose a folder outside it"
			return fmt.Errorf(format, folder, input)
		}
	}
	return nil
}

func (s *Selection) deliver(
	ctx context.Context, root string, stat statFunc, put func(from, to string) error,
) (count Delivered, err error) {
	if s.Items.Paths == nil {
		inputs := strings.Join(s.inputs, " or ")
		return count, fmt.Errorf("%s holds features: give the folder of photos to copy or link them", inputs)
	} else if err := CheckDestination(s.inputs, root); err != nil {
		return count, err
	}
	// Two faces may share a photo.
	_, picks := seq.Index(seq.Map(s.Picks, func(p Pick) Pick { return Pick{Item: p.Item, Set: p.Set} }))
	paths := seq.Map(picks, func(p Pick) string { return s.Items.Paths[p.Item] })
	companions, err := photo.FindCompanions(paths)
	if err != nil {
		return count, err
	}
	folders, taken := map[string]*destination{}, map[string]bool{}
	for i, pick := range picks {
		if folders[pick.Set] == nil {
			folder := root
			if s.folders {
				folder = filepath.Join(root, folderName(pick.Set, taken))
			}
			if folders[pick.Set], err = openDestination(folder); err != nil {
				return count, err
			}
		}
		files := slices.Concat(paths[i:i+1], companions[i].Twins, companions[i].Sidecars, companions[i].Videos)
		for k, to := range folders[pick.Set].place(files, stat) {
			if _, err := os.Lstat(to); err == nil {
				count.Present++
			} else if err := errors.Join(ctx.Err(), put(files[k], to)); err != nil {
				return count, err
			} else {
				count.New++
			}
		}
	}
	return count, nil
}

var (
	forbiddenInName = regexp.MustCompile(`[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$`)
	deviceName      = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// folderName makes a class's name safe on any system, and unlike those that are taken.
func folderName(class string, taken map[string]bool) string {
	safe := deviceName.ReplaceAllString(forbiddenInName.ReplaceAllString(fmt.Sprintf("%.60s", class), "_"), "${1}_$2")
	for n := 1; ; n++ {
		if name := numbered(safe, n); !taken[nameKey(name)] {
			taken[nameKey(name)] = true
			return name
		}
	}
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n)
}

// nameKey is equal for names that some file system takes for one.
func nameKey(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// destination hands out names by stem, since files that share one are taken for one photo.
type destination struct {
	folder  string
	present map[string]bool // the stems that were there; a.jpg.xmp counts under a too
	claimed map[string]bool
}

func openDestination(folder string) (*destination, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	d := &destination{folder, map[string]bool{}, map[string]bool{}}
	for _, name := range seq.Map(entries, fs.DirEntry.Name) {
		stem := filenames.Stem(name)
		d.present[nameKey(filenames.Shot(name))] = true
		if photo.HasPhotoExtension(stem) {
			d.present[nameKey(filenames.Stem(stem))] = true
		}
		d.present[nameKey(stem)] = true
	}
	return d, err
}

// place returns the paths for a photo and its companions.
// They get the first stem that is free, or that holds this photo already.
func (d *destination) place(files []string, stat statFunc) []string {
	own := filenames.Shot(filepath.Base(files[0]))
	for _, file := range files {
		for !strings.HasPrefix(nameKey(filepath.Base(file)), nameKey(own)) {
			own = own[:len(own)-1]
		}
	}
	for n := 1; ; n++ {
		stem := numbered(own, n)
		paths := seq.Map(files, func(file string) string {
			return filepath.Join(d.folder, stem+string([]rune(filepath.Base(file))[len([]rune(own)):]))
		})
		if key := nameKey(stem); !d.claimed[key] && (!d.present[key] || sameContent(files[0], paths[0], stat)) {
			d.claimed[key] = true
			return paths
		}
	}
}

// statFunc follows links, or does not.
type statFunc func(string) (fs.FileInfo, error)

func sameContent(a, b string, stat statFunc) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := stat(b)
	if firstErr != nil || secondErr != nil || first.Size() != second.Size() || !atomicfile.IsFile(second) {
		return false
	}
	digest := func(path string) []byte {
		sum := sha256.New()
		file, err := os.Open(path)
		if err == nil {
			_, err = io.Copy(sum, file)
			_ = file.Close()
		}
		if err != nil {
			return []byte(path)
		}
		return sum.Sum(nil)
	}
	return os.SameFile(first, second) || bytes.Equal(digest(a), digest(b))
}
