// Package facefold does the program's jobs, on folders of photos or on feature files.
//
// [Open] reads items and their ratings into a [Dataset], which can score, suggest
// and audit, and gives a [Model] that predicts. [Evaluate] measures that. [Enroll]
// fills a [Gallery] that identifies people, and [Entropy] measures variety.
//
// [Load] and [Stream] only read items. Each [Collection] carries its [Source],
// which models and galleries keep so that new items are made the same way or refused.
//
// Build with GOEXPERIMENT=simd and -tags nodynamic. Without the first the
// arithmetic is about 35 times slower, which [CheckSIMD] reports.
package facefold
