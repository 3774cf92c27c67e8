//go:build !linux

package atomicfile

// IsOnSMB tells whether a folder is on an SMB share that Linux has mounted, where locks are mandatory.
func IsOnSMB(string) bool { return false }
