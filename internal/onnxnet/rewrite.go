package onnxnet

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/gomlx/core/tensors"
	"google.golang.org/protobuf/proto"

	"facefold/internal/seq"
)

// A rewriter spells out what onnx-gomlx lacks or gets wrong, in operators that it has. It panics to refuse.
type rewriter struct {
	*Model
	in    Layout
	nodes []*protos.NodeProto
}

// rewrites gives, for each such operator, a function that adds nodes and returns the name of their result.
var rewrites = map[string]func(*rewriter, node) string{
	"PRelu": (*rewriter).prelu, "Sum": (*rewriter).sum, "Clip": (*rewriter).clip, "Pad": (*rewriter).pad, "Slice": (*rewriter).slice,
	"Conv": (*rewriter).windowed, "MaxPool": (*rewriter).windowed, "AveragePool": (*rewriter).windowed,
	"Resize": (*rewriter).resize, "Upsample": (*rewriter).resize, "BatchNormalization": (*rewriter).batchNorm,
	"LpNormalization": (*rewriter).normalise, "GlobalMaxPool": (*rewriter).globalMaxPool,
	"Dropout": func(_ *rewriter, n node) string { return n.Input[0] },
}

func (m *Model) rewritten(in Layout, nodes []*protos.NodeProto) []*protos.NodeProto {
	r := &rewriter{Model: m, in: in}
	for _, original := range nodes {
		rewrite := rewrites[original.OpType]
		if rewrite == nil || m.Unchecked && (original.OpType == "Clip" || original.OpType == "Resize") {
			r.nodes = append(r.nodes, original)
			continue
		}
		result := rewrite(r, node{proto.CloneOf(original)})
		r.nodes = append(r.nodes, &protos.NodeProto{OpType: "Identity", Input: []string{result}, Output: original.Output[:1]})
	}
	return r.nodes
}

// keep adds a node under a new name for its result.
func (r *rewriter) keep(n node) string {
	n.Output = []string{fmt.Sprint("rewritten:", len(r.nodes))}
	r.nodes = append(r.nodes, n.NodeProto)
	return n.Output[0]
}

func (r *rewriter) add(operator string, inputs ...string) string {
	return r.keep(node{&protos.NodeProto{OpType: operator, Input: inputs}})
}

func (r *rewriter) constant(t *protos.TensorProto) string {
	t.Name = fmt.Sprint("constant:", len(r.constants))
	r.constants[t.Name] = t
	return t.Name
}

func (r *rewriter) scalar(value float32) string { return r.constant(floatTensor([]float32{value})) }

func (r *rewriter) list(values []int) string {
	return r.constant(&protos.TensorProto{DataType: int32(protos.TensorProto_INT64), Dims: []int64{int64(len(values))}, Int64Data: wide(values)})
}

// probe returns a value, and its shape, for a blank image.
func (r *rewriter) probe(name string) (values []float32, shape []int) {
	if constant := r.floats(name); constant != nil {
		return constant, seq.Map(r.constants[name].Dims, func(size int64) int { return int(size) })
	}
	output := r.add("Identity", name)
	result := r.compile(r.in, r.nodes, []string{output})(make([]float32, r.in.Height*r.in.Width*r.in.Planes))[0]
	defer result.MustFinalizeAll()
	return tensors.MustCopyFlatData[float32](result), result.Shape().Dimensions
}

func (r *rewriter) opset() int {
	at := slices.IndexFunc(r.proto.OpsetImport, func(o *protos.OperatorSetIdProto) bool { return o.Domain == "" || o.Domain == "ai.onnx" })
	return int(r.proto.OpsetImport[at].Version)
}

func (r *rewriter) prelu(n node) string {
	positive := r.add("Relu", n.Input[0])
	return r.add("Add", positive, r.add("Mul", r.add("Sub", n.Input[0], positive), n.Input[1]))
}

func (r *rewriter) sum(n node) string {
	total := n.Input[0]
	for _, term := range n.Input[1:] {
		total = r.add("Add", total, term)
	}
	return total
}

// Before opsets 10 and 11, these three take attributes where they now take inputs.

