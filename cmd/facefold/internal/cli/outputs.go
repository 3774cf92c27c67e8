package cli

import (
	"github.com/spf13/cobra"

	"facefold/cmd/facefold/internal/tasks"
)

// pathValue is the value of a flag that names a file to write.
type pathValue string

func (p *pathValue) String() string { return string(*p) }
func (p *pathValue) Type() string   { return "FILE" }

func (p *pathValue) Set(path string) error {
	*p = pathValue(path)
	return nil
}

// outputFlag adds a flag that names a file to write; the one called "output" is also -o.
func outputFlag(cmd *cobra.Command, path *string, name, usage string) {
	shorthand := ""
	if name == "output" {
		shorthand = "o"
	}
	cmd.Flags().VarP((*pathValue)(path), name, shorthand, usage)
}

// tableFlags adds -o, and the flags that go with it.
func tableFlags(cmd *cobra.Command, t *tasks.Common) {
	outputFlag(cmd, &t.Output, "output", "write the table here, in the format of its extension, not to standard output")
	forceFlag(cmd, t)
	bomFlag(cmd, t)
}

func forceFlag(cmd *cobra.Command, t *tasks.Common) {
	cmd.Flags().BoolVar(&t.Force, "force", false, "let an output replace any file but an input")
}

func bomFlag(cmd *cobra.Command, t *tasks.Common) {
	const usage = "start a CSV table with a byte-order mark, so that Excel shows accents rightly"
	cmd.Flags().BoolVar(&t.BOM, "bom", false, usage)
}

func reportFlag(cmd *cobra.Command, path *string) {
	outputFlag(cmd, path, "report", "write the result as one page that needs no other file")
}
