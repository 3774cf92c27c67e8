// Package tests holds the tests that run facefold as a real process: under
// faults, in a browser, and through the commands in the docs. They need Linux.
package tests
