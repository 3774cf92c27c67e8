package atomicfile

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"time"
)

// A seal is a checksum in the digits of a file's time that lie below a millisecond. Any edit breaks it, and so may a copy.

// Seal marks a file as being of some sort, and unchanged. A file system with coarse times goes without.
func Seal(path, sort string) {
	if info, err := os.Stat(path); err == nil && IsFile(info) {
		_ = os.Chtimes(path, time.Time{}, sealed(info, sort))
	}
}

// IsSealed tells whether a file is as [Seal] left it. For one that is not, it errs once in ten thousand.
func IsSealed(info fs.FileInfo, sort string) bool { return info.ModTime().Equal(sealed(info, sort)) }

func sealed(info fs.FileInfo, sort string) time.Time {
	const tick = 100 * time.Nanosecond // of Windows
	whole := info.ModTime().Truncate(time.Millisecond)
	sum := crc32.ChecksumIEEE(fmt.Append(nil, sort, info.Size(), whole.UnixMilli()))
	return whole.Add(tick * time.Duration(1+sum%uint32(time.Millisecond/tick-1)))
}
