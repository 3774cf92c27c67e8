// Package must is for calls that only a bug can make fail, such as building a
// GoMLX graph from shapes that are known to fit, and for the benchmarks. It is never for users' data.
package must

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
