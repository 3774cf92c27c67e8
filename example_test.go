package facefold_test

import (
	"context"
	"fmt"
	"log"

	"facefold"
)

// Two feature files are two views of the same items, whatever the order of their rows.
func ExampleLoad() {
	items, err := facefold.Load(context.Background(), []string{"testdata/shape.csv", "testdata/colour.csv"}, facefold.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(items.IDs)
	fmt.Println(items.Source)
	fmt.Println(items.Views[1].X.Row(0))
	// Output:
	// [apple lime]
	// shape (2 columns), colour (3 columns)
	// [0.9 0.1 0.1]
}
