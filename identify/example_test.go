package identify_test

import (
	"context"
	"fmt"
	"log"

	"facefold/identify"
	"facefold/matrix"
)

func Example() {
	ctx := context.Background()
	points := func(xy ...float32) []matrix.View {
		return []matrix.View{{X: matrix.F32{Rows: len(xy) / 2, Cols: 2, Data: xy}}}
	}
	var gallery identify.Gallery
	_, err := gallery.Add(ctx, identify.Photos{
		People: []string{"west", "west", "east", "east", "north", "north"},
		IDs:    []string{"w1", "w2", "e1", "e2", "n1", "n2"},
		Views:  points(-9, 0, -9.2, 0.1, 9, 0, 9.1, 0.2, 0, 9, 0.2, 8.9),
	})
	if err != nil {
		log.Fatal(err)
	}
	identifier, err := gallery.Identifier(ctx, identify.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	matches, err := identifier.Identify(ctx, points(9.08, 0.15, 1, -9))
	if err != nil {
		log.Fatal(err)
	}
	for _, match := range matches {
		fmt.Printf("%q, most like %s\n", match.Person, match.Candidates[0].Person)
	}
	// Output:
	// "east", most like east
	// "", most like east
}
