package memory

import (
	"errors"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"
)

const mebibyte = 1 << 20

func TestCheckRefusesWhatNoMachineHolds(t *testing.T) {
	err := Check("reading the table", 1e30)
	if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "reading the table needs about") {
		t.Fatalf("got %v", err)
	}
}

func TestCheckCountsLiveMemoryButNotGarbage(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 * mebibyte))
	live := make([]byte, 150*mebibyte)
	if Check("work", 150*mebibyte) == nil {
		t.Error("300 MiB fitted under a limit of 256")
	}
	runtime.KeepAlive(live)
	if err := Check("work", 150*mebibyte); err != nil {
		t.Errorf("after the first 150 MiB became garbage: %v", err)
	}
}

func TestALargeHeapMayGrowByLessThanASmallOne(t *testing.T) {
	startPacing()
	waitForPercent := func(least, most uint64) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 200 {
			runtime.GC()
			time.Sleep(5 * time.Millisecond)
			metrics.Read(percent)
			if got := percent[0].Value.Uint64(); got >= least && got <= most {
				return
			}
		}
		t.Errorf("the heap may grow by %d%%, want %d to %d", percent[0].Value.Uint64(), least, most)
	}
	live := make([]byte, 192*mebibyte)
	waitForPercent(20, 25)
	runtime.KeepAlive(live)
	waitForPercent(100, 100)
}
