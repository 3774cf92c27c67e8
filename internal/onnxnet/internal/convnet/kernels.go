package convnet

func (c *Channelwise) plainInPlace(x []float32) {
	for channel, scale := range c.Scale {
		for i := channel; i < len(x); i += len(c.Scale) {
			y := x[i]*scale + c.Shift[channel]
			if c.Slope[channel] != 1 && y < 0 {
				y *= c.Slope[channel]
			}
			if x[i] = y; y > c.Top {
				x[i] = c.Top
			}
		}
	}
}

// plainFilter fills a line of the result from three padded lines.
func plainFilter(out []float32, lines [3][]float32, weights []float32, stride int) {
	n := len(weights) / 9
	clear(out)
	for row, line := range lines {
		for c := range n {
			left, middle, right := weights[3*row*n+c], weights[(3*row+1)*n+c], weights[(3*row+2)*n+c]
			for to, from := c, c; to < len(out); to, from = to+n, from+stride*n {
				out[to] += line[from]*left + line[from+n]*middle + line[from+2*n]*right
			}
		}
	}
}

func plainRaise(highest, x []float32) {
	for i, value := range x {
		highest[i] = max(highest[i], value)
	}
}
