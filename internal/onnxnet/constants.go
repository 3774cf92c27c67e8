package onnxnet

import (
	"encoding/binary"
	"slices"

	"github.com/gomlx/compute-onnx/support/protos"

	"facefold/internal/must"
	"facefold/internal/seq"
)

// foldConstants turns the nodes that only prepare weights into weights.
func (m *Model) foldConstants() {
	g := m.proto.Graph
	m.constants = map[string]*protos.TensorProto{}
	for _, weights := range g.Initializer {
		m.constants[weights.Name] = weights
	}
	g.Node = slices.DeleteFunc(g.Node, func(n *protos.NodeProto) bool {
		value := m.folded(node{n})
		if value != nil {
			value.Name, m.constants[n.Output[0]] = n.Output[0], value
		}
		return value != nil
	})
}

func (m *Model) folded(n node) *protos.TensorProto {
	switch {
	case n.OpType == "Constant" && n.attribute("value") != nil:
		return n.attribute("value").T
	case slices.ContainsFunc(n.Input, func(name string) bool { return name != "" && m.constants[name] == nil }):
	case n.OpType == "Identity" && m.floats(n.Input[0]) != nil:
		return floatTensor(m.floats(n.Input[0]), m.constants[n.Input[0]].Dims...)
	case n.OpType == "Reshape" && m.floats(n.Input[0]) != nil:
		if dims := elements[int64](m.constants[n.Input[1]], m.constants[n.Input[1]].Int64Data); len(dims) > 0 && slices.Min(dims) > 0 {
			return floatTensor(m.floats(n.Input[0]), dims...)
		}
	case n.OpType == "DequantizeLinear":
		return m.dequantized(n)
	}
	return nil
}

// dequantized takes one scale, one for each slice along an axis, or one for each block along it.
func (m *Model) dequantized(n node) *protos.TensorProto {
	x, scales := m.constants[n.Input[0]], m.floats(n.Input[1])
	levels := integers(x)
	if levels == nil || scales == nil {
		return nil
	}
	zeros := make([]int32, len(scales))
	if n.input(2) != "" {
		zeros = integers(m.constants[n.Input[2]])
	}
	length, inner, block := 1, 1, n.int("block_size", 0)
	if len(scales) > 1 {
		axis := (n.int("axis", 1) + len(x.Dims)) % len(x.Dims)
		length = int(x.Dims[axis])
		for _, size := range x.Dims[axis+1:] {
			inner *= int(size)
		}
	}
	values := make([]float32, len(levels))
	for line := range len(levels) / inner {
		first, step := line%length, 0
		if block > 0 && len(scales) > 1 {
			first, step = (line/length*((length+block-1)/block)+line%length/block)*inner, 1
		}
		for i := range inner {
			values[line*inner+i] = float32(levels[line*inner+i]-zeros[first+i*step]) * scales[first+i*step]
		}
	}
	return floatTensor(values, x.Dims...)
}

func floatTensor(values []float32, dims ...int64) *protos.TensorProto {
	return &protos.TensorProto{DataType: int32(protos.TensorProto_FLOAT), Dims: dims, FloatData: values}
}

// floats returns the values of a constant, or nil unless it is one of float32.
func (m *Model) floats(name string) []float32 {
	if t := m.constants[name]; t != nil && t.DataType == int32(protos.TensorProto_FLOAT) {
		return elements[float32](t, t.FloatData)
	}
	return nil
}

func integers(t *protos.TensorProto) []int32 {
	switch kind := protos.TensorProto_DataType(t.DataType); {
	case kind == protos.TensorProto_INT8 && t.RawData != nil:
		return seq.Map(t.RawData, func(b byte) int32 { return int32(int8(b)) })
	case kind == protos.TensorProto_UINT8 && t.RawData != nil:
		return seq.Map(t.RawData, func(b byte) int32 { return int32(b) })
	case kind == protos.TensorProto_INT8 || kind == protos.TensorProto_UINT8 || kind == protos.TensorProto_INT32:
		return elements[int32](t, t.Int32Data)
	}
	return nil
}

// elements returns a tensor's values, which are either listed or raw.
func elements[T any](t *protos.TensorProto, listed []T) []T {
	if len(t.RawData) == 0 {
		return listed
	}
	values := make([]T, len(t.RawData)/binary.Size(*new(T)))
	must.Get(binary.Decode(t.RawData, binary.LittleEndian, values))
	return values
}
