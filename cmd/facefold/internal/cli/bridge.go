package cli

import (
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/bridge"
	"facefold/cmd/facefold/internal/tasks"
)

func (a *app) bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "bridge [DESCRIPTOR]",
		Short:   "Serve the Python package over standard input and output",
		Example: "  facefold bridge",
		Hidden:  true,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var shared []byte
			if len(args) == 1 {
				descriptor, err := strconv.Atoi(args[0])
				if err != nil {
					return tasks.AsMisuse(err)
				}
				if shared, err = bridge.MapShared(descriptor); err != nil {
					return err
				}
			}
			return bridge.Serve(cmd.Context(), os.Stdin, a.stdout, shared)
		},
	}
}
