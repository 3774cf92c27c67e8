// Package must is for calls that only a bug can make fail, such as building a
// GoMLX graph from shapes that are known to fit, and for the benchmarks. On users' data it needs [Recover].
package must

import (
	"errors"
	"fmt"
	"strings"
)

// Succeed panics on an error.
func Succeed(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns the value of a call, and panics on its error.
func Get[V any](value V, err error) V {
	Succeed(err)
	return value
}

// Recover turns a panic into an error, and applies [FirstLine]. It must be deferred.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		if *err, _ = cause.(error); *err == nil {
			*err = fmt.Errorf("%v", cause)
		}
	}
	if *err != nil {
		*err = FirstLine(*err)
	}
}

// FirstLine leaves out the stack traces and reports that libraries append to an error.
func FirstLine(err error) error {
	if line, _, cut := strings.Cut(err.Error(), "\n"); cut {
		return errors.New(line)
	}
	return err
}
