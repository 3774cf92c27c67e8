package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// strengthVariance is the usual variance of the items' strengths, in log odds. A person with it
// who is asked about a random pair twice gives the same answer about three times in four.
const strengthVariance = 4

// strengthLogSD is the standard deviation of that variance's logarithm, between people and questions.
const strengthLogSD = 0.6

// weighted is one choice of the strengths' variance, and its log probability up to a constant.
type weighted struct{ variance, logWeight float64 }

func usualVariances() []weighted {
	const steps, reach = 24, 4
	return seq.Tabulate(steps+1, func(step int) weighted {
		deviate := reach * (2*float64(step)/steps - 1)
		return weighted{strengthVariance * math.Exp(strengthLogSD*deviate), -stats.Square(deviate) / 2}
	})
}

// normalized turns log weights into probabilities.
func normalized(logWeights []float64) []float64 {
	total := floats.LogSumExp(logWeights)
	return seq.Map(logWeights, func(logWeight float64) float64 { return math.Exp(logWeight - total) })
}

// setVariances takes those of the part of a strength that the features explain, and of the rest.
func (k *candidate) setVariances(explained, own float64) {
	k.signal = max(explained, 1e-4) / k.evidence.spread
	k.nugget = own / k.signal
}

// What a person sees in an item at one moment has three parts: what the features explain, the item's own
// deviation, and chance. Any comparisons show the first part's share of the whole, and only an item's repeats show
// the second's. Each is profiled alone, along coordinates in which the two hardly depend on each other.
var (
	explainedShares = []float64{0, 0.03, 0.09, 0.18, 0.3, 0.45, 0.6, 0.75, 0.9}
	ownShares       = []float64{0.05, 0.3, 0.55, 0.8, 0.95}
)

// learnable is the explained share below which repeats show only the first two parts together.
const learnable = 0.3

// ownShare is the second coordinate. reliability is the share of the first two parts together.
func ownShare(explained, reliability float64) float64 {
	explained = max(explained, learnable)
	return (reliability - explained) / (1 - explained)
}

func reliabilityOf(variance float64) float64 { return variance / (variance + chanceVariance) }

// chanceVariance is that of the third part, for one item.
const chanceVariance = choiceVariance / 2

// noSignalChance is the probability, before any answer, that the features tell nothing.
const noSignalChance = 0.5

// profile returns the log evidence along each of the two shares.
func (k *candidate) profile() (explained, own stats.Curve) {
	at := func(explained, own float64) float64 {
		reliability := 1 - (1-own)*(1-max(explained, learnable))
		total := chanceVariance / (1 - reliability)
		k.setVariances(total*explained, total*(reliability-explained))
		return max(k.logEvidence(k.evidence), -1e30)
	}
	own = stats.Curve{X: []float64{0.3}, Y: []float64{0}}
	if k.evidence.repeats {
		own = stats.Curve{X: ownShares, Y: seq.Map(ownShares, func(share float64) float64 { return at(learnable, share) })}
	}
	bestOwn := own.X[floats.MaxIdx(own.Y)]
	for _, share := range explainedShares {
		const hopeless = 12
		explained.X = append(explained.X, share)
		explained.Y = append(explained.Y, at(share, bestOwn))
		if explained.Y[len(explained.Y)-1] < slices.Max(explained.Y)-hopeless {
			break
		}
	}
	return explained, own
}

// tuneVariances averages over the strengths' variance and the share of it that the features explain, with none
// among the choices. It sets the two variances to their means, and returns them with the log evidence there.
func (k *candidate) tuneVariances() (explained, own, logEvidence float64) {
	const steps, mostShare = 24, 0.95
	alongExplained, alongOwn := k.profile()
	var logWeights, shares, variances []float64
	for _, usual := range usualVariances() {
		for step := range steps + 1 {
			share, chance := 0.0, noSignalChance
			if step > 0 {
				share, chance = mostShare*(float64(step)-0.5)/steps, (1-noSignalChance)/steps
			}
			reliability := reliabilityOf(usual.variance)
			logWeight := math.Log(chance) + usual.logWeight
			logWeight += alongExplained.At(share*reliability) + alongOwn.At(ownShare(share*reliability, reliability))
			logWeights = append(logWeights, logWeight)
			shares, variances = append(shares, share), append(variances, usual.variance)
		}
	}
	explainedSD := 0.0 // its mean, since that of the variance would follow a long tail
	k.noSignal = 0
	for at, weight := range normalized(logWeights) {
		k.noSignal += weight * stats.Indicator(shares[at] == 0)
		explainedSD += weight * math.Sqrt(shares[at]*variances[at])
		own += weight * (1 - shares[at]) * variances[at]
	}

	explained = stats.Square(explainedSD)

	// Given what the features explain, the repeats tell how much of the rest is the items' own.
	k.variances = usualVariances()
	ofFeatures := explained / (explained + own + chanceVariance)
	for at, usual := range k.variances {
		k.variances[at].logWeight += alongOwn.At(ownShare(ofFeatures, reliabilityOf(usual.variance)))
	}
	k.setVariances(explained, own)
	return explained, own, k.logEvidence(k.evidence)
}
