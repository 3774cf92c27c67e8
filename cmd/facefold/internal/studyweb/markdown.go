package studyweb

import (
	"bytes"
	"html/template"
	"math"
	"strings"

	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"
)

// markdown shows raw HTML as text, and leaves out links that would run a script.
func markdown(text string) template.HTML {
	var page bytes.Buffer
	source := []byte(dedent(text))
	_ = html.New().Render(&page, source, parserWithoutHTML().Parse(source)) // a buffer takes every write
	return template.HTML(page.String())
}

// parserWithoutHTML is CommonMark's, less the two parts that find HTML.
// The renderer drops what those find, with all the words inside, so a consent that was pasted as HTML would be blank.
func parserWithoutHTML() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(),
			parser.NewListParser(), parser.NewListItemParser(), parser.NewCodeBlockParser(),
			parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(),
			parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(
			parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser(),
		)...),
		parser.WithParagraphTransformers(inOrder[parser.ParagraphTransformer](
			parser.LinkReferenceParagraphTransformer,
		)...),
	)
}

func inOrder[Part any](parts ...Part) (ordered []util.PrioritizedValue[Part]) {
	for at, part := range parts {
		ordered = append(ordered, util.Prioritized(part, at))
	}
	return ordered
}

// dedent removes the indentation that all lines share, since Markdown would take an indented text for code.
func dedent(text string) string {
	lines, shared := strings.Split(text, "\n"), math.MaxInt
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			shared = min(shared, len(line)-len(rest))
		}
	}
	for at, line := range lines {
		lines[at] = line[min(shared, len(line)):]
	}
	return strings.Join(lines, "\n")
}
