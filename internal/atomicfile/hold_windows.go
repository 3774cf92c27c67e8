package atomicfile

import (
	"os"
	"syscall"
	"time"
)

// Windows refuses to remove a file that is open, so a draft needs no lock.

func hold(*os.File) (release func()) { return func() {} }

// ifAbandoned calls remove if nobody has the draft open.
// It spares a young draft, since each is closed for a moment before it is renamed.
func ifAbandoned(draft string, remove func()) {
	const young = time.Hour
	info, err := os.Stat(draft)
	if err != nil {
		return
	}
	created := time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
	if time.Since(created) > young && !InUse(draft) {
		remove()
	}
}
