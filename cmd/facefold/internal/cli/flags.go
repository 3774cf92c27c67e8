package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"facefold"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

// choiceFlag adds a flag that takes one of a few words. Its default is what target holds.
func choiceFlag[T ~string](cmd *cobra.Command, target *T, name, usage string, choices ...T) {
	value := choice[T]{target, seq.Map(choices, func(word T) string { return string(word) })}
	cmd.Flags().Var(value, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(value.words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

type choice[T ~string] struct {
	target *T
	words  []string
}

func (c choice[T]) String() string { return string(*c.target) }
func (c choice[T]) Type() string   { return strings.Join(c.words, "|") }

func (c choice[T]) Set(text string) error {
	word := strings.ToLower(text)
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.target = T(word)
	return nil
}

func commas[T ~string](list []T) string {
	return strings.Join(seq.Map(list, func(word T) string { return string(word) }), ", ")
}

// labelsFlag adds a flag such as --by, which gives each item a label.
func labelsFlag(cmd *cobra.Command, labels *facefold.Labels, name, usage string) {
	const sources = ": `folder|shard|FILE|PHOTOS`; a file has an id and a label in each row, and photos have face regions"
	cmd.Flags().StringVar(&labels.From, name, "", usage+sources)
	cmd.Flags().StringVar(&labels.Column, name+"-column", "", "the `NAME` of the labels' column, if --"+name+" FILE has several")
	refuseRepeats(cmd, name)
}

// fileValue is the value of a flag that names a table to read.
type fileValue struct{ target *table.Source }

func (f fileValue) Type() string { return "FILE" }

func (f fileValue) String() string {
	if *f.target == nil {
		return ""
	}
	return (*f.target).Content().Name
}

func (f fileValue) Set(path string) error {
	*f.target = nil
	if path != "" {
		*f.target = table.File(path)
	}
	return nil
}

// optionalNumber is the value of a flag that stays nil unless it is given.
type optionalNumber struct{ target **float64 }

func (o optionalNumber) Type() string   { return "NUMBER" }
func (o optionalNumber) String() string { return "" }

func (o optionalNumber) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	*o.target = &value
	return errors.Unwrap(err)
}

// numbers reads a list with commas, or returns nil.
func numbers(text string) (values []float64) {
	for word := range strings.SplitSeq(text, ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// perChannel is the value of a flag that takes one number, or one for each channel.
type perChannel [3]float64

func (p *perChannel) String() string { return "" }
func (p *perChannel) Type() string   { return "N[,N,N]" }

func (p *perChannel) Set(text string) error {
	values := numbers(text)
	if len(values) != 1 && len(values) != 3 {
		return errors.New("give one number, or three with commas between them")
	}
	*p = perChannel(slices.Repeat(values, 3))
	return nil
}

// scaleValue is the value of --scale.
type scaleValue struct{ target **score.Range }

func (s scaleValue) Type() string   { return "MIN,MAX" }
func (s scaleValue) String() string { return "" }

func (s scaleValue) Set(text string) error {
	ends := numbers(text)
	if len(ends) != 2 || !(ends[0] < ends[1]) || math.IsInf(ends[1]-ends[0], 0) {
		return errors.New("give the lowest rating and then the highest, as in 1,5")
	}
	*s.target = &score.Range{Min: ends[0], Max: ends[1]}
	return nil
}

// wordsAnnotation marks a flag that is followed by several words: it holds
// their number, or anyNumber. pflag itself knows only flags with one value.
const (
	wordsAnnotation = "facefold_words"
	anyNumber       = 0
)

// wordsFlag adds a flag followed by count words, or by [anyNumber] of them up
// to the next flag. It may be repeated, and target gets all the words in order.
func wordsFlag(cmd *cobra.Command, target *[]string, name, usage string, count int) {
	cmd.Flags().StringArrayVar(target, name, nil, usage)
	_ = cmd.Flags().SetAnnotation(name, wordsAnnotation, []string{strconv.Itoa(count)}) // the flag exists
}

// spreadValues rewrites "--flag a b" as "--flag=a --flag=b" for each
// [wordsFlag] of the command that args name, and returns that command too.
func spreadValues(root *cobra.Command, args []string) (*cobra.Command, []string, error) {
	cmd, _, _ := root.Find(args) // Execute reports an unknown command
	spread := []string{}
	for len(args) > 0 && args[0] != "--" {
		arg := args[0]
		args = args[1:]
		name, first, attached := strings.Cut(arg, "=")
		count, several := wordCount(cmd.Flags().Lookup(strings.TrimPrefix(name, "--")))
		if !several || !strings.HasPrefix(name, "--") {
			spread = append(spread, arg)
			continue
		}
		var words []string
		if attached {
			words = append(words, first)
		}
		for len(args) > 0 && !strings.HasPrefix(args[0], "-") && (count == anyNumber || len(words) < count) {
			words, args = append(words, args[0]), args[1:]
		}
		if len(words) < max(count, 1) {
			placeholder, _ := pflag.UnquoteUsage(cmd.Flags().Lookup(name[2:]))
			return cmd, nil, fmt.Errorf("%s must be followed by %s", name, placeholder)
		}
		for _, word := range words {
			spread = append(spread, name+"="+word)
		}
	}
	return cmd, append(spread, args...), nil
}

func wordCount(flag *pflag.Flag) (count int, several bool) {
	if flag == nil || flag.Annotations[wordsAnnotation] == nil {
		return 0, false
	}
	count, err := strconv.Atoi(flag.Annotations[wordsAnnotation][0])
	return count, err == nil
}

// describeFlag adds --describe. Target gets the high and the low end of each description in turn.
func describeFlag(cmd *cobra.Command, target *[]string) {
	wordsFlag(cmd, target, "describe", "start from words for the two ends of the scale, `\"HIGH\" \"LOW\"`; may be repeated", 2)
}

// refuseZero refuses a 0 for any of the flags, since a task would take it for the default.
func refuseZero(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return tasks.Misusef("--%s must be above 0", name)
		}
	}
	return nil
}

// needArgs accepts the arguments that the command's usage line names in
// capitals: "predict MODEL INPUT..." takes two or more.
func needArgs(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	if end := slices.IndexFunc(names, func(word string) bool { return word[0] == '-' || word[0] == '[' }); end >= 0 {
		names = names[:end]
	}
	switch {
	case len(args) < len(names):
		return fmt.Errorf("%s is missing: facefold %s", strings.TrimSuffix(names[len(args)], "..."), cmd.Use)
	case len(args) > len(names) && (len(names) == 0 || !strings.HasSuffix(names[len(names)-1], "...")):
		return fmt.Errorf("%q is one argument too many: facefold %s", args[len(names)], cmd.Use)
	}
	return nil
}

// refuseRepeats makes it wrong usage to give one of the flags twice. It is for flags that look as if they added up,
// where heeding only the last would answer another question than was asked.
func refuseRepeats(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flag(name)
		flag.Value = singleValue{flag.Value, flag}
	}
}

type singleValue struct {
	pflag.Value
	flag *pflag.Flag
}

func (s singleValue) Set(text string) error {
	if s.flag.Changed && text != s.String() {
		return fmt.Errorf("it takes only one value, and has %q already", s.String())
	}
	return s.Value.Set(text)
}
