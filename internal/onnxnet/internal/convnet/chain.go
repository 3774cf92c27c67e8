package convnet

// Sliding is a layer that makes each line of its result from a few lines of its input.
type Sliding interface {
	// start returns a stage for one image, whose pixels have so many channels.
	start(channels int) stage
}

// A stage is a sliding layer at work on one image.
type stage struct {
	Window
	channels int     // of the result
	padding  float32 // what lies outside the input
	fill     lineFiller
}

// A lineFiller makes a line of a result from the padded lines under the window.
// It may read and write as if the line were longer, by what [overrun] returns.
type lineFiller func(out []float32, lines [][]float32)

// A kernel keeps the sums of so many pixels and outputs in its registers.
const groupPixels, groupOutputs = 6, 16

// overrun is a number of pixels that lets a kernel take whole groups of both.
func overrun(channels int) int { return groupPixels + groupOutputs/channels }

// Chain is some layers of which each feeds only the next. It passes an image through all of them line by line,
// so that what lies between them stays in the CPU's cache, however large the image is.
type Chain []Sliding

// Apply returns the result of the last layer.
func (c *Chain) Apply(m *Memory, x Image) Image {
	from := lineSource{x.Height, x.Width, x.Cols, func(y int, out []float32) { copy(out, x.line(y)) }}
	for _, layer := range *c {
		s := layer.start(from.channels)
		held := newRing(m, from, s)
		defer m.Free(held.lines)
		height, width := s.resultSize(from.height, from.width)
		from = lineSource{height, width, s.channels, func(y int, out []float32) { s.fill(out, held.under(y)) }}
	}
	// Each line overruns into the next, which is written later, and the last into spare lines.
	out := m.New(from.height+overrun(from.channels), from.width, from.channels)
	out.Height, out.Rows = from.height, from.height*from.width
	out.Data = out.Data[:out.Rows*out.Cols]
	for y := range out.Height {
		from.fill(y, out.line(y))
	}
	return out
}

// A lineSource is an image whose lines are made on demand, each once and from the top down.
type lineSource struct {
	height, width, channels int
	fill                    func(y int, out []float32)
}

// A ring holds the latest lines of a stage's input, padded.
type ring struct {
	source  lineSource
	stage   stage
	lines   Image // as many as the window is high, and then one of padding
	next    int   // the first line that the source has not given yet
	covered [][]float32
}

func newRing(m *Memory, source lineSource, s stage) *ring {
	width := s.Pads[1] + source.width + s.Pads[3] + overrun(source.channels)*s.Stride[1]
	r := &ring{source: source, stage: s, covered: make([][]float32, s.Size[0])}
	r.lines = m.New(s.Size[0]+1, width, source.channels)
	setAll(r.lines.Data, s.padding)
	return r
}

// under returns the lines under the window of line y of the result.
func (r *ring) under(y int) [][]float32 {
	s, channels := &r.stage, r.source.channels
	top, _ := s.corner(y, 0)
	for ; r.next < min(top+s.Size[0], r.source.height); r.next++ {
		line := r.lines.line(r.next % s.Size[0])[s.Pads[1]*channels:]
		r.source.fill(r.next, line[:r.source.width*channels])
		setAll(line[r.source.width*channels:][:s.Pads[3]*channels], s.padding) // after any overrun
	}
	for i := range r.covered {
		slot := s.Size[0]
		if top+i >= 0 && top+i < r.source.height {
			slot = (top + i) % s.Size[0]
		}
		r.covered[i] = r.lines.line(slot)
	}
	return r.covered
}

func setAll(x []float32, value float32) {
	if value == 0 {
		clear(x)
		return
	}
	for i := range x {
		x[i] = value
	}
}
