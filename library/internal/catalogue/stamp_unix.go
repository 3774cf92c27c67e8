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
func StampOf(path string) Stamp {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil || stat.Ctim.Sec <= 0 || time.Since(time.Unix(stat.Ctim.Unix())) < settleTime {
		return 0
	}
	// FAT and some network file systems keep only a coarse modification time, and report it twice.
	if stat.Ctim == stat.Mtim && stat.Ctim.Nano()%int64(10*time.Millisecond) == 0 {
		return 0
	}
	var fields []byte
	for _, field := range []int64{int64(stat.Ino), stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()} {
		fields = binary.LittleEndian.AppendUint64(fields, uint64(field))
	}
	sum := fnv.New64a()
	sum.Write(fields)
	return Stamp(sum.Sum64())
}
