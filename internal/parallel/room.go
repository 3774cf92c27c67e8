package parallel

import (
	"runtime"
	"sync/atomic"
)

// spared counts the threads that loops leave to other work.
var spared atomic.Int64

func workers() int { return max(runtime.GOMAXPROCS(0)-int(spared.Load()), 1) }

// MakeRoom is for a process that must answer requests while it computes. Until restore is called, loops leave a core
// free, and there are threads to spare. Go lets a busy goroutine run for 10 ms, and without a free thread a request
// would wait that long after each of its system calls.
func MakeRoom() (restore func()) {
	const extraThreads = 2
	cores := runtime.GOMAXPROCS(0)
	spared.Store(extraThreads + 1)
	runtime.GOMAXPROCS(cores + extraThreads)
	return func() {
		runtime.GOMAXPROCS(cores)
		spared.Store(0)
	}
}
