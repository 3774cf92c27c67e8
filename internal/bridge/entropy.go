package bridge

import (
	"context"

	"facefold"
	"facefold/entropy"
)

type entropyRequest struct {
	Options   entropy.Options
	Normalize string
	Source    facefold.Source
}

func estimateEntropy(ctx context.Context, body entropyRequest, request *message) (*message, error) {
	items := facefold.Collection{Views: request.views(), Source: body.Source}
	x, _, err := items.ToMeasure(body.Normalize)
	if err != nil {
		return nil, err
	}
	estimate, err := entropy.Estimate(ctx, x, body.Options)
	if err != nil {
		return nil, err
	}
	return result(estimate)
}
