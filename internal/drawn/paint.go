package drawn

import (
	"image"
	"math"

	"github.com/fogleman/gg"
)

type hairStyle int

const (
	parted hairStyle = iota
	cropped
	bob
	long
	bun
	curly
	hairStyles
)

const (
	ink        = "#33211f"
	shade      = "#5a2a1a22"
	headHeight = 28 // from the middle of the head to the chin
)

// painter draws on a page of 100 × 100 units whose origin is the middle of the head.
type painter struct {
	*gg.Context
	Face
	unit float64 // pixels in a unit
	mood float64 // the smile, from -1 to 1
}

// Image draws the face as a square of the given side.
func (f Face) Image(side int) image.Image {
	p := painter{Context: gg.NewContext(side, side), Face: f, unit: float64(side) / 100, mood: (f.Smile - 3) / 2}
	p.SetHexColor(f.backdrop)
	p.Clear()
	p.Scale(p.unit, p.unit)
	p.Translate(50+f.shift, 48)
	p.oval("#ffffff55", 0, 4, 45, 45)
	p.Rotate(f.tilt)
	p.hairBehind()
	p.body()
	p.head()
	p.hairInFront()
	for _, side := range []float64{-1, 1} {
		p.eye(side)
	}
	p.curve("#5a2a1a66", 1, -2.2, 7, 0, 9.4, 2.2, 7) // the nose
	p.mouth()
	return p.Context.Image()
}

func (p painter) fill(colour string) {
	p.SetHexColor(colour)
	p.Fill()
}

func (p painter) stroke(colour string, width float64) {
	p.SetHexColor(colour)
	p.SetLineWidth(width * p.unit)
	p.Stroke()
}

func (p painter) oval(colour string, x, y, across, down float64) {
	p.DrawEllipse(x, y, across, down)
	p.fill(colour)
}

// curve strokes a line from (x0, y0) to (x2, y2) that bends toward (x1, y1).
func (p painter) curve(colour string, width, x0, y0, x1, y1, x2, y2 float64) {
	p.MoveTo(x0, y0)
	p.QuadraticTo(x1, y1, x2, y2)
	p.stroke(colour, width)
}

func (p painter) body() {
	p.oval(p.shirt, 0, 58, 37, 25)
	p.DrawRoundedRectangle(-8.5, 15, 17, 27, 8.5)
	p.fill(p.skin)
	p.oval(shade, 0, 25, 8.5, 7)
}

func (p painter) head() {
	for _, side := range []float64{-1, 1} {
		p.oval(p.skin, side*p.width, 3, 4, 5.2)
		p.oval(shade, side*(p.width+0.6), 3, 1.8, 2.8)
		if p.earrings {
			p.oval("#f2c14e", side*(p.width+1.2), 9.5, 1.7, 1.7)
		}
	}
	p.oval(p.skin, 0, 0, p.width, headHeight)
	for _, side := range []float64{-1, 1} {
		p.oval("#f0605a2e", side*14, 8.5, 4.6, 3.2)
		if p.freckles {
			for _, at := range []gg.Point{{X: 11.5, Y: 7}, {X: 14.5, Y: 6.4}, {X: 13.4, Y: 9}, {X: 16.4, Y: 8.4}} {
				p.oval("#6b351b77", side*at.X, at.Y, 0.5, 0.5)
			}
		}
	}
}

func (p painter) hairBehind() {
	reach := p.width + 6
	p.oval(p.hair, 0, -10, p.width, 20)
	switch p.style {
	case bob:
		p.DrawRoundedRectangle(-reach, -33, 2*reach, 62, 24)
		p.fill(p.hair)
	case long:
		p.DrawRoundedRectangle(-reach, -33, 2*reach, 92, 27)
		p.fill(p.hair)
	case bun:
		p.oval(p.hair, 0, -35, 10, 9)
	case curly:
		for angle := -0.3; angle < math.Pi+0.4; angle += (math.Pi + 0.6) / 10 {
			p.oval(p.hair, (p.width+1)*math.Cos(angle), -3-27*math.Sin(angle), 9, 9)
		}
	}
}

func (p painter) hairInFront() {
	edge := p.width + 0.8
	if p.style == curly {
		for x := -2.0; x <= 2; x++ {
			p.oval(p.hair, x*edge/2.4, -24+2*x*x, 7, 7)
		}
		return
	}
	p.MoveTo(-edge, -1)
	p.CubicTo(-edge-5, -42, edge+5, -42, edge, -1)
	switch p.style {
	case cropped:
		p.CubicTo(edge-3, -10, edge-3, -19, edge-9, -19)
		p.QuadraticTo(0, -17, 9-edge, -19)
		p.CubicTo(3-edge, -19, 3-edge, -10, -edge, -1)
	case long, bun:
		p.QuadraticTo(edge-6, -17, 0, -22)
		p.QuadraticTo(6-edge, -17, -edge, -1)
	default:
		p.QuadraticTo(edge-3, -14, 11, -21)
		p.QuadraticTo(2, -13, 4-edge, -13)
	}
	p.fill(p.hair)
}

func (p painter) eye(side float64) {
	x := side * p.eyeGap
	p.oval("#ffffff", x, -1, 3.7, 3.3)
	p.oval(p.iris, x, -0.8, 2.4, 2.5)
	p.oval(ink, x, -0.8, 1.3, 1.4)
	p.oval("#ffffff", x+0.9, -1.8, 0.7, 0.7)
	p.curve(ink, 0.8, x-3.8, -1.6, x, -6.6, x+3.8, -1.6)
	p.curve(p.hair, 1.4, x-side*3.8, -8.6+0.6*p.mood, x, -10.4-p.mood, x+side*4.2, -8-0.4*p.mood)
	if p.Glasses {
		p.DrawRoundedRectangle(x-6.8, -6, 13.6, 11, 4.8)
		p.stroke(ink, 0.9)
		p.curve(ink, 0.9, 0, -2.2, side, -2.2, x-side*6.8, -1.4)
		p.curve(ink, 0.9, x+side*6.8, -2, x+side*9, -2.4, side*p.width, -3)
	}
}

func (p painter) mouth() {
	const lips = "#7a2630"
	half, corners := 7.5+2.5*p.mood, 16-2.4*p.mood
	lowerLip := corners + 10*p.mood
	if p.mood < 0 {
		lowerLip = corners + 8*p.mood
	}
	open := max(0, p.mood-0.3) // a broad smile shows teeth
	upperLip := lowerLip - 10*open
	p.MoveTo(-half, corners)
	p.QuadraticTo(0, upperLip, half, corners)
	p.QuadraticTo(0, lowerLip+7*open, -half, corners)
	p.SetHexColor("#ffffff")
	p.FillPreserve()
	p.stroke(lips, 1.4)
}
