// Package chart draws on gonum/plot, for files of SVG or PNG and for the pages.
package chart

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"image/color"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"facefold/internal/atomicfile"
)

// New returns an empty plot with a grid.
func New(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 230}, color.Gray{Y: 230}
	p.Add(grid)
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(ticks), plot.TickerFunc(ticks)
	return p
}

// ticks relabels gonum's, which can read "11, 11, 11" on a short axis.
func ticks(low, high float64) []plot.Tick {
	all := plot.DefaultTicks{}.Ticks(low, high)
	for i, tick := range all {
		if !tick.IsMinor() {
			all[i].Label = strconv.FormatFloat(tick.Value, 'g', 6, 64)
		}
	}
	return all
}

// Color returns the colour of series i, from Okabe and Ito's colour-blind-safe palette.
func Color(i int) color.NRGBA {
	palette := [...]uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000}
	rgb := palette[i%len(palette)]
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
}

// CheckPath refuses a name that [Save] would, so that a command can do so before it works.
func CheckPath(path string) error {
	_, err := newCanvas(path, 1, 1)
	return err
}

func newCanvas(path string, width, height vg.Length) (vg.CanvasWriterTo, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return vgsvg.New(width, height), nil
	case ".png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}, nil
	}
	return nil, fmt.Errorf("cannot save a plot as %s: end the name in .svg or .png", path)
}

// Save writes the plots in a row, in the format that path's extension names.
func Save(path string, plots ...*plot.Plot) error {
	const width, height, margin = 13 * vg.Centimeter, 10 * vg.Centimeter, 4 * vg.Millimeter
	canvas, err := newCanvas(path, width*vg.Length(len(plots)), height)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	tiles := draw.Tiles{Rows: 1, Cols: len(plots), PadX: 2 * margin, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: margin}
	for i, p := range plots {
		p.Draw(tiles.At(page, i, 0))
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := canvas.WriteTo(w)
		return err
	})
}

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
