package encoder

import (
	"runtime"
	"time"
)

// LargeTime bounds, roughly, how long this machine's cores take to embed so many photos with [SigLIP2Large].
func LargeTime(photos int) (least, most time.Duration) {
	const withVNNI, withAVX2 = 260 * time.Millisecond, time.Second // for a photo on one core
	return onAllCores(photos, withVNNI), onAllCores(photos, withAVX2)
}

// RecogniserTime bounds, roughly, how long [SFace] takes beside an encoder whose features are cached.
func RecogniserTime(photos int) (least, most time.Duration) {
	const small, fromCamera = 20 * time.Millisecond, 250 * time.Millisecond // for a photo on one core
	return onAllCores(photos, small), onAllCores(photos, fromCamera)
}

func onAllCores(photos int, each time.Duration) time.Duration {
	return time.Duration(photos/runtime.GOMAXPROCS(0)+1) * each
}
