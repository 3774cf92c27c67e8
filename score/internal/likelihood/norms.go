package likelihood

import "facefold/score/internal/stats"

// Unexplained returns the variance of a panel's true means about the held-out scores,
// and the part of it that comes from the posterior's doubt, which more ratings would lessen.
func (fit Fit) Unexplained() (all, learnable float64) {
	doubt := stats.Mean(fit.Posterior.Variance)
	noise := fit.Posterior.Noise * stats.Mean(fit.Observations.Noise)
	learnable = fit.missed() * doubt / (doubt + noise)
	return max(fit.unexplained(), learnable), learnable
}
