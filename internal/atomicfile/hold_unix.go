//go:build unix

package atomicfile

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// hold locks a draft, until it is closed and released. Where the file system has no locks, nobody can remove it either.
//
// On an SMB share a lock shuts out every other opening of the file, even this process's own.
// So the lock is on a duplicate of the descriptor, which counts as the same opening.
func hold(draft *os.File) (release func()) {
	duplicate, err := unix.FcntlInt(draft.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return func() {}
	}
	_ = unix.Flock(duplicate, unix.LOCK_EX)
	return func() { _ = unix.Close(duplicate) }
}

// ifAbandoned calls remove if nobody holds the draft.
func ifAbandoned(draft string, remove func()) {
	file, err := os.OpenFile(draft, os.O_WRONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		remove()
	}
}
