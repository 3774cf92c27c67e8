package atomicfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// HasWriter tells whether some process is known to have the file open for writing.
func HasWriter(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() // which ends the lease
	// Linux refuses a read lease on such a file.
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
