package bridge

import (
	"context"

	"facefold/ratings"
	"facefold/table"
)

// Python joins tables by their pandas index unless a column names the items. The readers tell it which does.

// findIDColumn returns the place of the column that names the rows of a frame of items, or -1.
func findIDColumn(_ context.Context, frame table.Result, _ *message) (*message, error) {
	return result(frame.IDColumn())
}

type namingRequest struct {
	Table table.Memory
	// IDs are those of the items, if Python knows them.
	IDs []string
}

// namesItems tells whether a table, such as one of ratings, says which item each row is about.
func namesItems(_ context.Context, body namingRequest, _ *message) (*message, error) {
	file, err := ratings.Open(body.Table, ratings.Layout{})
	if err != nil {
		return nil, err
	}
	var items *ratings.Matcher
	if body.IDs != nil {
		items = ratings.NewMatcher(body.IDs)
	}
	return result(file.NamesItems(items))
}
