package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// addressSpaceLeft returns what RLIMIT_AS leaves. It counts every mapping,
// including the large ranges that Go reserves and never touches.
func addressSpaceLeft() (bytes int64, limited bool) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur > math.MaxInt64 {
		return 0, false
	}
	var pages int64
	if sizes, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(sizes), &pages) // unread, the limit itself is still a bound
	}
	return int64(limit.Cur) - pages*int64(os.Getpagesize()), true
}
