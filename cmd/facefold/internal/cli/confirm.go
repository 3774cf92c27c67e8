package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// sidecarFlags adds the flags of every command that writes sidecars.
func sidecarFlags(cmd *cobra.Command, yes, undo *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "write without asking")
	cmd.Flags().BoolVar(undo, "undo", false, "revert the latest run, but for sidecars that have changed since")
}

// confirmInTerminal lets tasks ask before they write, if a person is there to see the question and to answer it.
func (a *app) confirmInTerminal() {
	if isTerminal(os.Stdin) && isTerminal(a.stderr) {
		a.runner.Confirm = a.confirmFrom(os.Stdin)
	}
}

// confirmFrom takes any answer but yes for no.
func (c *console) confirmFrom(input io.Reader) func(ctx context.Context, preview string) bool {
	lines := bufio.NewReader(input)
	return func(ctx context.Context, preview string) bool {
		c.clearProgress()
		c.Say(preview)
		fmt.Fprint(c.stderr, "Write the sidecars? [y/N] ")
		answers := make(chan string, 1)
		go func() { // Ctrl-C does not end a read
			line, _ := lines.ReadString('\n')
			answers <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case answer := <-answers:
			return answer == "y" || answer == "yes"
		case <-ctx.Done():
			c.Say("")
			return false
		}
	}
}
