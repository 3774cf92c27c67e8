package quantized

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func layerOf(weights matrix.F32, bias []float32) Dense {
	layer := In(make([]byte, Size(weights.Rows, weights.Cols)), weights.Rows, weights.Cols)
	layer.Set(weights, bias)
	return layer
}

func exactProduct(x, weights matrix.F32, bias []float32) matrix.F64 {
	y := matrix.New[float64](x.Rows, weights.Rows)
	for i := range x.Rows {
		for j := range weights.Rows {
			sum := float64(bias[j])
			for k, value := range x.Row(i) {
				sum += float64(value) * float64(weights.At(j, k))
			}
			y.Set(i, j, sum)
		}
	}
	return y
}

func TestResultIsNearTheExactOne(t *testing.T) {
	random := testkit.Random(1)
	x, weights, bias := testkit.Normal[float32](random, 7, 384), testkit.Normal[float32](random, 64, 384), testkit.Normal[float32](random, 1, 64).Data
	for i := range weights.Data {
		weights.Data[i] /= 10
	}
	before, exact := testkit.Normal[float32](random, 7, 64), exactProduct(x, weights, bias)
	for _, k := range append(vectorKernels(), portable) {
		for _, how := range []Finish{Store, Add, GELU} {
			got := before.Clone()
			layerOf(weights, bias).apply(k, got, x, how, 1)
			var wrong, size float64
			for i, want := range exact.Data {
				switch how {
				case Add:
					want += float64(before.Data[i])
				case GELU:
					want *= (1 + math.Tanh(math.Sqrt(2/math.Pi)*(want+0.044715*want*want*want))) / 2
				}
				wrong, size = wrong+math.Pow(float64(got.Data[i])-want, 2), size+want*want
			}
			if relative := math.Sqrt(wrong / size); !(relative < 0.025) {
				t.Errorf("finish %d: relative error %.4f", how, relative)
			}
		}
	}
}

// hardRows are those that would overflow if any did: each meets itself and its negative as weights.
func hardRows(random *rand.Rand) matrix.F32 {
	rows := matrix.New[float32](Panel, 2*Chunk)
	for i := 2; i < Panel; i += 2 { // the first two stay zero
		filled, size := []int{1, 2, 3, 8, 64, 256, 4096}[i/2%7], float32(math.Pow(10, float64(random.IntN(13)-6)))
		for j := range filled {
			rows.Set(i, j*steps%rows.Cols, size)
			rows.Set(i, random.IntN(rows.Cols), size*float32(1+float64(i%3)*random.NormFloat64()))
		}
		for j, value := range rows.Row(i) {
			rows.Set(i+1, j, -value)
		}
	}
	return rows
}

func TestVectorKernelsMatchThePortableOnesAndNeverOverflow(t *testing.T) {
	for seed := range uint64(40) {
		rows := hardRows(testkit.Random(seed))
		layer, exact := layerOf(rows, make([]float32, Panel)), exactProduct(rows, rows, make([]float32, Panel))
		for _, k := range vectorKernels() {
			for _, how := range []Finish{Store, GELU} {
				got, want := matrix.New[float32](Panel, Panel), matrix.New[float32](Panel, Panel)
				layer.apply(k, got, rows, how, 1)
				// The same rounded input, since a value halfway between two integers may go either way.
				layer.apply(kernels{quantize: k.quantize, multiply: portable.multiply, finish: portable.finish}, want, rows, how, 1)
				for i := range got.Data {
					size := math.Sqrt(exact.At(i/Panel, i/Panel) * exact.At(i%Panel, i%Panel))
					if !(math.Abs(float64(got.Data[i]-want.Data[i])) <= 1e-4*size) {
						t.Fatalf("seed %d: result %d is %g, want %g", seed, i, got.Data[i], want.Data[i])
					}
					if how == Store && !(math.Abs(float64(got.Data[i])-exact.Data[i]) <= 0.05*size) {
						t.Fatalf("seed %d: result %d is %g, exactly %g", seed, i, got.Data[i], exact.Data[i])
					}
				}
			}
		}
	}
}

func TestRowDependsOnNeitherOtherRowsNorParts(t *testing.T) {
	random := testkit.Random(2)
	x, layer := testkit.Normal[float32](random, 9, 256), layerOf(testkit.Normal[float32](random, 96, 256), make([]float32, 96))
	together, alone := matrix.New[float32](9, 96), matrix.New[float32](1, 96)
	layer.Apply(together, x, Store, 3)
	for i := range x.Rows {
		if layer.Apply(alone, x.Slice(i, i+1), Store, 1); !slices.Equal(alone.Data, together.Row(i)) {
			t.Errorf("row %d differs", i)
		}
	}
}

func BenchmarkApply(b *testing.B) {
	for _, c := range []struct {
		inputs, outputs int
		how             Finish
	}{{768, 2304, Store}, {768, 3072, GELU}, {3072, 768, Add}} {
		b.Run(fmt.Sprint(c), func(b *testing.B) {
			random := testkit.Random(3)
			x, y := testkit.Normal[float32](random, 196, c.inputs), matrix.New[float32](196, c.outputs)
			layer := layerOf(testkit.Normal[float32](random, c.outputs, c.inputs), make([]float32, c.outputs))
			for b.Loop() {
				layer.Apply(y, x, c.how, 1)
			}
			b.ReportMetric(float64(196*c.inputs*c.outputs)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GMAC/s")
		})
	}
}

func TestKernelsThatDisagreeAreNotChosen(t *testing.T) {
	used := false
	same, broken := portable, portable
	same.multiply = func(sums [][Panel]float32, x []inputChunk, t *tile) { used = true; multiplyPortable(sums, x, t) }
	broken.multiply = func(sums [][Panel]float32, x []inputChunk, t *tile) { multiplyPortable(sums[1:], x[1:], t) }
	chosen := choose([]kernels{portable, same, broken})
	if used = false; !slices.Equal(chosen.sample(), portable.sample()) || !used {
		t.Error("the last kernels that agree were not chosen")
	}
	for i, k := range vectorKernels() {
		if !slices.Equal(k.sample(), vectorKernels()[0].sample()) {
			t.Errorf("this CPU's kernels %d give other bits", i)
		}
		if reflect.ValueOf(choose([]kernels{k}).multiply).Pointer() != reflect.ValueOf(k.multiply).Pointer() {
			t.Errorf("this CPU's kernels %d would be passed over", i)
		}
	}
}

func TestSoftmax(t *testing.T) {
	x := testkit.Normal[float32](testkit.Random(4), 5, 2*Panel)
	x.Data[3], x.Data[70], x.Data[200] = -1e30, 300, -300
	for _, k := range append(vectorKernels(), portable) {
		got := x.Clone()
		k.softmax(got)
		for i := range x.Rows {
			row := matrix.Convert[float64](x).Row(i)
			testkit.Close(t, "softmax", matrix.Convert[float64](got).Row(i), seq.Map(row, func(v float64) float64 { return math.Exp(v - floats.LogSumExp(row)) }), 2e-4)
		}
	}
}
