package score_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"

	"facefold/matrix"
	"facefold/score"
)

// spiral returns points along a spiral, from its middle outwards.
func spiral(n int) []matrix.View {
	x := matrix.New[float32](n, 2)
	for i := range n {
		angle := 3 + 12*float64(i)/float64(n)
		copy(x.Row(i), []float32{float32(angle * math.Cos(angle)), float32(angle * math.Sin(angle))})
	}
	return []matrix.View{{Name: "position", X: x}}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Nine of 400 points are rated by how far along the spiral they lie.
func Example() {
	ctx := context.Background()
	items, err := score.Prepare(ctx, spiral(400), score.Settings{})
	check(err)
	fit, err := items.Fit(ctx, score.Ratings{
		Items:  []int{0, 50, 100, 150, 200, 250, 300, 350, 399},
		Values: []float64{1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5},
	})
	check(err)
	estimates, err := fit.Estimates(ctx)
	check(err)
	fmt.Printf("%.1f %.1f\n", estimates[120].Score, estimates[280].Score)
	// Output: 2.2 3.8
}

func ExampleReadModel() {
	ctx := context.Background()
	items, err := score.Prepare(ctx, spiral(400), score.Settings{})
	check(err)
	fit, err := items.Fit(ctx, score.Ratings{Items: []int{20, 380}, Classes: []string{"inner", "outer"}})
	check(err)
	var file bytes.Buffer
	check(fit.Model().Write(&file))

	model, err := score.ReadModel(&file)
	check(err)
	estimates, err := model.Predict(ctx, spiral(3))
	check(err)
	fmt.Println(estimates[0].Class, estimates[2].Class)
	// Output: inner outer
}
