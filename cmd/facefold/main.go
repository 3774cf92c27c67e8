// Facefold scores a collection of photos from a few ratings.
// Run "facefold --help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"facefold/internal/cli"
	"facefold/internal/memory"
)

func main() {
	memory.CollectNearLimit()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
