//go:build !unix

package cache

// Stamp returns nil: here a file can change and keep all of its times.
func Stamp(string) []byte { return nil }
