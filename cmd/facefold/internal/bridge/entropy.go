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
	estimate, err := items.Entropy(ctx, facefold.EntropyRequest{Normalize: body.Normalize, Settings: body.Options})
	if err != nil {
		return nil, err
	}
	return result(estimate)
}
