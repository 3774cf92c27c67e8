package compare

// Edit is what was done to make a copy from its original.
type Edit int

// The edits. With NoEdit, nothing tells which of two copies came first.
const (
	NoEdit Edit = iota
	Cropped
	Smaller
	Grey
	Watermarked
	Flattened
	Framed
	Enlarged
	Recompressed
	Converted
	Dithered
	Sharpened
	Blurred
	Clipped
	Stripped
)

// String gives the words that go before "copy".
func (e Edit) String() string {
	return [...]string{
		NoEdit:       "an equal",
		Cropped:      "a cropped",
		Smaller:      "a smaller",
		Grey:         "a grey",
		Watermarked:  "a watermarked",
		Flattened:    "an opaque",
		Framed:       "a framed",
		Enlarged:     "an enlarged",
		Recompressed: "a recompressed",
		Converted:    "a converted",
		Dithered:     "a dithered or noisier",
		Sharpened:    "a sharpened",
		Blurred:      "a blurred",
		Clipped:      "a higher-contrast",
		Stripped:     "an undated",
	}[e]
}
