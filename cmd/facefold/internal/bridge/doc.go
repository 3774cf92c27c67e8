// Package bridge serves the library to the Python package, which starts the
// program and talks to it over two pipes. Both ends come from one release, so
// the protocol has no version.
//
// A message is a line of JSON, then the bytes of each array that the line
// lists, in the machine's byte order, but for those that lie in memory shared
// with Python. Python sends a request, and reads messages of progress until one
// is a result or an error. To cancel, it ends the process: whatever that had
// kept is sent or computed again when needed.
//
// Python's functions send the structs of package tasks, in which {"array": NAME}
// may stand for a string, a list or a matrix. Its estimators send views and ratings.
package bridge
