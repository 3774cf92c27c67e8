package cli

import (
	"os"

	"github.com/spf13/cobra"

	"facefold/internal/bridge"
)

func (a *app) bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "bridge",
		Short:   "Serve the Python package over standard input and output",
		Example: "  facefold bridge",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return bridge.Serve(cmd.Context(), os.Stdin, a.stdout) },
	}
}
