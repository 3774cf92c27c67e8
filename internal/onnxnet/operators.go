package onnxnet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute-onnx/support/protos"

	"facefold/internal/seq"
)

// operators lists those that run, each with the attributes that are heeded or do not matter.
// onnx-gomlx passes over an attribute that it does not know, so any other is refused.
var operators = func() map[string][]string {
	const window, reduce = "auto_pad dilations kernel_shape pads strides", "axes keepdims noop_with_empty_axes"
	table := map[string][]string{}
	for names, attributes := range map[string]string{
		"Abs Add And Ceil Cos Div DynamicQuantizeLinear Equal Erf Exp Expand Floor GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual " +
			"HardSwish Identity IsNaN Less LessOrEqual Log MatMul MatMulInteger Max Min Mul Neg Not Or Pow PRelu QLinearMatMul Range " +
			"Reciprocal Relu Sigmoid Sign Sin Size Softplus Sqrt Sub Sum Tanh Tile Where Xor": "",
		"Concat DequantizeLinear Flatten Gather GatherElements LogSoftmax QuantizeLinear Softmax": "axis",
		"ReduceL2 ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum":            reduce,

		"ArgMax ArgMin": "axis keepdims select_last_index", "Constant ConstantOfShape": "value", "Elu LeakyRelu": "alpha",
		"Squeeze Unsqueeze": "axes", "Conv ConvInteger": window + " group", "ConvTranspose": window + " group output_padding output_shape",
		"AveragePool": window + " ceil_mode count_include_pad", "MaxPool": window + " ceil_mode storage_order",
		"BatchNormalization": "epsilon momentum training_mode spatial is_test", "InstanceNormalization": "epsilon",
		"LayerNormalization": "axis epsilon stash_type", "LpNormalization": "axis p",
		"Cast": "saturate to", "Clip": "min max", "CumSum": "exclusive reverse", "Dropout": "ratio seed is_test", "Einsum": "equation",
		"GatherND": "batch_dims", "Gelu": "approximate", "Gemm": "alpha beta transA transB", "GridSample": "align_corners mode padding_mode",
		"HardSigmoid": "alpha beta", "If": "else_branch then_branch", "Mod": "fmod", "Pad": "mode pads value", "Reshape": "allowzero",
		"Resize":    "antialias coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
		"ScatterND": "reduction", "Selu": "alpha gamma", "Shape": "start end", "Slice": "starts ends axes", "Split": "axis split num_outputs",
		"Transpose": "perm", "Trilu": "upper", "Upsample": "mode scales",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = strings.Fields(attributes)
		}
	}
	return table
}()

func checkOperators(nodes []*protos.NodeProto) error {
	for _, n := range nodes {
		known, runs := operators[n.OpType]
		if !runs || n.Domain != "" && n.Domain != "ai.onnx" {
			return fmt.Errorf("the operator %s is not supported", strings.TrimPrefix(n.Domain+"."+n.OpType, "."))
		}
		for _, a := range n.Attribute {
			if !slices.Contains(known, a.Name) {
				return node{n}.refusal(a.Name)
			}
			for _, inner := range a.G.GetNode() {
				if rewrites[inner.OpType] != nil {
					return fmt.Errorf("the operator %s is not supported inside %s", inner.OpType, n.OpType)
				}
			}
			if err := checkOperators(a.G.GetNode()); err != nil {
				return err
			}
		}
	}
	return nil
}

// node reads an operator's attributes, each with its default.
type node struct{ *protos.NodeProto }

func (n node) refusal(what string) error {
	return fmt.Errorf("the operator %s is not supported with this %s", n.OpType, what)
}

// input returns "" for one that is left out.
func (n node) input(i int) string {
	if i < len(n.Input) {
		return n.Input[i]
	}
	return ""
}

func (n node) attribute(name string) *protos.AttributeProto {
	if at := slices.IndexFunc(n.Attribute, func(a *protos.AttributeProto) bool { return a.Name == name }); at >= 0 {
		return n.Attribute[at]
	}
	return nil
}

func attributeOr[T any](n node, name string, otherwise T, value func(*protos.AttributeProto) T) T {
	if a := n.attribute(name); a != nil {
		return value(a)
	}
	return otherwise
}

func (n node) int(name string, otherwise int) int {
	return int(attributeOr(n, name, int64(otherwise), (*protos.AttributeProto).GetI))
}

func (n node) float(name string, otherwise float32) float32 {
	return attributeOr(n, name, otherwise, (*protos.AttributeProto).GetF)
}

func (n node) text(name, otherwise string) string {
	return string(attributeOr(n, name, []byte(otherwise), (*protos.AttributeProto).GetS))
}

func (n node) ints(name string, otherwise ...int) []int {
	return attributeOr(n, name, otherwise, func(a *protos.AttributeProto) []int { return seq.Map(a.Ints, func(i int64) int { return int(i) }) })
}

func (n node) drop(names ...string) {
	n.Attribute = slices.DeleteFunc(n.Attribute, func(a *protos.AttributeProto) bool { return slices.Contains(names, a.Name) })
}

func (n node) setInts(name string, values ...int) {
	n.drop(name)
	n.Attribute = append(n.Attribute, &protos.AttributeProto{Name: name, Type: protos.AttributeProto_INTS, Ints: wide(values)})
}

func wide(values []int) []int64 { return seq.Map(values, func(i int) int64 { return int64(i) }) }
