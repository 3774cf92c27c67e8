// Package encoder turns photos into features: with SigLIP 2's vision tower,
// with a network in an ONNX file, or as plain pixels.
//
// [Open] checks the settings, and [Embedder.Embed] yields the features of each
// photo. They are cached by the photo's content and the settings, and weights
// are downloaded and loaded only once a photo is not in the cache. A photo's
// features depend neither on the other photos nor on the number of threads.
package encoder
