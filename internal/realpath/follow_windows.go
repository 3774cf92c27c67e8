package realpath

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Windows works out ".." from the text of a path.
const parentIsPhysical = false

// followLinks asks the system, since [filepath.EvalSymlinks] takes a junction on the way for a file.
func followLinks(folder string) (string, error) {
	dir, err := os.Open(folder)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	name := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(dir.Fd()), &name[0], uint32(len(name)), 0); err != nil {
		return filepath.Clean(folder), nil // a RAM disk, for one, has no such name
	}
	return windows.UTF16ToString(name), nil
}