func (r *rewriter) clip(n node) string {
	if len(n.Attribute) == 0 {
		return r.keep(n)
	}
	return r.add("Clip", n.Input[0], r.scalar(n.float("min", -math.MaxFloat32)), r.scalar(n.float("max", math.MaxFloat32)))
}

func (r *rewriter) pad(n node) string {
	if mode := n.text("mode", "constant"); mode != "constant" && mode != "reflect" {
		panic(n.refusal("mode"))
	}
	if pads := n.ints("pads"); pads != nil {
		n.Input = []string{n.Input[0], r.list(pads), r.scalar(n.float("value", 0))}
		n.drop("pads", "value")
	}
	return r.keep(n)
}

func (r *rewriter) slice(n node) string {
	starts := n.ints("starts")
	if starts == nil {
		return r.keep(n)
	}
	return r.add("Slice", n.Input[0], r.list(starts), r.list(n.ints("ends")), r.list(n.ints("axes", seq.UpTo(len(starts))...)))
}

func (r *rewriter) batchNorm(n node) string {
	if n.int("spatial", 1) != 1 || n.int("training_mode", 0) != 0 {
		panic(n.refusal("mode"))
	}
	n.drop("momentum")
	return r.keep(n)
}

func (r *rewriter) normalise(n node) string {
	if n.int("p", 2) != 2 {
		panic(n.refusal("p"))
	}
	length := node{&protos.NodeProto{OpType: "ReduceL2", Input: n.Input}}
	length.setInts("axes", n.int("axis", -1))
	return r.add("Div", n.Input[0], r.keep(length))
}

func (r *rewriter) globalMaxPool(n node) string {
	_, shape := r.probe(n.Input[0])
	n.OpType = "MaxPool"
	n.setInts("kernel_shape", shape[2:]...)
	return r.keep(n)
}

// windowed turns each way of padding a window into plain pads.
func (r *rewriter) windowed(n node) string {
	auto, ceiling, counted := n.text("auto_pad", "NOTSET"), n.int("ceil_mode", 0) == 1, n.int("count_include_pad", 0) == 1
	dilated := slices.ContainsFunc(n.ints("dilations"), func(d int) bool { return d != 1 })
	if n.OpType == "AveragePool" && dilated || n.int("storage_order", 0) != 0 || len(n.Output) > 1 && n.Output[1] != "" {
		panic(n.refusal("kind of window"))
	}
	n.drop("auto_pad", "ceil_mode", "count_include_pad")
	if !strings.HasPrefix(auto, "SAME") && !ceiling && !counted {
		return r.keep(n)
	}
	_, shape := r.probe(n.Input[0])
	size, axes := n.ints("kernel_shape"), len(shape)-2
	if size == nil {
		_, size = r.probe(n.Input[1])
		size = size[2:]
	}
	ones := slices.Repeat([]int{1}, axes)
	pads, beyond := n.ints("pads", make([]int, 2*axes)...), make([]int, 2*axes)
	for a, length := range shape[2:] {
		span, stride := (size[a]-1)*n.ints("dilations", ones...)[a]+1, n.ints("strides", ones...)[a]
		if strings.HasPrefix(auto, "SAME") {
			total := max((length-1)/stride*stride+span-length, 0)
			if pads[a] = total / 2; auto == "SAME_LOWER" {
				pads[a] = total - total/2
			}
			pads[axes+a] = total - pads[a]
		}
		// Rounding up adds a last window, unless that would start in the padding.
		room := length + pads[a] + pads[axes+a] - span
		if last := (room + stride - 1) / stride * stride; ceiling && last < length+pads[a] {
			beyond[axes+a] = last - room
		}
	}
	if counted { // these zeros count towards a mean, and the window's own padding does not
		n.Input[0], pads = r.add("Pad", n.Input[0], r.list(slices.Concat([]int{0, 0}, pads[:axes], []int{0, 0}, pads[axes:]))), make([]int, 2*axes)
	}
	n.setInts("pads", seq.Tabulate(2*axes, func(i int) int { return pads[i] + beyond[i] })...)
	return r.keep(n)
}
