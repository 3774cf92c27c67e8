package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"facefold/internal/seq"
	"facefold/score"
)

// flagGroup is a heading in the help of a command with many flags.
type flagGroup struct {
	heading string
	names   []string
}

// flagGroups has those that are seldom needed. A flag in none of them is an everyday one, and comes first.
func flagGroups() []flagGroup {
	parameters := seq.Map(new(score.Parameters).List(), func(p score.Parameter) string { return p.Name })
	return []flagGroup{
		{"If the ratings file is not read as you mean it", strings.Fields(
			"classes id-column name rater-column trait-column as")},
		{"Photos and feature files", strings.Fields(
			"encoder crop precision device project ids var transpose")},
		{"Your own ONNX encoder", strings.Fields(
			"onnx-size onnx-channels onnx-mean onnx-std onnx-output")},
		{"The method, which needs no setting", append(strings.Fields(
			"method normalize neighbors view-weights extremes without large"), parameters...)},
		{"Writing files", strings.Fields("force bom")},
	}
}

// groupFlags makes the help list a command's flags under headings.
func groupFlags(root *cobra.Command) {
	cobra.AddTemplateFunc("grouped", groupedUsages)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ".LocalFlags.FlagUsages", "grouped .LocalFlags", 1))
}

func groupedUsages(flags *pflag.FlagSet) string {
	usagesOf := func(isListed func(name string) bool) string {
		listed := pflag.NewFlagSet("", pflag.ContinueOnError)
		listed.SortFlags = false
		flags.VisitAll(func(flag *pflag.Flag) {
			if isListed(flag.Name) {
				listed.AddFlag(flag)
			}
		})
		// A switch can take a value, but nobody needs to give it one.
		const value = "[=true|false]"
		return strings.ReplaceAll(listed.FlagUsages(), value, strings.Repeat(" ", len(value)))
	}
	groups := flagGroups()
	text := usagesOf(func(name string) bool {
		return !slices.ContainsFunc(groups, func(g flagGroup) bool { return slices.Contains(g.names, name) })
	})
	for _, group := range groups {
		if usages := usagesOf(func(name string) bool { return slices.Contains(group.names, name) }); usages != "" {
			text += "\n" + group.heading + ":\n" + usages
		}
	}
	return text
}
