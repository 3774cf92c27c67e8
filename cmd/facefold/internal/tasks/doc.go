// Package tasks is all that the command line and Python do around a job: it checks a request, guards
// the outputs, opens the library, saves the files, and sums up the result in a few lines.
//
// Each command is a struct, which an adapter fills, and a method of [Runner]. A zero field is one
// that the user did not give. Messages name flags, and each of Python's keywords is its flag's name.
package tasks
