//go:build !windows

package atomicfile

// InUse tells whether another program keeps a file from being replaced just now. Only Windows lets one.
func InUse(string) bool { return false }

func probe(string) error { return nil }

func mayBeInUse(error) bool { return false }
