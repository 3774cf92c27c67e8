package library

import (
	"context"
	"math"
	"slices"
	"time"

	"facefold/internal/seq"
)

// bursts numbers them from 1, in the order of their first items. A copy of a frame has the frame's number.
func (l *Library) bursts(ctx context.Context, items *Collection) (Column, error) {
	finder, err := l.Duplicates(ctx, 0)
	if err != nil {
		return Column{}, err
	}
	embedded, err := l.Features(ctx)
	if err != nil {
		return Column{}, err
	}
	usable := embedded.Usable()
	bursts, err := finder.Bursts(ctx, seq.UpTo(len(usable)))
	if err != nil {
		return Column{}, err
	}
	placeOf := seq.Places(items.IDs)
	numbers := slices.Repeat([]float64{math.NaN()}, len(items.IDs))
	for b, rows := range bursts {
		for _, item := range seq.At(usable, rows) {
			if place, isListed := placeOf[embedded.IDs[item]]; isListed {
				numbers[place] = float64(b + 1)
			}
		}
	}
	return WholeNumberColumn(numbers), nil
}

// events names each after the day and hour at which it began. That has no colon, so it can name a folder.
func (l *Library) events(ctx context.Context, _ *Collection) (Column, error) {
	const longGap, layout = 3 * time.Hour, "2006-01-02T15"
	photos, err := l.describe(ctx)
	if err != nil {
		return Column{}, err
	}
	taken := func(item int) time.Time { return photos.facts[item].Taken }
	dated := seq.Where(len(photos.facts), func(item int) bool { return !taken(item).IsZero() })
	slices.SortFunc(dated, func(a, b int) int { return taken(a).Compare(taken(b)) })
	names := make([]string, len(photos.facts))
	var name string
	for i, item := range dated {
		if i == 0 || taken(item).Sub(taken(dated[i-1])) > longGap {
			name = taken(item).Format(layout)
		}
		names[item] = name
	}
	column := LabelColumn(names)
	column.Kind = Times
	return column, nil
}
