//go:build goexperiment.simd && (amd64 || arm64)

package quantized

import (
	"math"
	"unsafe"

	"facefold/internal/lanes"
	"facefold/matrix"
)

// These kernels hold no scalar arithmetic on floats, and must keep no 128-bit
// value on the stack: Go compiles both to SSE instructions, which some CPUs
// run a hundred times more slowly while 256-bit registers are in use.

// narrow completes a product with the kernels that AVX2 and NEON share.
func narrow(multiply func([][Panel]float32, []inputChunk, *tile)) kernels {
	return kernels{quantizeVectors, multiply, finishVectors, softmaxVectors, normaliseVectors}
}

// all broadcasts a constant by way of an integer register, to keep clear of SSE.
func all(x float32) lanes.F32 { return lanes.AllU32(math.Float32bits(x)).BitsToFloat32() }

const (
	// rounder, added to a small number, leaves its nearest integer in the low bits.
	rounder = 3 << 22
	// 2ʳ is 1 + power1·r + power2·r² + power3·r³, to 1e-4 for |r| ≤ ½.
	power1, power2, power3 = 0.693283, 0.242211, 0.055009
	maxExponent            = 60
)

func quantizeVectors(dst []inputChunk, stride int, row []float32) {
	perLength, perValue, floor := all(1./(maxLength*maxLength)), all(1./(maxValue*maxValue)), all(minSquaredScale)
	one, offset := all(1), all(rounder+128)
	// What the high bits of four rounded values leave in their packed sum.
	excess := lanes.AllU32(math.Float32bits(rounder) * (1 + 1<<8))
	const vectors = steps / lanes.Width32
	for c := range len(row) / Chunk {
		quarters, out := (*[4][vectors]lanes.F32)(unsafe.Pointer(&row[c*Chunk])), &dst[c*stride]
		var first, second, peak lanes.F32
		for i := range vectors {
			a, b, c, d := quarters[0][i], quarters[1][i], quarters[2][i], quarters[3][i]
			a, b, c, d = a.Mul(a), b.Mul(b), c.Mul(c), d.Mul(d)
			first, second, peak = first.Add(a.Add(b)), second.Add(c.Add(d)), peak.Max(a.Max(b).Max(c.Max(d)))
		}
		length := lanes.TotalF32(first).Max(lanes.TotalF32(second))
		scale := lanes.HighestF32(length.Mul(perLength).Max(peak.Mul(perValue).Max(floor))).Sqrt()
		*(*lanes.F32)(unsafe.Pointer(&out.scale)) = scale
		inverse, packed := one.Div(scale), (*[vectors]lanes.U32)(unsafe.Pointer(&out.values))
		for i := range vectors {
			a := quarters[0][i].MulAdd(inverse, offset).ToBits()
			b := quarters[1][i].MulAdd(inverse, offset).ToBits().ShiftAllLeft(8)
			c := quarters[2][i].MulAdd(inverse, offset).ToBits().ShiftAllLeft(16)
			d := quarters[3][i].MulAdd(inverse, offset).ToBits().ShiftAllLeft(24)
			packed[i] = a.Add(b).Add(c.Add(d)).Sub(excess)
		}
	}
	lanes.Leave()
}

func finishVectors(dst []float32, stride int, sums [][Panel]float32, bias *[Panel]float32, how Finish) {
	type panel = [Panel / lanes.Width32]lanes.F32
	linear, cubic, limit, least := all(-geluLinear*math.Log2E), all(-geluCubic*math.Log2E), all(maxExponent), all(-maxExponent)
	one, round, c1, c2, c3 := all(1), all(rounder), all(power1), all(power2), all(power3)
	offsets := (*panel)(unsafe.Pointer(bias))
	for row := range sums {
		in, out := (*panel)(unsafe.Pointer(&sums[row])), (*panel)(unsafe.Pointer((*[Panel]float32)(dst[row*stride:])))
		for i := range in {
			x := in[i].Add(offsets[i])
			switch how {
			case Add:
				x = x.Add(out[i])
			case GELU:
				exponent := x.Mul(x).MulAdd(cubic, linear).Mul(x).Min(limit).Max(least)
				whole := exponent.Add(round)
				r := exponent.Sub(whole.Sub(round))
				power := whole.ToBits().ShiftAllLeft(23).Add(one.ToBits()).BitsToFloat32()
				x = x.Div(r.MulAdd(c3, c2).MulAdd(r, c1).MulAdd(r, one).MulAdd(power, one))
			}
			out[i], in[i] = x, lanes.F32{}
		}
	}
	lanes.Leave()
}

func softmaxVectors(rows matrix.F32) {
	log2e, least, one, round := all(math.Log2E), all(-maxExponent), all(1), all(rounder)
	c1, c2, c3 := all(power1), all(power2), all(power3)
	for i := range rows.Rows {
		row := lanes.F32s(rows.Row(i))
		highest, other := row[0], row[1]
		for j := 2; j < len(row)-1; j += 2 {
			highest, other = highest.Max(row[j]), other.Max(row[j+1])
		}
		highest = lanes.HighestF32(highest.Max(other))
		var total lanes.F32
		for j, x := range row {
			exponent := x.Sub(highest).Mul(log2e).Max(least)
			whole := exponent.Add(round)
			r := exponent.Sub(whole.Sub(round))
			row[j] = whole.ToBits().ShiftAllLeft(23).Add(r.MulAdd(c3, c2).MulAdd(r, c1).MulAdd(r, one).ToBits()).BitsToFloat32()
			total = total.Add(row[j])
		}
		share := one.Div(lanes.TotalF32(total))
		for j, x := range row {
			row[j] = x.Mul(share)
		}
	}
	lanes.Leave()
}

func normaliseVectors(dst, x, scale, shift []float32, epsilon float32) {
	perValue, floor := math.Float32bits(1/float32(len(x))), math.Float32bits(epsilon)
	in := lanes.F32s(x)
	out, gain, offset := lanes.F32s(dst)[:len(in)], lanes.F32s(scale)[:len(in)], lanes.F32s(shift)[:len(in)]
	share := lanes.AllU32(perValue).BitsToFloat32()
	var a, b, c, d lanes.F32
	for i := 0; i < len(in)-3; i += 4 {
		a, b, c, d = a.Add(in[i]), b.Add(in[i+1]), c.Add(in[i+2]), d.Add(in[i+3])
	}
	mean := lanes.TotalF32(a.Add(b).Add(c.Add(d))).Mul(share)
	a, b, c, d = lanes.F32{}, lanes.F32{}, lanes.F32{}, lanes.F32{}
	for i := 0; i < len(in)-3; i += 4 {
		e, f, g, h := in[i].Sub(mean), in[i+1].Sub(mean), in[i+2].Sub(mean), in[i+3].Sub(mean)
		a, b, c, d = e.MulAdd(e, a), f.MulAdd(f, b), g.MulAdd(g, c), h.MulAdd(h, d)
	}
	inverse := all(1).Div(lanes.TotalF32(a.Add(b).Add(c.Add(d))).MulAdd(share, lanes.AllU32(floor).BitsToFloat32()).Sqrt())
	for i, value := range in {
		out[i] = value.Sub(mean).Mul(inverse).MulAdd(gain[i], offset[i])
	}
	lanes.Leave()
}
