package neighbors_test

import (
	"context"
	"fmt"
	"log"

	"facefold/matrix"
	"facefold/neighbors"
)

func ExampleAll() {
	x := matrix.F32{Rows: 4, Cols: 2, Data: []float32{0, 0, 1, 0, 0, 2, 5, 5}}
	lists, err := neighbors.All(context.Background(), x, 2, neighbors.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(lists.Row(0))
	// Output: [1 2] [1 4]
}
