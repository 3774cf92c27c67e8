//go:build unix

package cache

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// settleTime exceeds the coarsest clock of any file system: a file that
// changed more recently could change again and keep its times.
const settleTime = 3 * time.Second

// Stamp returns bytes that differ whenever the file's content does, without
// reading it, or nil if that cannot be promised. It rests on the inode's
// change time, which no program can set back.
func Stamp(path string) []byte {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil || stat.Ctim.Sec <= 0 || time.Since(time.Unix(stat.Ctim.Unix())) < settleTime {
		return nil
	}
	// FAT and some network file systems keep only a coarse modification time, and report it twice.
	if stat.Ctim == stat.Mtim && stat.Ctim.Nano()%int64(10*time.Millisecond) == 0 {
		return nil
	}
	// Some file systems reuse inode numbers from mount to mount, so the path is part of it.
	return fmt.Append(nil, path, stat.Dev, stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
}
