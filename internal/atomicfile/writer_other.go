//go:build !linux

package atomicfile

// HasWriter tells whether some process is known to have the file open for writing.
func HasWriter(path string) bool { return InUse(path) }
