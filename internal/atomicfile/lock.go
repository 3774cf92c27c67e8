package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// On an SMB share a lock is mandatory: the file cannot be read or written through any other descriptor.
// So these locks are on empty files that serve nothing else.

// Lock makes those who read, change and write path take turns. It locks a hidden file beside it.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	const longestPause = 10 * time.Millisecond
	folder, name := filepath.Split(followLink(path))
	for pause := time.Millisecond; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		unlock, err := TryLock(filepath.Join(folder, "."+name+".lock"))
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, errTaken) {
			return nil, fmt.Errorf("locking %s: %w", path, err)
		}
		time.Sleep(pause)
	}
	return nil, fmt.Errorf("locking %s: %w", path, ctx.Err())
}

var errTaken = errors.New("another process holds the lock")

// TryLock locks a file that is there only to be locked, and makes it if need be. It does not wait.
func TryLock(lockFile string) (unlock func(), err error) {
	// NFS locks only a file that is open for writing. Elsewhere another user's file can be locked by reading it.
	unlock, err = tryLockAs(lockFile, os.O_RDWR)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return tryLockAs(lockFile, os.O_RDONLY)
	}
	return unlock, err
}

// take is a variable so that a test can answer as a network disk does.
var take = (*flock.Flock).TryLock

func tryLockAs(lockFile string, access int) (unlock func(), err error) {
	lock := flock.New(lockFile, flock.SetFlag(os.O_CREATE|access), flock.SetPermissions(0o666))
	isOurs, err := take(lock)
	if isOurs {
		return func() { _ = lock.Close() }, nil
	}
	// Linux's SMB client says EACCES of a lock that is taken, where others say EWOULDBLOCK.
	_, couldNotOpen := errors.AsType[*fs.PathError](err)
	if err == nil || errors.Is(err, syscall.EACCES) && !couldNotOpen {
		return nil, errTaken
	}
	return nil, err
}
