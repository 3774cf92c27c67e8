// Package cli is the facefold program: one file a command, each turning flags
// into a task of package tasks, which Python shares.
//
// A command is a function from [app] to a cobra command, listed in root.go. It
// speaks through [console], never directly.
package cli
