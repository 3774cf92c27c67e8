//go:build !unix

package catalogue

// StampOf returns no stamp: here a file can change and keep all of its times.
func StampOf(string) Stamp { return 0 }
