//go:build cuda

package encoder

import (
	"sync"

	"github.com/gomlx/compute"
	cuda "github.com/gomlx/compute-cuda"
)

// This back end links the program to libc, so the default build leaves it out.
func init() {
	newCUDA = sync.OnceValues(func() (compute.Backend, error) { return cuda.New("notf32") })
}
