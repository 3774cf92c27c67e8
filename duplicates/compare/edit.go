package compare

// Edit is what was done to make a copy from its original.
type Edit int

// The edits. With NoEdit, nothing tells which of two copies came first.
const (
	NoEdit Edit = iota
	Damaged
	Cropped
	Smaller
	Grey
	Watermarked
	Flattened
	Shallow
	Bare
	Framed
	Enlarged
	Recompressed
	Converted
	Dithered
	Sharpened
	Blurred
	Stripped
	Sideways
)

// String gives the words that go before "copy".
func (e Edit) String() string {
	return [...]string{
		NoEdit:       "an equal",
		Damaged:      "a damaged",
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
		Sideways:     "a sideways",
		Shallow:      "an 8-bit",
		Bare:         "a bare",
		Stripped:     "an undated",
	}[e]
}
