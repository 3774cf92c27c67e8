package cli

import (
	"fmt"
	"io"
	"net/http"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/loopback"
)

// pageFlags are those of every command that serves a page to the person who runs it.
type pageFlags struct {
	port   int
	noOpen bool
}

func (f *pageFlags) add(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.port, "port", 0, "the port of your page, on this machine only (default any free one)")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "only print the page's address")
}

func (f *pageFlags) listen(page http.Handler) (*loopback.Server, error) {
	server, err := loopback.Listen(f.port, page)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another --port", err)
	}
	return server, nil
}

// invite opens a page in the browser, if the command was typed in a terminal.
func (a *app) invite(page *loopback.Server, f pageFlags) {
	if !f.noOpen && isTerminal(a.stderr) {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		go func() { _ = browser.OpenURL(page.Invitation()) }() // the address is printed anyway
	}
}
