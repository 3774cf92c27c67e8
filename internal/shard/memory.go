package shard

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"facefold/internal/filenames"
)

// inMemory is a shard of photos that a program has handed over. Its names are ROW/NAME.
type inMemory [][]byte

var (
	mounted    sync.Map // of inMemory, by path
	mountCount atomic.Int64
)

const mountSuffix = " in memory"

// Mount gives photos in memory a path each, which leads to them until release is called.
// The names are what copies of them would be called.
func Mount(photos [][]byte, names []string) (paths []string, release func()) {
	root := fmt.Sprintf("%cphotos %d%s", filepath.Separator, mountCount.Add(1), mountSuffix)
	if onDrive, err := filepath.Abs(root); err == nil {
		root = onDrive
	}
	mounted.Store(root, inMemory(photos))
	for row, name := range names {
		paths = append(paths, rowPath(root, row, name))
	}
	return paths, func() { mounted.Delete(root) }
}

func isMounted(path string) bool {
	if !strings.HasSuffix(path, mountSuffix) {
		return false
	}
	_, isThere := mounted.Load(path)
	return isThere
}

// InMemory tells whether a path came from [Mount].
func InMemory(path string) bool {
	file, _ := Split(path)
	return isMounted(file)
}

func (photos inMemory) find(name string) (member, error) {
	row, isRow := rowIn(name)
	if !isRow || row >= len(photos) {
		return member{}, fs.ErrNotExist
	}
	data := photos[row]
	return member{size: int64(len(data)), read: func() ([]byte, error) { return bytes.Clone(data), nil }}, nil
}

// rowPath ends with the photo's name, as any other path does. Only the row says which photo it is.
func rowPath(folder string, row int, name string) string {
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	return filepath.Join(folder, strconv.Itoa(row), filenames.Safe(base))
}

// rowIn reads ROW/NAME.
func rowIn(name string) (row int, isRow bool) {
	digits, _, hasName := strings.Cut(name, "/")
	row, err := strconv.Atoi(digits)
	return row, hasName && err == nil && row >= 0
}
