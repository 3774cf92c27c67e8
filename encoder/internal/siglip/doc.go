// Package siglip runs the two towers of SigLIP 2 (Tschannen et al., 2025),
// on patches of 16 pixels.
//
// The network is written once, a plain function for each layer. Its dense
// layers are either float32 on GoMLX or 8-bit integers from package quantized;
// attention and layer norms are always float32 on GoMLX. Each pass takes one
// photo or one text, so no result depends on a batch. A pass may merge alike
// tokens after some blocks, to save time.
package siglip
