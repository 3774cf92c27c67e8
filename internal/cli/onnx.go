package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"facefold/encoder"
)

// addONNXFlags adds the flags that say how --encoder FILE.onnx wants its input.
func addONNXFlags(cmd *cobra.Command, onnx *encoder.ONNX) {
	cmd.Flags().IntVar(&onnx.Size, "onnx-size", 0, "the side of an ONNX encoder's input in `PIXELS`, if its file leaves it open")
	choiceFlag(cmd, &onnx.Channels, "onnx-channels", "an ONNX encoder's channel order (default rgb)", encoder.RGB, encoder.BGR)
	cmd.Flags().Var((*perChannel)(&onnx.Mean), "onnx-mean", "subtracted from an ONNX encoder's pixels of 0 to 255 (default 127.5, or 0 if the model does that itself)")
	cmd.Flags().Var((*perChannel)(&onnx.Std), "onnx-std", "what they are then divided by (default 127.5, or 1)")
	cmd.MarkFlagsRequiredTogether("onnx-mean", "onnx-std")
}

// perChannel is the value of a flag that takes one number, or one for each channel.
type perChannel [3]float64

func (p *perChannel) String() string { return "" }
func (p *perChannel) Type() string   { return "N[,N,N]" }

func (p *perChannel) Set(text string) (err error) {
	words := strings.Split(text, ",")
	for c := range p {
		if p[c], err = strconv.ParseFloat(strings.TrimSpace(words[c%len(words)]), 64); err != nil || len(words) != 1 && len(words) != 3 {
			return errors.New("give one number, or three with commas between them")
		}
	}
	return nil
}
