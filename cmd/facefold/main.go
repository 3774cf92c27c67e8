// Facefold scores a collection of photos from a few ratings.
// Run "facefold --help" for its commands.
package main

import "facefold/cmd/facefold/internal/cli"

func main() { cli.Main() }
