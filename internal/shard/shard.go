// Package shard lets a path lead into a file that holds photos, as if that were a folder:
//
//	data/train.tar/cats/1.jpg
//	data/train.zip/cats/1.jpg
//	data/train.parquet/image.bytes/17/1.jpg
//
// [Stat], [ReadFile] and [Open] take such a path or an ordinary one, so nothing above them needs to know where a
// photo lies. No photo is unpacked to disk, and no file stays open between calls.
package shard

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	lru "github.com/hashicorp/golang-lru/v2"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/memory"
	"facefold/internal/movable"
	"facefold/internal/must"
)

// contents is what a shard holds. Names have forward slashes. Goroutines may share it.
type contents interface {
	find(name string) (member, error)
}

// member is one file in a shard.
type member struct {
	size     int64
	modified time.Time
	// read returns memory that is the caller's own.
	read func() ([]byte, error)
}

// IsArchive tells whether a name is that of a tar or a zip file.
func IsArchive(name string) bool {
	extension := filepath.Ext(name)
	return strings.EqualFold(extension, ".tar") || strings.EqualFold(extension, ".zip")
}

// IsParquet tells whether a name is that of a Parquet file.
func IsParquet(name string) bool { return strings.EqualFold(filepath.Ext(name), ".parquet") }

// Split returns the file on disk that a path leads into, and the name in it. For an ordinary path, that name is empty.
func Split(path string) (file, name string) {
	for at := range len(path) {
		if !os.IsPathSeparator(path[at]) {
			continue
		}
		if start := path[:at]; isShard(start) {
			return start, filepath.ToSlash(path[at+1:])
		}
	}
	return path, ""
}

func isShard(path string) bool {
	if !IsArchive(path) && !IsParquet(path) {
		return isMounted(path)
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// Holds tells whether a path leads into a shard.
func Holds(path string) bool {
	_, name := Split(path)
	return name != ""
}

// Stat is [os.Stat].
func Stat(path string) (fs.FileInfo, error) {
	file, name := Split(path)
	if name == "" {
		return os.Stat(path)
	}
	found, err := find(file, name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return memberInfo{found, name}, nil
}

// ReadFile is [os.ReadFile].
func ReadFile(path string) ([]byte, error) {
	file, name := Split(path)
	if name == "" {
		return movable.ReadFile(path)
	}
	data, _, err := read(file, name)
	return data, err
}

// Open is [atomicfile.Open].
func Open(path string) (fs.File, error) {
	file, name := Split(path)
	if name == "" {
		return atomicfile.Open(path)
	}
	data, info, err := read(file, name)
	if err != nil {
		return nil, err
	}
	return openMember{bytes.NewReader(data), info}, nil
}

// WithFile calls use with an ordinary path: that of a temporary copy, for a file in a shard.
// It serves the readers of tables, which need a file on disk.
func WithFile(path string, use func(onDisk string) error) error {
	if !Holds(path) {
		return use(path)
	}
	data, err := ReadFile(path)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "facefold-table-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	copied := filepath.Join(folder, filenames.Safe(filepath.Base(path)))
	if err := os.WriteFile(copied, data, 0o600); err != nil {
		return err
	}
	return use(copied)
}

func read(file, name string) (data []byte, _ fs.FileInfo, err error) {
	found, err := find(file, name)
	if err == nil {
		err = memory.Check("reading the file", float64(found.size))
	}
	if err == nil {
		data, err = found.read()
	}
	if err != nil {
		return nil, nil, &fs.PathError{Op: "read", Path: filepath.Join(file, name), Err: err}
	}
	return data, memberInfo{found, name}, nil
}

func find(file, name string) (member, error) {
	inside, err := contentsOf(file)
	if err != nil {
		return member{}, err
	}
	return inside.find(name)
}

// opened is the contents of a shard as it was at some time.
type opened struct {
	info     fs.FileInfo
	contents func() (contents, error)
}

// recent spares each read a pass over the shard's headers.
var (
	recent     = must.Get(lru.New[string, opened](128))
	recentLock sync.Mutex
)

func contentsOf(file string) (contents, error) {
	if photos, isThere := mounted.Load(file); isThere {
		return photos.(inMemory), nil
	}
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	recentLock.Lock()
	known, isKnown := recent.Get(file)
	if !isKnown || !isUnchanged(known.info, info) {
		known = opened{info, sync.OnceValues(func() (contents, error) { return readContents(file, info) })}
		recent.Add(file, known)
	}
	recentLock.Unlock()
	inside, err := known.contents()
	if err != nil {
		Refresh(file)
	}
	return inside, err
}

// Refresh forgets what is known of a shard, which may have changed and kept its size and time.
func Refresh(file string) { recent.Remove(file) }

func isUnchanged(before, now fs.FileInfo) bool {
	return before.Size() == now.Size() && before.ModTime().Equal(now.ModTime()) && os.SameFile(before, now)
}

func readContents(file string, info fs.FileInfo) (contents, error) {
	if IsParquet(file) {
		return &parquetTable{path: file, info: info}, nil
	}
	return readArchive(file, info)
}

// Photos hardly shrink when they are packed, so a shard past both of these limits was made to do harm.
const (
	mostGrowth   = 100
	harmlessSize = 1 << 30
)

func checkGrowth(packed int64, unpacked float64) error {
	if unpacked <= harmlessSize || unpacked <= mostGrowth*float64(packed) {
		return nil
	}
	const format = "it would unpack from %s to more than %d times that, which is the limit above 1 GiB: " +
		"if you trust it, unpack it and give the folder"
	return fmt.Errorf(format, humanize.IBytes(uint64(packed)), mostGrowth)
}

// fileAt opens its file for each read, so that none stays open.
type fileAt string

func (path fileAt) ReadAt(into []byte, offset int64) (int, error) {
	file, err := movable.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(into, offset)
}

// memberInfo implements [fs.FileInfo].
type memberInfo struct {
	member
	name string
}

func (m memberInfo) Name() string       { return path.Base(m.name) }
func (m memberInfo) Size() int64        { return m.size }
func (m memberInfo) ModTime() time.Time { return m.modified }
func (memberInfo) Mode() fs.FileMode    { return 0o444 }
func (memberInfo) IsDir() bool          { return false }
func (memberInfo) Sys() any             { return nil }

// openMember implements [fs.File].
type openMember struct {
	*bytes.Reader
	info fs.FileInfo
}

func (m openMember) Stat() (fs.FileInfo, error) { return m.info, nil }
func (openMember) Close() error                 { return nil }
