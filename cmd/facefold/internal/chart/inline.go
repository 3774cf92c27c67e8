package chart

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"regexp"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Dot is a point that shows its label under the pointer. Colour is CSS, or empty for the page's own.
type Dot struct {
	X, Y          float64
	Label, Colour string
}

var styles, declarations = regexp.MustCompile(`style="[^"]*"`), regexp.MustCompile(`(?:style=")?([\w-]+):([^;"]*)[;"]`)

// Inline returns the plot and the dots as an element of a page, whose style sheet can recolour it.
func Inline(p *plot.Plot, width, height vg.Length, radius float64, dots []Dot) template.HTML {
	for _, dot := range dots {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = min(p.X.Min, dot.X), max(p.X.Max, dot.X), min(p.Y.Min, dot.Y), max(p.Y.Max, dot.Y)
	}
	p.BackgroundColor = nil
	canvas := vgsvg.New(width, height)
	area := draw.Crop(draw.New(canvas), 0, -8, 0, -8)
	p.Draw(area)
	var file, svg strings.Builder
	_, _ = canvas.WriteTo(&file) // a builder takes everything
	// A page's content security policy forbids style attributes.
	body := styles.ReplaceAllStringFunc(file.String(), func(style string) string { return declarations.ReplaceAllString(style, `$1="$2" `) })
	fmt.Fprintf(&svg, `<svg class="chart" viewBox="0 0 %v %v" role="img" aria-label="%s against %s">%s`,
		width, height, p.Y.Label.Text, p.X.Label.Text, body[strings.Index(body, "<g"):strings.LastIndex(body, "</svg>")])
	x, y := p.Transforms(new(p.DataCanvas(area)))
	for _, dot := range dots {
		fmt.Fprintf(&svg, `<circle cx="%.1f" cy="%.1f" r="%v" fill="%s"><title>%s</title></circle>`,
			x(dot.X), height-y(dot.Y), radius, cmp.Or(dot.Colour, "currentColor"), html.EscapeString(dot.Label))
	}
	return template.HTML(svg.String() + "</svg>")
}
