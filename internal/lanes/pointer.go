package lanes

import "unsafe"

// At returns the address of the element i places after p, which must exist.
func At[T any](p *T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), i*int(unsafe.Sizeof(*p))))
}
