package memory

import (
	"errors"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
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
