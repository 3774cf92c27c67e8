// Package facefold turns folders of photos and feature files into the items
// that the other packages work on: score estimates a rating for every item
// from a few, entropy measures how varied they are, and identify names people.
//
// [Load] reads all the items, and [Stream] reads them a batch at a time. Each
// [Collection] carries its [Source]; keep that with a model, and pass it as
// [Options.Like] so that new items are made the same way or refused.
//
// Build with GOEXPERIMENT=simd and -tags nodynamic. Without the first the
// arithmetic is about 35 times slower, which [CheckSIMD] reports.
package facefold
