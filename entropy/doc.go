// Package entropy estimates the intrinsic dimension m and the Rényi entropy of
// the distribution that some rows were drawn from, each with a 95% interval.
//
// Both come from the length of the k-nearest-neighbour graph, L = Σᵢ Σᵣ dᵢᵣ^γ.
// Over random subsets of p rows, log E[L] = (1 − γ/m)·log p + (γ/m)·H + log β,
// where H is the entropy of order α = (m − γ)/m (Costa and Hero, "Manifold
// learning using k-nearest neighbor graphs", ICASSP 2004). E[L] is computed
// exactly, for every p, from one neighbour search.
//
// That law holds as the edges become short, so the figures are calibrated by
// following them to an edge length of zero. The intervals come from the
// disagreement between disjoint halves of the rows, which are independent
// samples however much neighbour distances depend on one another.
//
// [Compare] tells how far groups of rows differ, from the share of the same graph's edges that join them.
package entropy
