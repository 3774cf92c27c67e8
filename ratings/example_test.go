package ratings_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"facefold/ratings"
	"facefold/table"
)

func Example() {
	features, err := table.ReadFeatures(context.Background(), "../table/testdata/own.npz", table.FeatureOptions{})
	if err != nil {
		log.Fatal(err)
	}
	records, err := ratings.Read("../table/testdata/ratings.xlsx", ratings.Layout{})
	if err != nil {
		log.Fatal(err)
	}
	items, err := records.Items(features.IDs)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("rated rows:", items)

	result := table.Result{Columns: []table.ResultColumn{
		{Name: "id", Text: records.Names},
		{Name: "rating", Numbers: records.Columns[0].Values},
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
