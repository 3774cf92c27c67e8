//go:build !linux

package web

// YieldToBrowser has nothing to do: macOS and Windows favour the window in front.
func YieldToBrowser() {}
