package onnxnet

import (
	"slices"

	"github.com/gomlx/compute-onnx/support/protos"
)

func dimensions(value *protos.ValueInfoProto) []*protos.TensorShapeProto_Dimension {
	return value.GetType().GetTensorType().GetShape().GetDim()
}

// dropWeightInputs undoes the habit of older exporters of listing every weight as an input.
func dropWeightInputs(g *protos.GraphProto) {
	isWeight := map[string]bool{}
	for _, weights := range g.Initializer {
		isWeight[weights.Name] = true
	}
	g.Input = slices.DeleteFunc(g.Input, func(input *protos.ValueInfoProto) bool { return isWeight[input.Name] })
}

// forgetSizes lets a convolutional network run at sizes other than the one it was exported at.
func forgetSizes(g *protos.GraphProto) {
	g.ValueInfo = nil
	for _, value := range slices.Concat(g.Input, g.Output) {
		for i, dimension := range dimensions(value) {
			dimension.Value = &protos.TensorShapeProto_Dimension_DimParam{DimParam: value.Name + ":" + string(rune('a'+i))}
		}
	}
}

// replaceMissingOperators spells out, in operators that onnx-gomlx has, those
// that face recognisers use and it lacks.
func replaceMissingOperators(g *protos.GraphProto) {
	var nodes []*protos.NodeProto
	add := func(operator, output string, inputs ...string) string {
		nodes = append(nodes, &protos.NodeProto{OpType: operator, Name: output, Input: inputs, Output: []string{output}})
		return output
	}
	for _, node := range g.Node {
		in, out := node.Input, node.Output
		switch {
		case node.OpType == "PRelu" && len(in) == 2 && len(out) == 1:
			positive := add("Relu", out[0]+":positive", in[0])
			negative := add("Sub", out[0]+":negative", in[0], positive)
			add("Add", out[0], positive, add("Mul", out[0]+":sloped", negative, in[1]))
		case node.OpType == "Dropout" && len(in) > 0 && len(out) > 0:
			add("Identity", out[0], in[0])
		case node.OpType == "Sum" && len(in) == 2 && len(out) == 1:
			add("Add", out[0], in...)
		default:
			nodes = append(nodes, node)
		}
	}
	g.Node = nodes
}
