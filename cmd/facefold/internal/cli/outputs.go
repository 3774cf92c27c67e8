package cli

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/table"
)

// outputValue is the value of a flag that names a file to write.
type outputValue struct {
	path  *string
	sort  outputs.Sort
	check func(path string) error
}

func (o outputValue) String() string { return *o.path }
func (o outputValue) Type() string   { return "FILE" }

func (o outputValue) Set(path string) error {
	*o.path = path
	if o.check == nil {
		return nil
	}
	return o.check(path)
}

// outputFlag adds a flag that names a file to write; the one called "output"
// is also -o. A check, unless nil, judges the file's name.
func outputFlag(cmd *cobra.Command, path *string, name string, sort outputs.Sort, usage string, check func(path string) error) {
	shorthand := ""
	if name == "output" {
		shorthand = "o"
	}
	cmd.Flags().VarP(outputValue{path, sort, check}, name, shorthand, usage)
	if cmd.Flags().Lookup("force") == nil {
		cmd.Flags().Bool("force", false, "let an output replace any file but an input")
	}
}

// endsIn is a check for [outputFlag] that allows these extensions, in any letter case.
func endsIn(extensions ...string) func(path string) error {
	return func(path string) error {
		if !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
			return usageErrorf("the name must end in %s", strings.Join(extensions, " or "))
		}
		return nil
	}
}

// tableFlag adds -o, for [app.writeTable].
func (a *app) tableFlag(cmd *cobra.Command, path *string, sort outputs.Sort) {
	outputFlag(cmd, path, "output", sort, "write the table here, in the format of its extension, not to standard output", table.CheckResultPath)
	a.bomFlag(cmd)
}

func (a *app) bomFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.tables.BOM, "bom", false, "start a CSV table with a byte-order mark, so that Excel shows accents rightly")
}

func reportFlag(cmd *cobra.Command, path *string) {
	outputFlag(cmd, path, "report", outputs.Report, "write the result as one page that needs no other file", endsIn(".html", ".htm"))
}

// writeTable writes to the file at path, or to standard output if path is empty.
func (a *app) writeTable(path string, result table.Result) error {
	return a.writeParts(path, seq.Once(result, nil))
}

// writeParts is [app.writeTable] for a table that arrives in parts.
func (a *app) writeParts(path string, parts iter.Seq2[table.Result, error]) error {
	if a.guest != nil {
		parts = seq.Convert(parts, func(part table.Result) (table.Result, error) { a.guest.Add(part); return part, nil })
	}
	if path != "" {
		return a.tables.File(path, parts)
	} else if a.guest != nil {
		for _, err := range parts {
			if err != nil {
				return err
			}
		}
		return nil
	}
	return a.tables.CSV(a.stdout, seq.Convert(parts, func(part table.Result) (table.Result, error) {
		a.clearProgress()
		return part, nil
	}))
}

// checkOutputs refuses, before any work, an output that cannot be written or
// that would destroy an input, another output or what a person made. Every argument, and the value
// of every other flag, is taken for a possible input.
func (a *app) checkOutputs(cmd *cobra.Command, args []string) error {
	inputs := slices.Clone(args)
	var written []*pflag.Flag
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch value := flag.Value.(type) {
		case outputValue:
			written = append(written, flag)
		case pflag.SliceValue:
			inputs = append(inputs, value.GetSlice()...)
		default:
			inputs = append(inputs, value.String())
		}
	})
	named, _ := cmd.Flags().GetString("project") // empty where there is no such flag
	for _, folder := range library.ProjectFolders(args, library.Options{Project: named}) {
		inputs = append(inputs, project.Files(folder)...)
	}
	inputs = slices.DeleteFunc(inputs, func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
	for i, output := range written {
		path := output.Value.String()
		for _, input := range inputs {
			if atomicfile.SameFile(path, input) {
				return usageErrorf("--%s %s is also an input, and would be lost: choose another name", output.Name, path)
			}
			if atomicfile.LiesIn(path, input) && library.WouldRead(cmd.Context(), input, path) {
				return usageErrorf("--%s %s would be part of the input %s: write it outside that folder", output.Name, path, input)
			}
		}
		for _, other := range written[:i] {
			if atomicfile.SameFile(path, other.Value.String()) {
				return usageErrorf("--%s and --%s both name %s: choose two names", other.Name, output.Name, path)
			}
		}
		if err := atomicfile.CheckWritable(path); err != nil {
			return err
		}
		if force, _ := cmd.Flags().GetBool("force"); !force { // each command that has an output has the flag
			if err := output.Value.(outputValue).sort.CheckReplace(path, a.ratingsOf(cmd, args)); err != nil {
				return usageErrorf("--%s %w: choose another name, or pass --force", output.Name, err)
			}
		}
	}
	return nil
}

// ratingsOf returns those that a command is about to learn from.
func (a *app) ratingsOf(cmd *cobra.Command, inputs []string) (r facefold.LearnRequest) {
	flags := a.requests[cmd]
	if flags == nil {
		return r
	}
	r = flags.LearnRequest
	r.Reading.Var = flags.Features.Var
	if r.Ratings == nil {
		r.Ratings = seq.Map(library.ProjectFolders(inputs, flags.Options), project.Ratings.In)
	}
	return r
}

// markOutputs lets the next run know the results for what they are.
func markOutputs(cmd *cobra.Command, _ []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if output, ok := flag.Value.(outputValue); ok {
			output.sort.Written(*output.path)
		}
	})
}
