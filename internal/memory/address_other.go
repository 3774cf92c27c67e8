//go:build !linux

package memory

// addressSpaceLeft reports no limit: only Linux enforces RLIMIT_AS.
func addressSpaceLeft() (bytes int64, limited bool) { return 0, false }
