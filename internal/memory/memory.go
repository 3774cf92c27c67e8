// Package memory refuses work that cannot fit, before it starts: running out
// of memory ends a Go program with no chance to explain.
package memory

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// ErrTooLarge is wrapped by every refusal.
var ErrTooLarge = errors.New("not enough memory")

// Check returns an error unless the process can take this many more bytes.
// The error starts with work, as in "reading 9,000,000 × 768 features".
// The count is a float so that a product of stated sizes cannot overflow.
func Check(work string, bytes float64) error {
	if bytes <= float64(Available()) {
		return nil
	}
	runtime.GC() // garbage may be all that is in the way
	available := Available()
	if bytes <= float64(available) {
		return nil
	}
	return fmt.Errorf("%w: %s needs about %s, and %s is available: use less data or a machine with more memory",
		ErrTooLarge, work, humanize.IBytes(uint64(min(bytes, math.MaxInt64))), humanize.IBytes(uint64(available)))
}

// Available returns how many more bytes the process can take, under the
// machine's memory, its control group's limit, GOMEMLIMIT and ulimit -v.
func Available() int64 {
	held, idle := heldAndIdle()
	room := min(hardLimit(), debug.SetMemoryLimit(-1)) - held
	if unmapped, limited := addressSpaceLeft(); limited {
		room = min(room, unmapped+idle)
	}
	return max(room, 0)
}

// CollectNearLimit makes the garbage collector work harder as the process
// grows, and as it nears what it may use. It changes the whole process, so it is for programs.
func CollectNearLimit() {
	held, _ := heldAndIdle()
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), held+Available()))
	if os.Getenv("GOGC") == "" {
		startPacing()
	}
}

var startPacing = sync.OnceFunc(pace)

// pace sets the garbage that may gather before the next collection, and runs again after it. Go lets the heap double.
// A large heap here is mostly matrices, which take no time to mark, so it is allowed only a small share more.
// The part with pointers, such as a table's rows, is what takes that time, so up to a limit that part may double.
func pace() {
	const leastAllowance, mostAllowance, leastPercent, mostPercent = 48 << 20, 192 << 20, 15, 100
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(sizes)
	live, withPointers := sizes[0].Value.Uint64(), sizes[1].Value.Uint64()
	allowance := min(max(withPointers, leastAllowance), mostAllowance)
	percent := 100 * allowance / max(live, 1)
	debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))
	// An object with a pointer shares its memory with no other, so the next collection frees it.
	runtime.AddCleanup(new(*byte), func(struct{}) { pace() }, struct{}{})
}

var hardLimit = sync.OnceValue(func() int64 {
	lowest := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil {
			lowest = min(lowest, limit)
		}
	}
	return int64(lowest)
})

// heldAndIdle splits the memory that Go has mapped into what is in use and what can be reused.
func heldAndIdle() (held, idle int64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	idle = int64(samples[1].Value.Uint64() + samples[2].Value.Uint64())
	return int64(samples[0].Value.Uint64()) - idle, idle
}
