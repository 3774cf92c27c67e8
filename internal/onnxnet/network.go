// Package onnxnet runs an ONNX network that takes one batch of images, on GoMLX.
package onnxnet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/onnx-gomlx/onnx/parser"
	"google.golang.org/protobuf/proto"

	"facefold/internal/seq"
	_ "facefold/internal/sme" // before GoMLX picks its kernels
)

// Model is a parsed ONNX file.
type Model struct {
	// Input holds the four dimensions that the file declares, 0 where it leaves one open.
	Input [4]int
	// Outputs names the results.
	Outputs []string
	// CentresPixels is set if the model starts by subtracting a mean from values of 0 to 255.
	CentresPixels bool

	proto protos.ModelProto
}

// Parse reads the content of an ONNX file.
func Parse(data []byte) (*Model, error) {
	m := &Model{}
	if err := proto.Unmarshal(data, &m.proto); err != nil || len(m.proto.GetGraph().GetOutput()) == 0 {
		return nil, errors.New("not an ONNX model, or one that is cut short")
	}
	g := m.proto.Graph
	for _, weights := range g.Initializer {
		if len(weights.ExternalData) > 0 {
			return nil, errors.New("the weights are in a separate file: join them with onnx.save(onnx.load(OLD), NEW) in Python")
		}
	}
	dropWeightInputs(g)
	if len(g.Input) != 1 || len(dimensions(g.Input[0])) != len(m.Input) {
		return nil, errors.New("the model must take one input, a batch of images with four dimensions")
	}
	for i, dimension := range dimensions(g.Input[0]) {
		m.Input[i] = max(int(dimension.GetDimValue()), 0)
	}
	m.Outputs = seq.Map(g.Output, (*protos.ValueInfoProto).GetName)
	m.CentresPixels = centresPixels(g)
	forgetSizes(g)
	replaceMissingOperators(g)
	return m, nil
}

// centresPixels looks for a subtraction, from the input, of a constant too large for values of 0 to 1.
func centresPixels(g *protos.GraphProto) bool {
	firstValue := map[string]float32{}
	note := func(name string, constant *protos.TensorProto) {
		if values := constant.GetFloatData(); len(values) > 0 {
			firstValue[name] = values[0]
		} else if raw := constant.GetRawData(); len(raw) >= 4 && constant.DataType == int32(protos.TensorProto_FLOAT) {
			firstValue[name] = math.Float32frombits(binary.LittleEndian.Uint32(raw))
		}
	}
	for _, weights := range g.Initializer {
		note(weights.Name, weights)
	}
	for _, node := range g.Node {
		if node.OpType == "Constant" && len(node.Attribute) == 1 && len(node.Output) == 1 {
			note(node.Output[0], node.Attribute[0].T)
		}
		if node.OpType == "Sub" && len(node.Input) == 2 && node.Input[0] == g.Input[0].Name {
			return firstValue[node.Input[1]] > 1
		}
	}
	return false
}

// Network computes a model's outputs. It is safe for concurrent use.
type Network struct{ exec *model.Exec }

// Load prepares to compute the named outputs.
func (m *Model) Load(outputs ...string) (_ *Network, err error) {
	defer explain(&err)
	data, err := proto.Marshal(&m.proto)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(data)
	if err != nil {
		return nil, err
	}
	store := model.NewStore()
	if err := parsed.VariablesToScope(store.RootScope()); err != nil {
		return nil, err
	}
	backend, err := gobackend.New("")
	if err != nil {
		return nil, err
	}
	names, shapes := parsed.Inputs()
	exec, err := model.NewExec(backend, store, func(scope *model.Scope, images *graph.Node) []*graph.Node {
		inputs := map[string]*graph.Node{names[0]: graph.ConvertDType(images, shapes[0].DType)}
		results := parsed.CallGraph(scope, images.Graph(), inputs, outputs...)
		for i := range results {
			results[i] = graph.ConvertDType(results[i], dtypes.Float32)
		}
		return results
	})
	return &Network{exec}, err
}

// Run returns the flattened outputs for a batch of the given shape. Each new
// shape is compiled once, so callers should keep to a few.
func (n *Network) Run(batch []float32, shape [4]int) (_ [][]float32, err error) {
	defer explain(&err)
	input := tensors.FromFlatDataAndDimensions(batch, shape[:]...)
	defer input.MustFinalizeAll()
	results, err := n.exec.Call(input)
	if err != nil {
		return nil, err
	}
	outputs := make([][]float32, len(results))
	for i, result := range results {
		outputs[i] = tensors.MustCopyFlatData[float32](result)
		result.MustFinalizeAll()
	}
	return outputs, nil
}

// explain turns GoMLX's panics and long reports into an error of one line.
func explain(err *error) {
	var cause any = *err
	if panicked := recover(); panicked != nil {
		cause = panicked
	}
	if cause != nil {
		line, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
		*err = fmt.Errorf("the ONNX model cannot be run: %s", line)
	}
}

func dimensions(value *protos.ValueInfoProto) []*protos.TensorShapeProto_Dimension {
	return value.GetType().GetTensorType().GetShape().GetDim()
}

// dropWeightInputs undoes the habit of older exporters of listing every weight as an input.
func dropWeightInputs(g *protos.GraphProto) {
	isWeight := seq.Set(seq.Map(g.Initializer, (*protos.TensorProto).GetName))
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
