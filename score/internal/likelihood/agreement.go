package likelihood

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/score/internal/stats"
)

// Agreement says how far raters agree, as intraclass correlations of absolute agreement with their 95% intervals.
type Agreement struct {
	Raters     int     `json:"raters"`
	Single     float64 `json:"icc_single"`
	SingleLow  float64 `json:"icc_single_low"`
	SingleHigh float64 `json:"icc_single_high"`
	Mean       float64 `json:"icc_mean"`
	MeanLow    float64 `json:"icc_mean_low"`
	MeanHigh   float64 `json:"icc_mean_high"`
}

func (e *raterEffects) agreement() *Agreement {
	if !e.repeated || len(e.byRater) < 2 {
		return nil
	}
	v, n, raters := e.variance, float64(len(e.means)), float64(len(e.byRater))
	k := float64(len(e.raters)) / n
	ofMean := func(single float64) float64 { return k * single / (1 + (k-1)*single) }
	single := v.item / (v.item + v.rater + v.error)
	low, high := single, single
	if single < 1 {
		// McGraw and Wong (1996), from the mean squares that the variances imply, and Satterthwaite's degrees of freedom.
		ofItems, ofRaters := k*v.item+v.error, n*v.rater+v.error
		a := k * single / (n * (1 - single))
		fromRaters, fromError := a*ofRaters, (1+a*(n-1))*v.error
		freedom := max(stats.Square(fromRaters+fromError)/(stats.Square(fromRaters)/(raters-1)+stats.Square(fromError)/((n-1)*(k-1))), 1)
		end := func(quantile float64) float64 {
			items := ofItems / distuv.F{D1: n - 1, D2: freedom}.Quantile(quantile)
			return math.Max(n*(items-v.error)/(k*ofRaters+(k*n-k-n)*v.error+n*items), 0)
		}
		low, high = end(0.975), end(0.025)
	}
	return &Agreement{len(e.byRater), single, low, high, ofMean(single), ofMean(low), ofMean(high)}
}
