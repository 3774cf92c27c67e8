package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// ErrInUse is wrapped by the error for a file that another program holds open, which on Windows keeps it from being replaced.
var ErrInUse = errors.New("another program, such as Excel, has it open: close it there")

// patiently repeats an attempt for a moment, since a reader or a virus scanner soon lets go.
func patiently(path string, attempt func() error) error {
	const patience, longestPause = 2 * time.Second, 10 * time.Millisecond
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := attempt()
		if !mayBeInUse(err) {
			return err
		} else if time.Now().Before(deadline) {
			time.Sleep(pause)
		} else if InUse(path) {
			return ErrInUse
		} else {
			return attempt()
		}
	}
}

func rename(from, to string) error {
	return patiently(to, func() error { return os.Rename(from, to) })
}

// Open is [os.Open] for a file that another may be replacing, which Windows then refuses to open.
func Open(path string) (file *os.File, err error) {
	err = patiently(path, func() error {
		file, err = os.Open(path)
		return err
	})
	if errors.Is(err, ErrInUse) {
		err = &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return file, err
}

// IsFile tells an ordinary file from a folder, a device or a pipe. Windows calls a file in OneDrive irregular.
func IsFile(info fs.FileInfo) bool { return info.Mode().Type()&^fs.ModeIrregular == 0 }
