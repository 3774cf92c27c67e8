package onnxnet

import (
	"math"
	"strings"

	"github.com/gomlx/compute-onnx/support/protos"
	"gonum.org/v1/gonum/floats"

	"facefold/matrix"
)

// resize multiplies each axis that changes by a matrix of interpolation weights.
func (r *rewriter) resize(n node) string {
	result, mapping, rounding := n.Input[0], "half_pixel", "round_prefer_floor"
	_, shape := r.probe(result)
	var scales, sizes []float32
	switch {
	case n.text("keep_aspect_ratio_policy", "stretch") != "stretch":
		panic(n.refusal("keep_aspect_ratio_policy"))
	case n.attribute("scales") != nil:
		scales, mapping, rounding = n.attribute("scales").Floats, "asymmetric", "floor"
	case r.opset() < 11:
		scales, _ = r.probe(n.Input[1])
		mapping, rounding = "asymmetric", "floor"
	case n.input(3) != "":
		sizes, _ = r.probe(n.Input[3])
	default:
		scales, _ = r.probe(n.Input[2])
	}
	for axis, length := range shape {
		a := resizedAxis{node: n, from: length, mapping: n.text("coordinate_transformation_mode", mapping), rounding: n.text("nearest_mode", rounding)}
		if sizes != nil {
			a.to, a.scale = int(sizes[axis]), float64(sizes[axis])/float64(length)
		} else {
			a.to, a.scale = int(scales[axis]*float32(length)), float64(scales[axis])
		}
		if a.scale == 1 {
			continue
		} else if r.opset() < 11 && a.scale < 1 {
			a.rounding = "ceil"
		}
		letters := "abcdefgh"[:len(shape)]
		equation := letters + ",z" + letters[axis:axis+1] + "->" + strings.Replace(letters, letters[axis:axis+1], "z", 1)
		weights := r.constant(floatTensor(matrix.Convert[float32](a.weights()).Data, int64(a.to), int64(a.from)))
		result = r.keep(node{&protos.NodeProto{
			OpType: "Einsum", Input: []string{result, weights},
			Attribute: []*protos.AttributeProto{{Name: "equation", Type: protos.AttributeProto_STRING, S: []byte(equation)}},
		}})
	}
	return result
}

type resizedAxis struct {
	node
	from, to          int
	scale             float64
	mapping, rounding string
}

// weights has a row for each place in the result.
func (a resizedAxis) weights() matrix.F64 {
	weights, kernel, stretch := matrix.New[float64](a.to, a.from), a.kernel(), 1.0
	if a.int("antialias", 0) == 1 {
		stretch = max(1/a.scale, 1)
	}
	for i := range a.to {
		centre, row := a.source(float64(i)), weights.Row(i)
		for j := int(centre - 2*stretch - 1); j <= int(centre+2*stretch+1); j++ {
			if inside := min(max(j, 0), a.from-1); inside == j || a.int("exclude_outside", 0) == 0 {
				row[inside] += kernel(centre, float64(j), stretch)
			}
		}
		floats.Scale(1/floats.Sum(row), row)
	}
	return weights
}

// source maps a place in the result to one in the input.
func (a resizedAxis) source(i float64) float64 {
	switch a.mapping {
	case "asymmetric":
		return float64(float32(i) / float32(a.scale)) // as runtimes round it, since a floor follows
	case "align_corners":
		return i * float64(a.from-1) / float64(max(a.to-1, 1))
	case "pytorch_half_pixel", "half_pixel":
		if a.to == 1 && a.mapping != "half_pixel" {
			return 0
		}
		return float64(float32(i+0.5)/float32(a.scale) - 0.5)
	}
	panic(a.refusal("coordinate_transformation_mode"))
}

func (a resizedAxis) kernel() func(centre, j, stretch float64) float64 {
	round, mode := map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil,
		"round_prefer_floor": func(x float64) float64 { return math.Ceil(x - 0.5) },
		"round_prefer_ceil":  func(x float64) float64 { return math.Floor(x + 0.5) },
	}[a.rounding], a.text("mode", "nearest")
	sharpness := float64(a.float("cubic_coeff_a", -0.75))
	return func(centre, j, stretch float64) float64 {
		switch d := math.Abs(j-centre) / stretch; {
		case mode == "nearest" && round != nil:
			return max(1-math.Abs(j-round(centre)), 0)
		case mode == "linear":
			return max(1-d, 0)
		case mode != "cubic":
			panic(a.refusal("mode"))
		case d <= 1: // Keys, 1981
			return ((sharpness+2)*d-(sharpness+3))*d*d + 1
		default:
			return sharpness * (d - 1) * math.Pow(max(2-d, 0), 2)
		}
	}
}
