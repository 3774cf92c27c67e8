package siglip

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"facefold/internal/testkit"
)

// small is quick to run, and has more than one head and more blocks than views.
var small = Config{Side: 224, Width: 128, Hidden: 256, Blocks: 4, ViewBlocks: []int{2, 3, 4}}

// randomWeights returns the bytes of a tower, and its tensors by name.
func randomWeights[Tower any](read func(source) Tower) ([]byte, reference) {
	wanted, count := lengths{}, 0
	read(wanted)
	for _, length := range wanted {
		count += length
	}
	data := testkit.Must(binary.Append(nil, binary.LittleEndian, testkit.Normal[float32](testkit.Random(1), 1, count).Data))
	found := cut(data, read)
	for name, values := range found {
		for i := range values {
			if values[i] *= 0.08; strings.Contains(name, "norm") && strings.HasSuffix(name, "weight") {
				values[i]++
			}
		}
	}
	return data, reference(found)
}

// reference is the network in float64, a token at a time.
type reference map[string][]float32

type rows = [][]float64

func each(x rows, f func([]float64) []float64) (y rows) {
	for _, row := range x {
		y = append(y, f(row))
	}
	return y
}

func plus(x, y rows) rows {
	for i := range x {
		for j := range x[i] {
			x[i][j] += y[i][j]
		}
	}
	return x
}

func widened(values []float32, width int) (x rows) {
	for chunk := range slices.Chunk(values, width) {
		row := make([]float64, width)
		for i, value := range chunk {
			row[i] = float64(value)
		}
		x = append(x, row)
	}
	return x
}

func dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func (r reference) dense(prefix string, x rows) rows {
	weights := widened(r[prefix+"weight"], len(x[0]))
	return each(x, func(row []float64) (y []float64) {
		for i, bias := range r[prefix+"bias"] {
			y = append(y, dot(weights[i], row)+float64(bias))
		}
		return y
	})
}

func (r reference) norm(prefix string, x rows) rows {
	return each(x, func(row []float64) (y []float64) {
		n := float64(len(row))
		mean := dot(row, slices.Repeat([]float64{1 / n}, len(row)))
		spread := math.Sqrt(dot(row, row)/n - mean*mean + 1e-6)
		for i, value := range row {
			y = append(y, (value-mean)/spread*float64(r[prefix+"weight"][i])+float64(r[prefix+"bias"][i]))
		}
		return y
	})
}

func attention(queries, keys, values rows) rows {
	return each(queries, func(query []float64) []float64 {
		y := make([]float64, len(query))
		for head := 0; head < len(query); head += 64 {
			weights, total := make([]float64, len(keys)), 0.
			for t, key := range keys {
				weights[t] = math.Exp(dot(query[head:head+64], key[head:]) / 8)
				total += weights[t]
			}
			for t, value := range values {
				for i := head; i < head+64; i++ {
					y[i] += weights[t] / total * value[i]
				}
			}
		}
		return y
	})
}

func (r reference) mlp(prefix string, x rows) rows {
	return r.dense(prefix+"fc2.", each(r.dense(prefix+"fc1.", x), func(row []float64) []float64 {
		for i, v := range row {
			row[i] = v / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(v+0.044715*v*v*v)))
		}
		return row
	}))
}

func (r reference) block(i int, x rows) rows {
	prefix := fmt.Sprintf("encoder.layers.%d.", i)
	h, at := r.norm(prefix+"layer_norm1.", x), prefix+"self_attn."
	plus(x, r.dense(at+"out_proj.", attention(r.dense(at+"q_proj.", h), r.dense(at+"k_proj.", h), r.dense(at+"v_proj.", h))))
	return plus(x, r.mlp(prefix+"mlp.", r.norm(prefix+"layer_norm2.", x)))
}

func (r reference) views(img *image.RGBA) rows {
	width, x := small.Width, rows{}
	for patch := range 196 {
		var values []float64
		for i := range 768 {
			at := img.PixOffset(patch%14*16+i%16, patch/14*16+i/16%16) + i/256
			values = append(values, float64(img.Pix[at])/127.5-1)
		}
		x = append(x, values)
	}
	x = plus(r.dense("embeddings.patch_embedding.", x), widened(r["embeddings.position_embedding.weight"], width))
	var means rows
	for i := range small.Blocks {
		mean := make([]float64, width)
		for _, token := range r.block(i, x) {
			for j, value := range token {
				mean[j] += value / 196
			}
		}
		means = append(means, mean)
	}
	third := func(x rows, which int) rows {
		return each(r.dense("head.attention.in_proj_", x), func(row []float64) []float64 { return row[which*width:][:width] })
	}
	x = r.norm("post_layernorm.", x)
	pooled := r.dense("head.attention.out_proj.", attention(third(widened(r["head.probe"], width), 0), third(x, 1), third(x, 2)))
	return append(plus(pooled, r.mlp("head.mlp.", r.norm("head.layernorm.", pooled))), means[len(means)-len(small.ViewBlocks):]...)
}
