package study

import (
	"errors"
	"runtime"
	"syscall"
)

// isDiskFull tells whether a write failed for want of room: on the disk, in a quota, or under a limit on a file's size.
func isDiskFull(err error) bool {
	const windowsHandleDiskFull, windowsDiskFull = 39, 112
	code, _ := errors.AsType[syscall.Errno](err)
	if runtime.GOOS == "windows" {
		return code == windowsHandleDiskFull || code == windowsDiskFull
	}
	return code == syscall.ENOSPC || code == syscall.EDQUOT || code == syscall.EFBIG
}
