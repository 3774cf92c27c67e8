// Package score estimates a rating for every item from the ratings of a few,
// by Gaussian process regression.
//
// [Prepare] does the work that does not depend on the ratings, once.
// [Items.Fit] then tunes a method on some [Ratings]; the [Fit] gives each
// item's [Estimate], a [Summary] of how far to trust them, the items worth
// rating next, the ratings that look wrong, and a [Model] for new items.
//
// The method is the prior, and the kind of rating is the likelihood. LGC, FME
// and NFME follow Dornaika, Wang, Arganda-Carreras, Elorza and Moujahid, "Toward
// graph-based semi-supervised face beauty prediction" (2020). The formulas are in docs/methods.md.
package score
