// Package cli is the facefold program: one file a command, each turning flags
// into a call of package facefold and printing what that returns.
//
// A command is a function from [app] to a cobra command, listed in root.go. It
// declares the files that it writes with [outputFlag] or [tableFlag], and they
// are checked before it runs. It speaks through [console], never directly.
package cli
