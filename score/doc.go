// Package score estimates a rating for every item from the ratings of a few.
//
// [Prepare] does the work that does not depend on the ratings, once.
// [Items.Fit] then tunes a method on some [Ratings]; the [Fit] gives each
// item's [Estimate], a [Summary] of how far to trust them, the items worth
// rating next, the ratings that look wrong, and a [Model] for new items.
//
// Most methods are a Gaussian prior on the scores plus an unknown constant.
// Each has a file that builds its prior; the posterior, the tuning by evidence
// and the conformal intervals are shared. LGC, FME and NFME follow Dornaika,
// Wang, Arganda-Carreras, Elorza and Moujahid, "Toward graph-based
// semi-supervised face beauty prediction" (2020). The formulas are in docs/methods.md.
package score
