//go:build unix

package atomicfile

import (
	"os"
	"syscall"
)

// hold locks a draft. Where the file system has no locks, nobody can remove it either.
func hold(path string) (release func()) {
	release, _ = lock(path, syscall.LOCK_EX)
	return release
}

func removeUnlessHeld(path string) {
	release, locked := lock(path, syscall.LOCK_EX|syscall.LOCK_NB)
	defer release()
	if locked {
		_ = os.Remove(path)
	}
}

func lock(path string, how int) (release func(), locked bool) {
	file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return func() {}, false
	}
	return func() { _ = file.Close() }, syscall.Flock(int(file.Fd()), how) == nil
}
