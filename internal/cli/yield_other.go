//go:build !linux

package cli

// yieldToBrowser has nothing to do: macOS and Windows favour the window in front.
func yieldToBrowser() {}
