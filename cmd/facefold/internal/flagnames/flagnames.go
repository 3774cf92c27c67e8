// Package flagnames words the library's messages for people who use the program or its page.
package flagnames

import "strings"

// In turns the names of the library's options, as a message gives them, into the flags that set them.
func In(message string) string { return replacer.Replace(message) }

// A name stands before any other that it begins with.
var replacer = strings.NewReplacer(
	"FeatureOptions.IDs", "--ids",
	"FeatureOptions.Var", "--var",
	"FeatureOptions.Transpose", "--transpose",
	"Layout.Values", "--column",
	"Layout.Classes", "--classes",
	"LearnRequest.Rater", "--rater",
	"LearnRequest.Describe", "--describe",
	"Layout.Items", "--id-column",
	"Layout.Name", "--name",
	"Layout.Rater", "--rater-column",
	"Layout.Trait", "--trait-column",
	"Layout.Form", "--as",
	"Layout.Where", "--where",
	"Layout.Missing", "--missing",
	"Settings.Scale", "--scale",
	"Settings.Encoder", "--encoder",
	"Settings.Crop", "--crop",
	"Settings.Precision", "--precision",
	"Settings.Device", "--device",
	"KnownPeople.By", "--by",
	"EntropyRequest.By", "--by",
	"DuplicatesRequest.Likeness", "--likeness",
	"NamesRequest.By", "--by",
	"LearnRequest.Ratings", "--ratings",
	"Scored.Scores", "--scores",
	"Attributes.Table", "--by",
	"SuggestRequest.Top", "--top",
	"SelectRequest.Top", "--top",
	"SelectRequest.Bottom", "--bottom",
	"SelectRequest.Balance", "--balance",
	"SelectRequest.By", "--by",
	"SelectRequest.Where", "--where",
	"SelectRequest.Search", "--search",
	"SelectRequest.Each", "--each",
	"SelectRequest.Varied", "--varied",
	"SelectRequest.Sure", "--sure",
	"SelectRequest.Show", "--show",
	"SelectRequest.Add", "--add",
	"SelectRequest.Replace", "--replace",
	"SelectRequest.KeepUnlike", "--keep-unlike",
	"SelectRequest.Match", "--match",
	"SelectRequest.KeepDuplicates", "--keep-duplicates",
	"ONNX.Output", "--onnx-output",
	"ONNX.Size", "--onnx-size",
	"ONNX.Channels", "--onnx-channels",
	"ONNX.Mean", "--onnx-mean",
	"ONNX.Std", "--onnx-std",
)
