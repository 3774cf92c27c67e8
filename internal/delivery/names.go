package delivery

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"facefold/internal/filenames"
	"facefold/photo"
)

// Subfolders gives each class a name that is safe on any system, and unlike the others.
func Subfolders(classes []string) map[string]string {
	names, taken := map[string]string{}, map[string]bool{}
	for _, class := range classes {
		safe := filenames.Safe(fmt.Sprintf("%.60s", class))
		for n := 1; names[class] == ""; n++ {
			if name := numbered(safe, n); !taken[filenames.Key(name)] {
				names[class], taken[filenames.Key(name)] = name, true
			}
		}
	}
	return names
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n)
}

// split cuts the names of a parcel's files into the start that they share, and the rest of each.
// A number after that start keeps them together: a-2.jpg, a-2_01.jpg.xmp, and a-2(1).jpg with a-2.jpg(1).json.
func (p *parcel) split() (start string, rests []string) {
	start = filenames.Shot(p.files[0].Name)
	for len(rests) < len(p.files) {
		if rest, ok := filenames.CutStart(p.files[len(rests)].Name, start); ok {
			rests = append(rests, rest)
			continue
		}
		_, size := utf8.DecodeLastRuneInString(start)
		start, rests = start[:len(start)-size], nil
	}
	return start, rests
}

// names returns those of a parcel's files under the folder, if they all begin with start.
func (p *parcel) names(start string, rests []string) (names []string) {
	for _, rest := range rests {
		names = append(names, path.Join(p.subfolder, start+rest))
	}
	return names
}

// namesBeside returns the names of a parcel's files if its photo is that of an entry, or nil if it cannot be.
func (p *parcel) namesBeside(e *entry) []string {
	_, rests := p.split()
	start, ok := strings.CutSuffix(path.Base(e.photo().Name), rests[0])
	if !ok {
		return nil
	}
	return p.names(start, rests)
}

// family is equal for the names that programs take for one photo's: a.jpg, A.png, a.xmp and a.jpg.xmp.
func family(name string) string {
	folder, base := path.Split(name)
	for shorter := base; filenames.IsMetadata(base) && strings.Contains(shorter, "."); {
		if shorter = filenames.Stem(shorter); photo.HasPhotoExtension(shorter) || filenames.IsLiveVideo(shorter) {
			base = shorter
		}
	}
	return filenames.Key(folder + filenames.Shot(base))
}

// namer hands out names. It knows those in the folder, in the record, and in this run's plan.
type namer struct {
	*run
	listed   map[string]bool     // subfolders
	families map[string][]string // the names in each
	recorded map[string]file     // by the key of the name
}

func (d *run) newNamer() *namer {
	n := &namer{d, map[string]bool{}, map[string][]string{}, map[string]file{}}
	for _, e := range d.entries {
		n.reserve(e)
	}
	return n
}

func (n *namer) reserve(e *entry) {
	for _, f := range e.Files {
		n.families[family(f.Name)] = append(n.families[family(f.Name)], f.Name)
		n.recorded[filenames.Key(f.Name)] = f
	}
}

func (n *namer) list(subfolder string) error {
	if n.listed[subfolder] {
		return nil
	}
	n.listed[subfolder] = true
	entries, err := os.ReadDir(n.path(subfolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := path.Join(subfolder, entry.Name())
		n.families[family(name)] = append(n.families[family(name)], name)
	}
	return err
}

// place returns the names for a new parcel. They have the lowest number that is free, or that holds its photo already.
func (n *namer) place(p *parcel) ([]string, error) {
	if err := n.list(p.subfolder); err != nil {
		return nil, err
	}
	start, rests := p.split()
	for number := 1; ; number++ {
		names := p.names(numbered(start, number), rests)
		if _, isRecorded := n.recorded[filenames.Key(names[0])]; isRecorded {
			continue
		}
		if n.isDelivered(names[0], p.files[0]) || n.areFree(names, p.files) {
			return names, nil
		}
	}
}

// areFree tells whether files can take these names without another's file passing for one of them.
// Two photos may share a companion, as a.jpg and a.heic share a.mov.
func (n *namer) areFree(names []string, files []file) bool {
	isShared := map[string]bool{}
	for i, name := range names {
		recorded, isRecorded := n.recorded[filenames.Key(name)]
		switch {
		case isRecorded && recorded.Source == files[i].Source, n.isDelivered(name, files[i]):
			isShared[name] = true
		case isRecorded, exists(n.path(name)):
			return false
		}
	}
	for _, other := range n.families[family(names[0])] {
		if !isShared[other] {
			return false
		}
	}
	return true
}
