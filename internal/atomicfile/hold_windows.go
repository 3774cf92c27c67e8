package atomicfile

import (
	"os"
	"syscall"
	"time"
)

// Windows refuses to remove a file that is open, so a draft needs no lock.

func hold(string) (release func()) { return func() {} }

// removeUnlessHeld spares a young draft, since each is closed for a moment before it is renamed.
func removeUnlessHeld(path string) {
	const young = time.Hour
	if info, err := os.Stat(path); err == nil && time.Since(time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())) > young {
		_ = os.Remove(path)
	}
}
