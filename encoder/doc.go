// Package encoder turns photos into features: with SigLIP 2's vision tower,
// with a face recogniser, with a network in an ONNX file, or as plain pixels.
//
// [Open] checks the settings, and [Encoder.Embed] gives the features of some
// photos. Weights are downloaded and loaded only once a photo needs them. A photo's
// features depend neither on the other photos nor on the number of threads, so
// the package library can keep them under the photo's content and [Encoder.Recipe].
package encoder
