package onnxnet

import (
	"slices"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/gomlx/compute"
	"github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/onnx-gomlx/onnx/parser"
	"google.golang.org/protobuf/proto"

	"facefold/internal/linalg"
	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/matrix"
)

// GoMLX's blocked convolution crashes the garbage collector. Its only other switch is read before this package starts.
//
//go:linkname blockedConvolution github.com/gomlx/compute/internal/gobackend/conv.nchwcEnabledEnv
var blockedConvolution bool

var backend = sync.OnceValue(func() compute.Backend {
	blockedConvolution = false
	return linalg.SerialBackend()
})

func (m *Model) onGoMLX(in Layout, nodes []*protos.NodeProto, outputs []string) runner {
	call := m.compile(in, nodes, outputs)
	return func(pixels matrix.F32, _ int) [][]float32 {
		if !in.ChannelsLast {
			pixels = pixels.Transpose()
		}
		return seq.Map(call(pixels.Data), func(result *tensors.Tensor) []float32 {
			defer result.MustFinalizeAll()
			return tensors.MustCopyFlatData[float32](result)
		})
	}
}

// compile returns a function from an input, in the network's own order, to the outputs in float32.
func (m *Model) compile(in Layout, nodes []*protos.NodeProto, outputs []string) func([]float32) []*tensors.Tensor {
	shape := []int{1, in.Planes, in.Height, in.Width}
	if in.ChannelsLast {
		shape = []int{1, in.Height, in.Width, in.Planes}
	}
	input := proto.CloneOf(m.proto.Graph.Input[0])
	for i, dimension := range dimensions(input) {
		dimension.Value = &protos.TensorShapeProto_Dimension_DimValue{DimValue: int64(shape[i])}
	}
	g := &protos.GraphProto{Node: needed(nodes, outputs), Input: []*protos.ValueInfoProto{input}}
	for _, name := range outputs {
		g.Output = append(g.Output, &protos.ValueInfoProto{Name: name, Type: input.Type})
	}
	g.Initializer = m.constantsOf(g.Node, outputs)
	parsed := must.Get(parser.Parse(must.Get(proto.Marshal(&protos.ModelProto{IrVersion: m.proto.IrVersion, OpsetImport: m.proto.OpsetImport, Graph: g}))))
	store := model.NewStore()
	must.Succeed(parsed.VariablesToScope(store.RootScope()))
	_, declared := parsed.Inputs()
	exec := must.Get(model.NewExec(backend(), store, func(scope *model.Scope, image *graph.Node) []*graph.Node {
		results := parsed.CallGraph(scope, image.Graph(), map[string]*graph.Node{input.Name: graph.ConvertDType(image, declared[0].DType)}, outputs...)
		return seq.Map(results, func(result *graph.Node) *graph.Node { return graph.ConvertDType(result, dtypes.Float32) })
	}))
	return func(values []float32) []*tensors.Tensor {
		image := tensors.FromFlatDataAndDimensions(values, shape...)
		defer image.MustFinalizeAll()
		return must.Get(exec.Call(image))
	}
}

// constantsOf lists those that some nodes use, in their branches too.
func (m *Model) constantsOf(nodes []*protos.NodeProto, names []string) []*protos.TensorProto {
	for nodes = slices.Clone(nodes); len(nodes) > 0; nodes = nodes[1:] {
		names = slices.Concat(names, nodes[0].Input)
		for _, a := range nodes[0].Attribute {
			nodes = append(nodes, a.G.GetNode()...)
		}
	}
	return seq.Filter(seq.Map(seq.Distinct(names), func(name string) *protos.TensorProto { return m.constants[name] }), func(t *protos.TensorProto) bool { return t != nil })
}
