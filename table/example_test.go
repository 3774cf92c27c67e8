package table_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"facefold/table"
)

func Example() {
	features, err := table.ReadFeatures(context.Background(), "testdata/own.npz", table.FeatureOptions{})
	if err != nil {
		log.Fatal(err)
	}
	ratings, err := table.ReadRatings("testdata/ratings.xlsx", table.RatingOptions{})
	if err != nil {
		log.Fatal(err)
	}
	items, err := ratings.Items(features.IDs)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("rated rows:", items)

	result := table.Result{Columns: []table.ResultColumn{
		{Name: "id", Text: ratings.Names},
		{Name: "rating", Numbers: ratings.Columns[0].Values},
	}}
	if err := result.WriteCSV(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// rated rows: [0 2]
	// id,rating
	// a.jpg,3.5
	// c.jpg,-1
}
