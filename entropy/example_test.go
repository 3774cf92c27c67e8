package entropy_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"facefold/entropy"
	"facefold/matrix"
)

// Points on a circle of length 8 have one dimension and log₂ 8 = 3 bits.
func ExampleEstimate() {
	random := rand.New(rand.NewPCG(1, 1))
	x := matrix.New[float32](1000, 2)
	for i := range x.Rows {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		x.Set(i, 0, float32(4/math.Pi*sin))
		x.Set(i, 1, float32(4/math.Pi*cos))
	}
	result, err := entropy.Estimate(context.Background(), x, entropy.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("dimension %.1f, %.1f bits\n", result.Dimension, result.EntropyBits)
	// Output: dimension 1.0, 3.0 bits
}
