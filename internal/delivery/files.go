package delivery

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/realpath"
	"facefold/internal/shard"
)

// digests remembers the digests of files, for as long as their sizes and times stay the same.
type digests map[string]digest

type digest struct {
	info fs.FileInfo
	sum  string
}

func (known digests) of(path string) (digest, error) {
	info, err := shard.Stat(path)
	if err != nil {
		return digest{}, err
	}
	if !atomicfile.IsFile(info) {
		return digest{}, fmt.Errorf("%s is no ordinary file", path)
	}
	old, ok := known[path]
	if ok && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old, nil
	}
	content, err := shard.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer content.Close()
	sum, err := atomicfile.DigestOpen(content)
	if err != nil {
		return digest{}, err
	}
	known[path] = digest{info, sum}
	return known[path], nil
}

// holds tells whether path leads to the content that f describes.
func (known digests) holds(path string, f file) bool {
	if info, err := shard.Stat(path); err != nil || info.Size() != f.Size || f.Digest == "" {
		return false
	}
	found, err := known.of(path)
	return err == nil && found.sum == f.Digest
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := shard.Stat(path)
	return err == nil && atomicfile.IsFile(info)
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// leadsTo tells whether path is another name for the file at target, which would not outlive that. A hard link would.
func leadsTo(path, target string) bool {
	if !atomicfile.SameFile(path, target) {
		return false
	}
	resolved, err := realpath.Of(path)
	return err != nil || atomicfile.SameFile(filepath.Dir(resolved), filepath.Dir(target))
}

// copyFile is [atomicfile.Copy] for an original that may lie in a shard.
func copyFile(from, to string) error {
	source, err := shard.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return atomicfile.CopyOpen(source, to)
}

// link makes a symbolic link, or a hard one where the system allows only those.
func link(from, to string) error {
	if os.Symlink(from, to) == nil && atomicfile.SameFile(from, to) {
		return nil
	}
	return os.Link(from, to)
}

// overwrite is [atomicfile.Copy] for a name that is taken.
func overwrite(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	err = atomicfile.Write(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
	if err == nil {
		// Of a photo's sidecars the newest counts, so the time matters. Some file systems refuse to set it.
		_ = os.Chtimes(to, time.Time{}, info.ModTime())
	}
	return err
}
