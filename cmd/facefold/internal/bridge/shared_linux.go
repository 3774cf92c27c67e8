package bridge

import "golang.org/x/sys/unix"

// MapShared maps the memory that Python passed as an open file, until the process ends.
func MapShared(descriptor int) ([]byte, error) {
	var file unix.Stat_t
	if err := unix.Fstat(descriptor, &file); err != nil {
		return nil, err
	}
	return unix.Mmap(descriptor, 0, int(file.Size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}
