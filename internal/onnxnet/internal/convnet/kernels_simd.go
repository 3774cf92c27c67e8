//go:build goexperiment.simd && (amd64 || arm64)

package convnet

import "facefold/internal/lanes"

func fillsVectors(length int) bool { return lanes.Available && length%lanes.Width32 == 0 }

func (c *Channelwise) inPlace(x []float32) {
	if !fillsVectors(len(c.Scale)) {
		c.plainInPlace(x)
		return
	}
	values, scale, top := lanes.F32s(x), lanes.F32s(c.Scale), lanes.AllF32(c.Top)
	shift, slope := lanes.F32s(c.Shift)[:len(scale)], lanes.F32s(c.Slope)[:len(scale)]
	var zero lanes.F32
	for ; len(values) > 0; values = values[len(scale):] {
		pixel := values[:len(scale)]
		for i := range pixel {
			y := pixel[i].MulAdd(scale[i], shift[i])
			pixel[i] = y.Min(zero).MulAdd(slope[i], y.Max(zero)).Min(top)
		}
	}
	lanes.Leave()
}

func filter(out []float32, lines [3][]float32, weights []float32, stride int) {
	if !fillsVectors(len(weights) / 9) {
		plainFilter(out, lines, weights, stride)
		return
	}
	sums, w, above := lanes.F32s(out), lanes.F32s(weights), lanes.F32s(lines[0])
	level, below, n := lanes.F32s(lines[1])[:len(above)], lanes.F32s(lines[2])[:len(above)], len(w)/9
	for c := range n {
		w0, w1, w2, w3, w4, w5, w6, w7, w8 := w[c], w[n+c], w[2*n+c], w[3*n+c], w[4*n+c], w[5*n+c], w[6*n+c], w[7*n+c], w[8*n+c]
		for to, a := c, c; to < len(sums); to, a = to+n, a+stride*n {
			b, d := a+n, a+2*n
			first := above[d].MulAdd(w2, above[b].MulAdd(w1, above[a].Mul(w0)))
			second := level[d].MulAdd(w5, level[b].MulAdd(w4, level[a].Mul(w3)))
			sums[to] = first.Add(second).Add(below[d].MulAdd(w8, below[b].MulAdd(w7, below[a].Mul(w6))))
		}
	}
	lanes.Leave()
}

func raise(highest, x []float32) {
	if !fillsVectors(len(x)) {
		plainRaise(highest, x)
		return
	}
	values := lanes.F32s(x)
	out := lanes.F32s(highest)[:len(values)]
	for i, value := range values {
		out[i] = out[i].Max(value)
	}
	lanes.Leave()
}
