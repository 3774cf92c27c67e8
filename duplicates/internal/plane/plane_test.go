package plane

import (
	"image"
	"math"
	"testing"

	"facefold/internal/testkit"
)

// waves is a smooth picture that is known at every point, so that it needs no interpolation.
func waves(size image.Point, w Warp) Plane {
	p := New(size.X, size.Y)
	for at := range p.Pix {
		x, y := w.At((float64(at%size.X)+0.5)/float64(size.X), (float64(at/size.X)+0.5)/float64(size.Y))
		p.Pix[at] = float32(100 + 40*math.Sin(9*x+2*y) + 30*math.Cos(13*y-4*x*x))
	}
	return p
}

func TestAlignFindsAKnownWarp(t *testing.T) {
	for seed := range uint64(24) {
		random := testkit.Random(seed)
		start := Orientations[seed%8]
		truth := start
		for i := range truth {
			truth[i] += 0.05 * (random.Float64() - 0.5)
		}
		a := waves(image.Pt(60, 50), truth).Map(func(value float32) float32 { return 0.7*value + 20 })
		found, correlation := Align(a, waves(image.Pt(70, 80), Identity), start, 20, 0.9)
		if found.Distance(truth) > 0.001 || correlation < 0.999 {
			t.Errorf("seed %d: found %.4f at a correlation of %.4f, want %.4f", seed, found, correlation, truth)
		}
		if there := truth.Then(truth.Inverse()); there.Distance(Identity) > 1e-12 {
			t.Errorf("seed %d: a warp and its inverse give %v", seed, there)
		}
	}
}

func TestResamplingAgreesWithThePictureItself(t *testing.T) {
	large, size := waves(image.Pt(200, 200), Identity), image.Pt(50, 50)
	inside := Warp{0.8, 0.05, 0.05, -0.05, 0.8, 0.1}
	testkit.Close(t, "warped", large.Warped(inside, size).Pix, waves(size, inside).Pix, 1e-3)
	for _, orientation := range Orientations {
		testkit.Close(t, "turned", large.Turned(orientation).Pix, waves(large.Size(), orientation).Pix, 1e-5)
	}
	testkit.Close(t, "resized", large.Resized(size).Row(25)[2:48], waves(size, Identity).Row(25)[2:48], 0.01)
}

func TestABlurDampsAWaveAsTheoryHasIt(t *testing.T) {
	const frequency, sigma = 0.4, 2.0
	p := New(100, 20)
	for at := range p.Pix {
		p.Pix[at] = float32(math.Cos(frequency * float64(at%p.Width-50)))
	}
	got, want := float64(p.Blurred(sigma).Row(10)[50]), math.Exp(-frequency*frequency*sigma*sigma/2)
	if math.Abs(got-want) > 0.01 {
		t.Errorf("the wave keeps %.3f of its height, want %.3f", got, want)
	}
}

func TestCosineBlocksFollowTheDefinition(t *testing.T) {
	const side, offset = 8, 3
	p := waves(image.Pt(30, 22), Identity)
	scale := func(frequency int) float64 { return math.Sqrt(float64(min(frequency+1, 2)) / side) }
	wave := func(frequency, at int) float64 { return math.Cos(math.Pi * float64(frequency*(2*at+1)) / (2 * side)) }
	want := make([]float32, 3*2*side*side)
	for at := range want {
		square, v, u := at/(side*side), at/side%side, at%side
		for pixel := range side * side {
			value := p.Row(offset + square/3*side + pixel/side)[offset+square%3*side+pixel%side]
			want[at] += value * float32(scale(u)*scale(v)*wave(u, pixel%side)*wave(v, pixel/side))
		}
	}
	testkit.Close(t, "coefficients", p.CosineBlocks(CosineBasis(side, side), offset), want, 1e-3)
}
