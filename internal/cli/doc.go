// Package cli is the facefold program: one file a command, each turning flags
// into calls of the library, and a few files that the commands share.
//
// A command is a function from [app] to a cobra command, listed in root.go. It
// declares the files that it writes with [outputFlag] or [tableFlag], and they
// are checked before it runs. It speaks through [console], never directly.
package cli
