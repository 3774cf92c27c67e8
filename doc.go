// Package facefold does the program's jobs, on a [library.Library] of photos or features.
//
// Each job is a function of a context, a library and a request, and returns values.
// [Learn] joins the items to their ratings, and its [Dataset] scores, suggests and audits.
// [Predict] applies a [Model], and [Evaluate] measures one. [Select], [FindDuplicates] and
// [WriteStars] act on scores. [GroupPeople], [Enroll] and [Identify] tell whom faces show,
// and [Entropy] measures variety. A result's method Table gives what the program prints.
//
// A job takes from the library's project whatever its request leaves out.
// An int that stands for an item is its place in the result's [library.Collection].
//
// Build with GOEXPERIMENT=simd and -tags nodynamic. Without the first the
// arithmetic is about 35 times slower, which [CheckSIMD] reports.
package facefold
