//go:build unix

package catalogue

import (
	"encoding/binary"
	"hash/fnv"
	"time"

	"golang.org/x/sys/unix"
)

// settleTime exceeds the coarsest clock of any file system: a file that
// changed more recently could change again and keep its times.
const settleTime = 3 * time.Second

// StampOf returns a file's stamp. It rests on the inode's change time, which no program can set back.
func StampOf(path string) Stamp { return Folder{unix.AT_FDCWD, time.Now()}.stampOf(path) }

// Folder gives the stamps of its files more quickly than [StampOf], since the system walks its path only once.
type Folder struct {
	descriptor int
	opened     time.Time
}

// OpenFolder never fails: the files of a folder that cannot be opened have no stamps.
func OpenFolder(path string) Folder {
	descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		descriptor = -1
	}
	return Folder{descriptor, time.Now()}
}

// Close ends the use of the folder.
func (f Folder) Close() { _ = unix.Close(f.descriptor) } // nothing was written

// StampOf returns the stamp of a file, or one stamp for it and some others together.
func (f Folder) StampOf(name string, others ...string) Stamp {
	const oddFactor = 0x100000001b3
	stamp := f.stampOf(name)
	for _, other := range others {
		next := f.stampOf(other)
		if stamp == 0 || next == 0 {
			return 0
		}
		stamp = stamp*oddFactor + next
	}
	return stamp
}

func (f Folder) stampOf(name string) Stamp {
	var stat unix.Stat_t
	if unix.Fstatat(f.descriptor, name, &stat, 0) != nil {
		return 0
	}
	if stat.Ctim.Sec <= 0 || f.opened.Sub(time.Unix(stat.Ctim.Unix())) < settleTime {
		return 0
	}
	// FAT and some network file systems keep only a coarse modification time, and report it twice.
	if stat.Ctim == stat.Mtim && stat.Ctim.Nano()%int64(10*time.Millisecond) == 0 {
		return 0
	}
	fields := make([]byte, 0, 32)
	for _, field := range []int64{int64(stat.Ino), stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()} {
		fields = binary.LittleEndian.AppendUint64(fields, uint64(field))
	}
	sum := fnv.New64a()
	sum.Write(fields)
	return Stamp(sum.Sum64())
}
