package library

import (
	"fmt"

	"facefold/encoder"
	"facefold/table"
)

// Options says how inputs are read. The zero value gives the defaults.
type Options struct {
	// Photos says how photos become features.
	Photos encoder.Settings
	// Features says how feature files are read.
	Features table.FeatureOptions
	// Project, unless empty, is the folder of the project. Otherwise each folder of photos may hold its own.
	Project string
	// Ahead says what else to make of each photo that is decoded.
	Ahead Ahead
	// Report hears of progress and of trouble that does not stop the work.
	Report encoder.Options
	// Notify hears of what was decided or left out.
	Notify Notifier
}

// Notice tells what was decided or left out, with a list if there is one.
type Notice struct {
	Text    string
	Details []string
	// Intended is set if the list is what the job is for, and no sign of trouble.
	Intended bool
}

// Notifier takes notices. It may be nil.
type Notifier func(Notice)

// Say gives a notice without a list.
func (n Notifier) Say(format string, args ...any) {
	if n != nil {
		n(Notice{Text: fmt.Sprintf(format, args...)})
	}
}

// List gives a notice with a list, or none if the list is empty.
func (n Notifier) List(details []string, format string, args ...any) {
	if n != nil && len(details) > 0 {
		n(Notice{Text: fmt.Sprintf(format, args...), Details: details})
	}
}
