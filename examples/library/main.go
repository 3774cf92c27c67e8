// Library does facefold's main job from Go, and writes the scores to standard output:
//
//	library PHOTOS RATINGS
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"facefold"
	"facefold/score"
	"facefold/table"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: library PHOTOS RATINGS")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, photos, ratingsPath string) error {
	if err := facefold.CheckSIMD(); err != nil {
		return err
	}
	collection, err := facefold.Load(ctx, []string{photos}, facefold.Options{})
	if err != nil {
		return err
	}
	ratings, err := readRatings(ratingsPath, collection)
	if err != nil {
		return err
	}
	items, err := score.Prepare(ctx, collection.Views, score.Settings{})
	if err != nil {
		return err
	}
	fit, err := items.Fit(ctx, ratings)
	if err != nil {
		return err
	}
	estimates, err := fit.Estimates(ctx)
	if err != nil {
		return err
	}
	ids, scores := table.ResultColumn{Name: "id"}, table.ResultColumn{Name: "score"}
	for row, item := range collection.Usable() { // the others have a note that says why they have no features
		ids.Text, scores.Numbers = append(ids.Text, collection.IDs[item]), append(scores.Numbers, estimates[row].Score)
	}
	return table.Result{Columns: []table.ResultColumn{ids, scores}}.WriteCSV(os.Stdout)
}

func readRatings(path string, collection *facefold.Collection) (ratings score.Ratings, err error) {
	file, err := table.ReadRatings(path, table.RatingOptions{})
	if err != nil {
		return ratings, err
	}
	if len(file.Columns) != 1 || file.Columns[0].Values == nil {
		return ratings, errors.New("this example takes one column of scores")
	}
	matches, err := file.Items(collection.IDs)
	for record, item := range matches {
		if item < 0 || collection.Rows[item] < 0 {
			return ratings, fmt.Errorf("%s, row %d: there is no usable photo of that name", path, file.Rows[record])
		}
		ratings.Items = append(ratings.Items, collection.Rows[item])
	}
	ratings.Values = file.Columns[0].Values
	return ratings, err
}
