package convnet

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
)

// byDefinition slides a window over x. combine gets the result so far, and one input under the window.
func byDefinition(
	w Window, x Image, outputs int, start float32, combine func(sum, value float32, output, channel, tap int) float32,
) Image {
	height := (x.Height+w.Pads[0]+w.Pads[2]-w.Size[0])/w.Stride[0] + 1
	width := (x.Width+w.Pads[1]+w.Pads[3]-w.Size[1])/w.Stride[1] + 1
	out := Image{height, width, matrix.New[float32](height*width, outputs)}
	for i := range out.Data {
		pixel, output := i/outputs, i%outputs
		out.Data[i] = start
		for tap := range w.Size[0] * w.Size[1] {
			row := pixel/width*w.Stride[0] - w.Pads[0] + tap/w.Size[1]
			column := pixel%width*w.Stride[1] - w.Pads[1] + tap%w.Size[1]
			if row < 0 || row >= x.Height || column < 0 || column >= x.Width {
				continue
			}
			for channel, value := range x.Row(row*x.Width + column) {
				out.Data[i] = combine(out.Data[i], value, output, channel, tap)
			}
		}
	}
	return out
}

func randomWindow(random *rand.Rand) Window {
	size := [2]int{1 + random.IntN(3), 1 + random.IntN(3)}
	top, left := random.IntN(size[0]), random.IntN(size[1])
	stride := [2]int{1 + random.IntN(2), 1 + random.IntN(2)}
	return Window{Size: size, Stride: stride, Pads: [4]int{top, left, size[0] - 1 - top, size[1] - 1 - left}}
}

// randomLayer also returns what the layer should make of x. It is nil if this CPU cannot chain it.
func randomLayer(random *rand.Rand, x Image) (Sliding, Image) {
	w := randomWindow(random)
	var layer Sliding
	var tail *Channelwise
	var want Image
	switch random.IntN(3) {
	case 0:
		return MaxPool{w}, byDefinition(w, x, x.Cols, -math.MaxFloat32, func(top, value float32, o, c, _ int) float32 {
			if o != c {
				return top
			}
			return max(top, value)
		})
	case 1:
		w.Size, w.Pads = [2]int{3, 3}, [4]int{1, 1, 1, 1}
		weights := testkit.Normal[float32](random, x.Cols, 9)
		d := NewDepthwise(w, weights.Data)
		layer, tail = d, d.Channelwise
		want = byDefinition(w, x, x.Cols, 0, func(sum, value float32, o, c, tap int) float32 {
			if o != c {
				return sum
			}
			return sum + value*weights.Row(o)[tap]
		})
	default:
		outputs, taps := []int{1, 3, 8, 16, 20, 32}[random.IntN(6)], w.Size[0]*w.Size[1]
		weights := testkit.Normal[float32](random, outputs, x.Cols*taps)
		conv := NewConv(w, outputs, weights.Data)
		layer, tail = conv.Direct, conv.Channelwise
		want = byDefinition(w, x, outputs, 0, func(sum, value float32, o, c, tap int) float32 {
			return sum + value*weights.Row(o)[c*taps+tap]
		})
	}
	slope := []float32{0, 1, 0.25}[random.IntN(3)]
	for c := range tail.Scale {
		tail.Scale[c], tail.Shift[c], tail.Slope[c] = random.Float32()/4, random.Float32(), slope
	}
	tail.plainInPlace(want.Data)
	return layer, want
}

func randomImage(random *rand.Rand) Image {
	height, width := 1+random.IntN(9), 1+random.IntN(40)
	return Image{height, width, testkit.Normal[float32](random, height*width, []int{3, 8, 16}[random.IntN(3)])}
}

func TestChainsAgreeWithTheDefinitions(t *testing.T) {
	var memory Memory // which is full of old values after the first turn
	for seed := range uint64(200) {
		random := testkit.Random(seed)
		x := randomImage(random)
		want := x
		var chain Chain
		for range 4 {
			if layer, result := randomLayer(random, want); layer != nil {
				chain, want = append(chain, layer), result
			}
		}
		got := chain.Apply(&memory, x)
		if got.Height != want.Height || got.Width != want.Width {
			t.Fatalf("seed %d: %d×%d, want %d×%d", seed, got.Height, got.Width, want.Height, want.Width)
		}
		testkit.Close(t, "result", got.Data, want.Data, 1e-4)
		memory.Free(got)
	}
}

// Stored galleries were made by the product with patches.
func TestADirectConvolutionGivesTheSameBits(t *testing.T) {
	for seed := range uint64(50) {
		random := testkit.Random(seed)
		x, w, outputs := randomImage(random), randomWindow(random), 1+random.IntN(40)
		conv := NewConv(w, outputs, testkit.Normal[float32](random, outputs, x.Cols*w.Size[0]*w.Size[1]).Data)
		if conv.Direct == nil {
			continue
		}
		copy(conv.Shift, testkit.Normal[float32](random, 1, outputs).Data)
		chain := Chain{conv.Direct}
		if !slices.Equal(chain.Apply(new(Memory), x).Data, conv.Apply(new(Memory), x).Data) {
			t.Errorf("seed %d: the results differ", seed)
		}
	}
}
