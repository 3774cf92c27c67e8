// Package onnxnet runs an ONNX network on one image at a time. It is right, or refused by the operator's name.
//
// A plain convolutional network runs on package convnet, and any other on GoMLX.
package onnxnet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Model is a parsed ONNX file.
type Model struct {
	// Input holds the four dimensions that the file declares, 0 where it leaves one open.
	Input [4]int
	// Outputs names the results.
	Outputs []string
	// CentresPixels is set if the model starts by subtracting a mean from values of 0 to 255.
	CentresPixels bool
	// Unchecked leaves each operator as onnx-gomlx has it, even where that is wrong. Stored features may have been made so.
	Unchecked bool

	proto     *protos.ModelProto
	constants map[string]*protos.TensorProto
}

// Parse reads the content of an ONNX file.
func Parse(data []byte) (_ *Model, err error) {
	m := &Model{proto: &protos.ModelProto{}}
	if err := proto.Unmarshal(data, m.proto); err != nil || len(m.proto.GetGraph().GetOutput()) == 0 {
		return nil, errors.New("not an ONNX model, or one that is cut short")
	}
	g := m.proto.Graph
	if slices.ContainsFunc(g.Initializer, func(weights *protos.TensorProto) bool { return len(weights.ExternalData) > 0 }) {
		return nil, errors.New("the weights are in a separate file: join them with onnx.save(onnx.load(OLD), NEW) in Python")
	}
	defer explain(&err)
	defer must.Recover(&err)
	m.foldConstants()
	// Older exporters list every weight as an input, and quantisers leave those that they have replaced.
	used := seq.Set(slices.Concat(seq.Map(g.Node, (*protos.NodeProto).GetInput)...))
	g.Input = slices.DeleteFunc(g.Input, func(input *protos.ValueInfoProto) bool { return m.constants[input.Name] != nil || !used[input.Name] })
	if len(g.Input) != 1 || len(dimensions(g.Input[0])) != len(m.Input) {
		return nil, errors.New("it must take one input, a batch of images with four dimensions")
	}
	for i, dimension := range dimensions(g.Input[0]) {
		m.Input[i] = max(int(dimension.GetDimValue()), 0)
	}
	m.Outputs = seq.Map(g.Output, (*protos.ValueInfoProto).GetName)
	m.CentresPixels = slices.ContainsFunc(g.Node, func(n *protos.NodeProto) bool {
		if n.OpType != "Sub" || n.Input[0] != g.Input[0].Name {
			return false
		}
		mean := m.floats(n.Input[1])
		return len(mean) > 0 && mean[0] > 1 // too large for values of 0 to 1
	})
	return m, nil
}

func dimensions(value *protos.ValueInfoProto) []*protos.TensorShapeProto_Dimension {
	return value.GetType().GetTensorType().GetShape().GetDim()
}

func explain(err *error) {
	if *err != nil {
		*err = fmt.Errorf("the ONNX model cannot be run: %w", *err)
	}
}

// Has tells whether an operator gives a value of this name. Any such can serve as an output.
func (m *Model) Has(name string) bool {
	return slices.ContainsFunc(m.proto.Graph.Node, func(n *protos.NodeProto) bool { return slices.Contains(n.Output, name) })
}

// Layout is the shape of a network's input.
type Layout struct {
	Height, Width, Planes int
	ChannelsLast          bool
}

// Network computes the flattened outputs for an image, given with a row for each pixel. It is safe for concurrent use.
// A convolutional one takes any size, and any other the size that it was loaded for.
type Network func(pixels matrix.F32, width int) ([][]float32, error)

// Load prepares to compute the named outputs.
func (m *Model) Load(in Layout, outputs ...string) (_ Network, err error) {
	defer explain(&err)
	defer must.Recover(&err)
	nodes := needed(m.proto.Graph.Node, outputs)
	if !m.Unchecked {
		if err := checkOperators(nodes); err != nil {
			return nil, err
		}
	}
	run, plain := m.onConvnet(in, nodes, outputs)
	if !plain {
		run = m.onGoMLX(in, m.rewritten(in, nodes), outputs)
	}
	return func(pixels matrix.F32, width int) (_ [][]float32, err error) {
		defer explain(&err)
		defer must.Recover(&err)
		return run(pixels, width), nil
	}, nil
}

// A runner is a [Network] that panics.
type runner func(pixels matrix.F32, width int) [][]float32

// needed leaves out the nodes that none of the outputs depends on.
func needed(nodes []*protos.NodeProto, outputs []string) (kept []*protos.NodeProto) {
	wanted := seq.Set(outputs)
	for _, n := range slices.Backward(nodes) {
		if n.OpType == "If" { // its branches may use anything
			return nodes
		}
		if slices.ContainsFunc(n.Output, func(name string) bool { return name != "" && wanted[name] }) {
			kept = append(kept, n)
			for _, input := range n.Input {
				wanted[input] = true
			}
		}
	}
	slices.Reverse(kept)
	return kept
}
