package ratings

import (
	"errors"
	"os"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/sheet"
)

// Other programs take no lock. Many empty a file and then fill it, and on Windows they hold it open.

var errBusy = errors.New("another program is saving it")

// stamp tells one version of a file from the next. The size of one that is absent is -1.
type stamp struct {
	size     int64
	modified time.Time
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{size: -1}
	}
	return stamp{info.Size(), info.ModTime()}
}

// longestSave is how long a file may stay empty or cut short before that is taken for its content.
const longestSave = 30 * time.Second

// isBeingSaved tells whether the file has just been shortened by a program that has not finished.
func (e *Editor) isBeingSaved(now stamp) bool {
	hasShrunk := 0 <= now.size && now.size < e.seen.size
	if !hasShrunk || time.Since(now.modified) >= longestSave {
		return false
	}
	return now.size == 0 || endsMidLine(e.path, now.size) || atomicfile.HasWriter(e.path)
}

func endsMidLine(path string, size int64) bool {
	if sheet.FormatOf(path) == sheet.Excel { // half a workbook cannot be read at all
		return false
	}
	file, err := atomicfile.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] != '\n' && last[0] != '\r' && last[0] != 0 // UTF-16 may end in a zero
}

func (e *Editor) isBusy() bool { return e.checkUnchanged() != nil || atomicfile.InUse(e.path) }

func (e *Editor) checkUnchanged() error {
	if stampOf(e.path) != e.seen {
		return errBusy
	}
	return nil
}

// awaitQuiet lets a program that has only just shortened the file finish, since it may have stopped at a line's end.
func (e *Editor) awaitQuiet() {
	const quiet, mostWaits = 200 * time.Millisecond, 10
	for range mostWaits {
		now := stampOf(e.path)
		if now.size >= e.writtenSize || time.Since(now.modified).Abs() > quiet || e.journal.hasChanged() {
			return
		}
		time.Sleep(quiet - time.Since(now.modified))
	}
}
